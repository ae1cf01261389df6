// Keys and the mouse.
let dragFrom = null;

const chosenRow = () => chosen.card && rowsOf(chosen.card)[chosen.index];
const give = (span) => span !== undefined && change([[chosen.card, giving(chosen.index, span)]]);
const stepEdge = (edge, step, byLetter) => give(moved(chosen.card, chosenRow().span, edge, step, byLetter) ?? undefined);
const along = (step) => (directions.translation === "rtl" ? -step : step);

const KEYS = {
  j: () => move(1), k: () => move(-1), n: () => turnTo(page + 1), p: () => turnTo(page - 1),
  "/": () => byId("text").select(), u: () => byId("undo").click(), d: () => download(),
};
const CARD_KEYS = {
  ArrowDown: () => stepPhrase(1), ArrowUp: () => stepPhrase(-1), Enter: (event) => event.repeat || accept(chosen.card, true),
  "+": () => startAdding(chosen.card), r: () => change([[chosen.card, unchecking(chosen.card)]]), Escape: () => choose(chosen.card, null),
};
const PHRASE_KEYS = {
  a: () => give(chosenRow().span), x: () => give(null), l: () => nodeOf(chosen.card).querySelector(".editor .label")?.focus(),
  ArrowLeft: (event) => stepEdge(+!event.shiftKey, along(-1)), ArrowRight: (event) => stepEdge(+!event.shiftKey, along(1)),
  "[": () => stepEdge(1, -1, true), "]": () => stepEdge(1, 1, true), "{": () => stepEdge(0, -1, true), "}": () => stepEdge(0, 1, true),
  ...Object.fromEntries([1, 2, 3, 4].map((k) => [k, () => give(chosenRow().likely[k - 1])])),
};
// Enter leaves the focus in the search box, so that a second one accepts nothing.
const FIELD_KEYS = { Escape: () => (chosen.card ? choose(chosen.card, chosen.index) : move(1)) };

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if ((event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph")) return;
  const inCard = target.matches("article[data-number]");
  if (inCard && cardAt(target) !== chosen.card) choose(cardAt(target), null);
  const editable = inCard && chosenRow() && isEditable(chosenRow());
  const typing = target.matches("select, input:not([type=checkbox])");
  const inField = FIELD_KEYS[key] || (target.id === "text" && key === "ArrowDown" && KEYS.j);
  const action = typing ? inField : KEYS[key] || (inCard && CARD_KEYS[key]) || (editable && PHRASE_KEYS[key]);
  if (!action) return;
  event.preventDefault();
  action(event);
});

// Of the rows on a token, the one after the chosen.
const nextOf = (card, rows) => rows[(rows.findIndex((p) => isChosen(card, p)) + 1) % rows.length]?.index;

byId("cards").addEventListener("click", ({ target }) => {
  const [card, row, token] = [cardAt(target), target.closest("tr.phrase"), target.closest(".tokens .token")];
  if (!card || !(row || token)) return;
  choose(card, row ? rowsOf(card)[row.dataset.index]?.index : nextOf(card, rowsOf(card).filter((p) => holds(p.place, +token.dataset.index))));
  if (row) reveal();
});

// The span of the drag, if it ends on a token of its own row.
function dragged(target) {
  const token = target.closest?.(".translation .token");
  const ends = token && dragFrom && token.closest(".row") === dragFrom.closest(".row") && [+token.dataset.index, +dragFrom.dataset.index];
  return ends ? [Math.min(...ends), Math.max(...ends) + 1] : null;
}

function highlight(span) {
  for (const token of dragFrom?.closest(".row").querySelectorAll(".token") ?? []) token.classList.toggle("dragged", holds(span, +token.dataset.index));
}

byId("cards").addEventListener("mousedown", ({ target, button: pressed }) => {
  dragFrom = pressed ? null : target.closest(".translation .token");
  highlight(dragged(target));
});
byId("cards").addEventListener("mouseover", ({ target }) => dragged(target) && highlight(dragged(target)));

document.addEventListener("mouseup", ({ target, shiftKey, altKey }) => {
  const span = dragged(target);
  highlight(null);
  dragFrom = null;
  if (!span) return;
  const card = cardAt(target);
  const p = card === chosen.card ? chosenRow() : null;
  if (card === chosen.card && chosen.adding) {
    const label = nodeOf(card).querySelector(".adding .label").value.trim();
    chosen.adding = false;
    return change([[card, adding(card, span, label, p?.layer ?? firstLayer)]]);
  }
  const there = rowsOf(card).filter((q) => holds(shownSpan(q), span[0]));
  const onAnother = span[1] - span[0] === 1 && there.some((q) => q.index !== p?.index) && !shiftKey && !altKey;
  if (!p || !isEditable(p) || onAnother) return choose(card, nextOf(card, there));
  give(shiftKey && p.span ? [Math.min(span[0], p.span[0]), Math.max(span[1], p.span[1])] : span);
});
