// Setting the page up. This is the one file that does anything by being loaded.
import { drawBar } from "./bar.js";
import { data, distinct, hasGold, hasQuestions } from "./data.js";
import { byId, say } from "./dom.js";
import { download, downloadOrphans, lineOf } from "./download.js";
import { address } from "./filters.js";
import { onKey } from "./keys.js";
import { draw, drawAllLinks, drawChoice, followAddress, list } from "./list.js";
import { watchMouse } from "./mouse.js";
import { keep, kept, recall } from "./notes.js";
import { events, nodeOf, watchPresses } from "./screen.js";
import { undo } from "./work.js";

const MOST_OPTIONS = 2000;

function undoAndTell() {
  const cards = undo();
  draw();
  const box = nodeOf(cards[0])?.getBoundingClientRect();
  const isInView = box && box.bottom > byId("bar").offsetHeight && box.top < innerHeight;
  if (cards.length > 1) say(`Undone in ${cards.length} sentences.`);
  else say(cards.length && !isInView ? `Undone in sentence ${cards[0].id}.` : "");
}

function fillFilters() {
  const options = (names) =>
    distinct(names)
      .slice(0, MOST_OPTIONS)
      .map((name) => new Option(name));
  const statuses = distinct(data.cards.map((card) => card.status));
  const concepts = data.labels.flatMap((label) => label.replace(/^\*/, "").split(" + "));
  byId("status").append(...statuses.map((name) => new Option(data.statuses[name], name)));
  byId("labels").append(...options(data.cards.some(hasQuestions) ? [] : concepts));
  byId("relations").append(...options(data.relation_labels));
  byId("gold-filter").hidden = !hasGold;
  if (!data.queue.length) document.querySelector("option[value=queue]").remove();
}

// Typing on in one field is one step for Back.
function watchFilters() {
  let last = {};
  byId("filters").addEventListener("input", ({ target }) => {
    const goesOn = target === last.field && location.hash === last.address;
    history[goesOn ? "replaceState" : "pushState"](null, "", address({}));
    last = target.matches("input:not([type=checkbox])")
      ? { field: target, address: location.hash }
      : {};
    list(null, 0);
  });
  byId("filters").addEventListener("submit", (event) => event.preventDefault());
}

function watchBar() {
  const onClick = (id, action) =>
    byId(id).addEventListener("click", () => {
      action();
      drawBar();
    });
  onClick("undo", undoAndTell);
  onClick("download", download);
  onClick("finish", download);
  onClick("earlier", downloadOrphans);
  byId("maker").addEventListener("input", ({ target }) => {
    kept.name = target.value;
    keep([], lineOf);
  });
  new ResizeObserver(() => requestAnimationFrame(drawAllLinks)).observe(byId("bar"));
}

function takeUpWork() {
  recall();
  byId("maker").value = kept.name;
}

function start() {
  document.title = data.name;
  byId("name").textContent = data.name;
  document.body.classList.toggle("sample", data.is_sample);
  fillFilters();
  watchFilters();
  watchBar();
  watchPresses();
  watchMouse();
  document.addEventListener("keydown", onKey);
  events.addEventListener("work", drawBar);
  events.addEventListener("change", ({ detail }) => draw(detail?.keepsField));
  events.addEventListener("choice", ({ detail }) => drawChoice(detail));
  addEventListener("popstate", followAddress);
  addEventListener("storage", () => {
    // from another tab
    takeUpWork();
    draw(true);
  });
  takeUpWork();
  followAddress();
  document.body.removeAttribute("aria-busy");
}

// Chromium silently gives a page a storage that keeps nothing, if the page asks for it before the
// browser has registered the page. So the page first waits for an answer to some other question.
Promise.allSettled([navigator.locks?.query()]).then(start);
