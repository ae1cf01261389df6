// Pages, keys and the mouse.
const PAGE_SIZE = 20;
let listed = []; // matches, or else groups of decisions
let page = 0;
let typingIn = null;
let dragFrom = null;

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
  const checked = data.cards.filter((card) => fixedIn(card).length).length;
  const queued = data.queue.filter((k) => fixedIn(byNumber.get(k)).length).length;
  const ofQueue = data.queue.length ? `; ${queued} of the ${data.queue.length} suggested` : "";
  byId("progress").textContent = `Sentences checked: ${number(checked)}${ofQueue}. ${warning}`;
  byId("undo").disabled = !undoable.length;
  byId("download").disabled = !checked;
}

function choose(card, phrase) {
  const cards = new Set([chosen.card, card]);
  Object.assign(chosen, { card, phrase });
  for (const own of cards) {
    nodeOf(own)?.replaceWith(article(own));
    if (nodeOf(own)) drawLinks(nodeOf(own));
  }
  nodeOf(card)?.focus({ preventScroll: true });
  history.replaceState(null, "", address({ id: card.id }));
}

function refresh() {
  draw();
  nodeOf(chosen.card)?.focus({ preventScroll: true });
}

function change(changes) {
  correct(changes);
  refresh();
}

function list(id, wantedPage) {
  listed = showsDecisions() ? decisions(found()) : found();
  const place = listed.findIndex((item) => item.card?.id === id);
  page = place < 0 ? Math.min(Math.max(wantedPage, 0), pageCount() - 1) : Math.floor(place / PAGE_SIZE);
  Object.assign(chosen, { card: listed[place]?.card, phrase: null });
  refresh();
  nodeOf(chosen.card)?.scrollIntoView();
}

function follow() {
  const given = readAddress();
  typingIn = null;
  list(given.get("id"), (parseInt(given.get("page")) || 1) - 1);
}

function turnTo(wanted) {
  if (!(wanted >= 0 && wanted < pageCount())) return;
  [page, typingIn, chosen.card, chosen.phrase] = [wanted, null, null, null];
  history.pushState(null, "", address({ page: page + 1 }));
  draw();
  scrollTo(0, 0);
}

// To the next sentence, and its least sure phrase.
function move(step) {
  const here = listed.findIndex((item) => item.card === chosen.card);
  const place = here < 0 ? page * PAGE_SIZE : here + step;
  const card = listed[place]?.card;
  if (!card) return;
  if (Math.floor(place / PAGE_SIZE) !== page) turnTo(Math.floor(place / PAGE_SIZE));
  choose(card, listed[place].phrases.toSorted((p, q) => sureness(card, p) - sureness(card, q))[0]);
  nodeOf(card).scrollIntoView();
}

function stepPhrase(step) {
  const { phrases } = chosen.card;
  choose(chosen.card, phrases[(Math.max(phrases.indexOf(chosen.phrase), step > 0 ? -1 : 0) + step + phrases.length) % phrases.length]);
}

const give = (span) => span !== undefined && change([[chosen.card, chosen.phrase, span]]);

function stepEdge(event, step) {
  const along = directions.translation === "rtl" ? -step : step;
  give(moved(chosen.card, spanOf(chosen.card, chosen.phrase), event.shiftKey ? 0 : 1, along) ?? undefined);
}

const KEYS = {
  j: () => move(1), k: () => move(-1), n: () => turnTo(page + 1), p: () => turnTo(page - 1),
  "/": () => byId("text").focus(), u: () => byId("undo").click(), d: download,
};
const CARD_KEYS = {
  ArrowDown: () => stepPhrase(1), ArrowUp: () => stepPhrase(-1),
  Enter: () => { change(acceptable(chosen.card)); move(1); },
};
const PHRASE_KEYS = {
  a: () => give(spanOf(chosen.card, chosen.phrase)), x: () => give(null),
  ArrowLeft: (event) => stepEdge(event, -1), ArrowRight: (event) => stepEdge(event, 1),
  ...Object.fromEntries([1, 2, 3, 4].map((k) => [k, () => give(chosen.phrase.likely[k - 1])])),
};

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const typing = target.matches("select, input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("article[data-number]") && cardAt(target) !== chosen.card) choose(cardAt(target), null);
  const inCard = target.matches("article[data-number]");
  const editing = inCard && chosen.phrase && isEditable(chosen.phrase);
  const action = typing ? key === "Enter" && target.closest("form") && KEYS.j : KEYS[key] || (inCard && CARD_KEYS[key]) || (editing && PHRASE_KEYS[key]);
  if (!action) return;
  event.preventDefault();
  action(event);
});

byId("cards").addEventListener("click", ({ target }) => {
  const [card, row, token] = [cardAt(target), target.closest("tr.phrase"), target.closest(".tokens .token")];
  if (!card || !(row || token)) return;
  const own = card.phrases.filter((p) => holds(p.place, +token?.dataset.index));
  choose(card, row ? card.phrases[row.dataset.index] : own[(own.indexOf(chosen.phrase) + 1) % own.length]);
  if (row) for (const mark of nodeOf(card).querySelectorAll(".token.chosen")) mark.scrollIntoView({ block: "nearest" });
});

byId("cards").addEventListener("mousedown", ({ target, button: pressed }) => {
  dragFrom = pressed ? null : target.closest(".translation .token");
});

byId("cards").addEventListener("mouseup", ({ target, shiftKey }) => {
  const [card, token] = [cardAt(target), target.closest(".translation .token")];
  if (!token || token.parentNode !== dragFrom?.parentNode) return;
  const ends = [+token.dataset.index, +dragFrom.dataset.index];
  if (card !== chosen.card || !chosen.phrase || !isEditable(chosen.phrase)) {
    return choose(card, card.phrases.find((p) => holds(spanOf(card, p), ends[0])));
  }
  const span = spanOf(card, chosen.phrase);
  if (shiftKey && span) ends.push(span[0], span[1] - 1);
  give([Math.min(...ends), Math.max(...ends) + 1]);
});

// Typing on in one field is one step for Back.
byId("filters").addEventListener("input", ({ target }) => {
  history[target === typingIn ? "replaceState" : "pushState"](null, "", address({}));
  typingIn = target.matches("input:not([type=checkbox])") ? target : null;
  list(null, 0);
});
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("undo").addEventListener("click", () => { undo(); refresh(); });
byId("download").addEventListener("click", download);
addEventListener("popstate", follow);
addEventListener("resize", () => document.querySelectorAll("article[data-number]").forEach(drawLinks));
addEventListener("storage", () => { recall(); refresh(); }); // from another tab

document.title = byId("name").textContent = data.name;
byId("gold-filter").hidden = !hasGold;
if (!data.queue.length) document.querySelector("option[value=queue]").remove();
const distinct = (values) => [...new Set(values)].sort().slice(0, 2000);
byId("status").append(...distinct(data.cards.map((card) => card.status)).map((name) => new Option(data.statuses[name], name)));
byId("labels").append(...distinct(data.cards.flatMap((card) => card.phrases.flatMap((p) => p.label.split(" + ")))).map((name) => new Option(name)));
recall();
follow();
