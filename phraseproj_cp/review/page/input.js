// Keys and the mouse.
let dragFrom = null;
const BESIDE_ROW = 24; // pixels above and below a row of words, in which a drag may still end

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
  t: () => startRewriting(chosen.card), X: () => toggleRejection(chosen.card),
};
const PHRASE_KEYS = {
  a: () => give(chosenRow().span), x: () => give(null), l: () => nodeOf(chosen.card).querySelector(".editor .label")?.focus(),
  ArrowLeft: (event) => stepEdge(+!event.shiftKey, along(-1)), ArrowRight: (event) => stepEdge(+!event.shiftKey, along(1)),
  "[": () => stepEdge(1, -1, true), "]": () => stepEdge(1, 1, true), "{": () => stepEdge(0, -1, true), "}": () => stepEdge(0, 1, true),
  ...Object.fromEntries([1, 2, 3, 4].map((k) => [k, () => give(chosenRow().likely[k - 1])])),
};
// Enter leaves the focus in the search box, so that a second one accepts nothing.
const FIELD_KEYS = {
  Escape: ({ target }) => {
    target.restore?.(); // a half-typed label is not saved
    if (chosen.card) choose(chosen.card, chosen.index);
    else move(1);
  },
};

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

// The token of the drag's row that is under the mouse, or else nearest to it on its line.
function tokenAt({ target, clientX, clientY }) {
  const [row, under] = [dragFrom.closest(".row"), target.closest?.(".token")];
  if (under?.closest(".row") === row) return under;
  const frame = row.getBoundingClientRect();
  if (clientY < frame.top - BESIDE_ROW || clientY > frame.bottom + BESIDE_ROW) return null;
  const distance = (token) => {
    const box = token.getBoundingClientRect();
    return 1000 * Math.max(box.top - clientY - 4, clientY - box.bottom - 4, 0) + Math.max(box.left - clientX, clientX - box.right, 0);
  };
  return [...row.querySelectorAll(".token")].reduce((best, token) => (distance(token) < distance(best) ? token : best));
}

// The span of the drag, if it ends on or near its own row.
function dragged(event) {
  const token = dragFrom && tokenAt(event);
  const ends = token && [+token.dataset.index, +dragFrom.dataset.index];
  return ends ? [Math.min(...ends), Math.max(...ends) + 1] : null;
}

function highlight(span) {
  for (const token of dragFrom?.closest(".row").querySelectorAll(".token") ?? []) token.classList.toggle("dragged", holds(span, +token.dataset.index));
}

byId("cards").addEventListener("mousedown", (event) => {
  dragFrom = event.button ? null : event.target.closest(".translation .token");
  highlight(dragged(event));
});
document.addEventListener("mousemove", (event) => highlight(dragged(event)));

document.addEventListener("mouseup", (event) => {
  const { shiftKey, altKey } = event;
  const [span, card] = [dragged(event), dragFrom && cardAt(dragFrom)];
  highlight(null);
  dragFrom = null;
  if (!span) return;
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
