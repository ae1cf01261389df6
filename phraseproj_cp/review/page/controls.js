// Pages, and moving through them.
const PAGE_SIZE = 20;
let listed = []; // matches, or else groups of decisions
let page = 0;
let typingIn = null;
const showsDecisions = () => valueOf("view") === "decisions";
const pageCount = () => Math.max(1, Math.ceil(listed.length / PAGE_SIZE));
const nodeOf = (card) => document.querySelector(`article[data-number="${card?.number}"]`);
const cardAt = (target) => byNumber.get(+target.closest("article")?.dataset.number);

function pager() {
  const to = (name, wanted) => Object.assign(button(() => turnTo(wanted), name), { disabled: wanted === page || wanted < 0 || wanted >= pageCount() });
  const field = Object.assign(element("input", ""), { type: "number", min: 1, max: pageCount(), value: page + 1 });
  field.onchange = () => setTimeout(turnTo, 0, Math.round(field.value) - 1);
  const range = `${number(page * PAGE_SIZE + 1)}–${number(Math.min((page + 1) * PAGE_SIZE, listed.length))} of ${number(listed.length)}`;
  const sample = data.total > data.cards.length ? ` (from a random ${number(data.cards.length)} of ${number(data.total)})` : "";
  return [
    to("First", 0), to("Previous", page - 1), element("label", "", "page ", field, ` of ${number(pageCount())}`),
    to("Next", page + 1), to("Last", pageCount() - 1), element("span", "count note", (listed.length ? range : "Nothing matches") + sample),
  ];
}

function draw() {
  const shown = listed.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  byId("cards").replaceChildren(...shown.map((item) => (showsDecisions() ? decisionCard(item) : article(item.card))));
  document.querySelectorAll("article[data-number]").forEach(drawLinks);
  document.querySelectorAll("nav").forEach((nav) => nav.replaceChildren(...pager()));
  drawBar();
}

function drawBar() {
  const queued = data.queue.filter((k) => isChecked(byNumber.get(k))).length;
  const ofQueue = data.queue.length ? `; ${queued} of the ${data.queue.length} suggested` : "";
  byId("progress").textContent = `Sentences checked: ${number(data.cards.filter(isChecked).length)}${ofQueue}. ${warning}`;
  const unsaved = data.cards.filter(isUnsaved).length;
  byId("unsaved").textContent = unsaved ? `Not downloaded: ${number(unsaved)}` : [...notes.values()].some((note) => note.serial) ? "All is downloaded" : "";
  byId("orphans").hidden = !orphans.length;
  byId("orphan-count").textContent = number(orphans.length);
  byId("done").hidden = !queued || queued < data.queue.length;
  byId("undo").disabled = !work.steps.length;
  byId("download").disabled = !data.cards.some(hasWork);
}

function choose(card, index, adding = false) {
  const cards = new Set([chosen.card, card]);
  Object.assign(chosen, { card, index: index ?? null, adding });
  for (const own of cards) {
    nodeOf(own)?.replaceWith(article(own));
    if (nodeOf(own)) drawLinks(nodeOf(own));
  }
  nodeOf(card)?.focus({ preventScroll: true });
  history.replaceState(null, "", address(placeOf(card)));
}

// Its row if there is room, and in any case its words.
function reveal() {
  const own = (selector) => [...(nodeOf(chosen.card)?.querySelectorAll(selector) ?? [])];
  const words = own(".translation .token.chosen").length ? own(".translation .token.chosen") : own(".token.chosen");
  for (const node of [...own("tr.chosen, tr.editor"), ...own(".tokens .token.chosen"), ...words]) node.scrollIntoView({ block: "nearest" });
}

function refresh() {
  draw();
  nodeOf(chosen.card)?.focus({ preventScroll: true });
}

// A field that is being replaced tells of its change once more.
let changing = false;
function change(edits) {
  if (changing) return;
  changing = true;
  apply(edits);
  if (!isRefreshDue) refresh();
  changing = false;
}

// A press outside a field changes it. Drawing at once would replace what is being clicked.
let isPressed = false;
let isRefreshDue = false;
function withoutLosingTheClick(action) {
  isRefreshDue = isPressed;
  action();
}
addEventListener("mousedown", () => { isPressed = true; }, true);
addEventListener("mouseup", () => {
  const wasDue = isRefreshDue;
  isPressed = isRefreshDue = false;
  if (wasDue) setTimeout(() => (document.activeElement.matches("input, select, textarea") ? refreshAround(document.activeElement) : refresh()));
}, true);

// Draws again, and puts the focus back into a field.
function refreshAround(field) {
  const fields = () => [...document.querySelectorAll("input, select, textarea")];
  const place = fields().indexOf(field);
  refresh();
  fields()[place]?.focus();
}

function undoAndTell() {
  const cards = undo();
  refresh();
  const box = nodeOf(cards[0])?.getBoundingClientRect();
  const isSeen = cards.length === 1 && box && box.bottom > byId("bar").offsetHeight && box.top < innerHeight;
  say(isSeen || !cards.length ? "" : cards.length > 1 ? `Undone in ${cards.length} sentences.` : `Undone in sentence ${cards[0].id}.`);
}

// A phrase that has lost its words needs a decision first.
function accept(card, thenOn) {
  change([[card, accepting(card)]]);
  if (card !== chosen.card) choose(card, null);
  nodeOf(card)?.focus({ preventScroll: true });
  const displaced = rowsOf(card).find((p) => p.displaced);
  if (displaced) {
    choose(card, displaced.index);
    reveal();
    say(`Phrase ${displaced.index + 1} has lost its words. Give it others, or press x for none.`);
  } else if (thenOn) move(1);
}

const mayAdd = (card) => card.translation.length > 0 && !isGraph(card) && !card.refuses.includes("added");
const startAdding = (card) => mayAdd(card) && choose(card, chosen.card === card ? chosen.index : null, true);

function list(card, wantedPage) {
  listed = showsDecisions() ? decisions(found()) : found();
  const place = card ? listed.findIndex((item) => item.card === card) : -1;
  page = place < 0 ? Math.min(Math.max(wantedPage, 0), pageCount() - 1) : Math.floor(place / PAGE_SIZE);
  Object.assign(chosen, { card: listed[place]?.card, index: null, adding: false });
  refresh();
  nodeOf(chosen.card)?.scrollIntoView();
}

function follow() {
  const given = readAddress();
  typingIn = null;
  const card = cardNamed(given);
  if (card && (showsDecisions() || !found().some((match) => match.card === card))) setFilters(new URLSearchParams());
  list(card, (parseInt(given.get("page")) || 1) - 1);
}

function turnTo(wanted) {
  if (!(wanted >= 0 && wanted < pageCount())) return;
  [page, typingIn, chosen.card, chosen.index] = [wanted, null, null, null];
  history.pushState(null, "", address({ page: page + 1 }));
  draw();
  scrollTo(0, 0);
}

// To the next sentence, and its least sure phrase.
function move(step) {
  const here = listed.findIndex((item) => item.card === chosen.card);
  const place = here < 0 ? page * PAGE_SIZE : here + step;
  const card = listed[place]?.card;
  if (!card) return void (step > 0 && here >= 0 && say("That was the last sentence of this list."));
  if (Math.floor(place / PAGE_SIZE) !== page) turnTo(Math.floor(place / PAGE_SIZE));
  const now = rowsOf(card).filter((p) => listed[place].rows.some((q) => q.index === p.index));
  choose(card, now.toSorted((p, q) => sureness(p) - sureness(q))[0]?.index);
  nodeOf(card).scrollIntoView();
  reveal();
}

function stepPhrase(step) {
  const shown = rowsOf(chosen.card).filter((p) => p.span || p.kind !== "added").map((p) => p.index);
  choose(chosen.card, shown[(Math.max(shown.indexOf(chosen.index), step > 0 ? -1 : 0) + step + shown.length) % shown.length]);
  reveal();
}

// Typing on in one field is one step for Back.
byId("filters").addEventListener("input", ({ target }) => {
  history[target === typingIn ? "replaceState" : "pushState"](null, "", address({}));
  typingIn = target.matches("input:not([type=checkbox])") ? target : null;
  list(null, 0);
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("undo").addEventListener("click", undoAndTell);
byId("earlier").addEventListener("click", downloadOrphans);
for (const id of ["download", "finish"]) byId(id).addEventListener("click", download);
addEventListener("popstate", follow);
new ResizeObserver(() => requestAnimationFrame(() => document.querySelectorAll("article[data-number]").forEach(drawLinks))).observe(byId("bar"));
addEventListener("storage", () => { recall(); refresh(); }); // from another tab

document.title = byId("name").textContent = data.name;
byId("gold-filter").hidden = !hasGold;
if (!data.queue.length) document.querySelector("option[value=queue]").remove();
const options = (names) => distinct(names).slice(0, 2000).map((name) => new Option(name));
byId("status").append(...distinct(data.cards.map((card) => card.status)).map((name) => new Option(data.statuses[name], name)));
byId("labels").append(...options(data.cards.some((card) => Object.keys(card.questions).length) ? [] : knownLabels.flatMap((label) => label.replace(/^\*/, "").split(" + "))));
byId("relations").append(...options(relationLabels));
recall();
follow();
