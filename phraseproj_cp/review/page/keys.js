// The keys.
import { addSpan, addWithKey, moveCursor, startAdding } from "./adding.js";
import { accept, toggleRejection } from "./card.js";
import { data } from "./data.js";
import { byId } from "./dom.js";
import { giving, unchecking } from "./edits.js";
import { stepToTheRight } from "./links.js";
import { stepRow, stepSentence, turn } from "./list.js";
import { startRewriting } from "./rewriting.js";
import { isEditable } from "./rules.js";
import { cardAt, change, choose, chosen, chosenRow, nodeOf } from "./screen.js";
import { holds, lastToken, moved } from "./spans.js";
import { rowsOf } from "./state.js";

const give = (span) => change([[chosen.card, giving(chosen.name, span)]]);

function giveIfAny(span) {
  if (span) give(span);
}

const stepLetter = (side, step) =>
  giveIfAny(moved(chosen.card, chosenRow().span, side, step, true));

// An arrow moves the end, or with Shift the start, the way that it points.
function stepWord(direction, { shiftKey }) {
  const { span } = chosenRow();
  if (!span) return;
  const step =
    direction * stepToTheRight(chosen.card, shiftKey ? span.start.token : lastToken(span));
  giveIfAny(moved(chosen.card, span, shiftKey ? "start" : "end", step));
}

function acceptAndGoOn({ repeat }) {
  if (!repeat && accept(chosen.card)) stepSentence(1);
}

function removeAtCursor() {
  const row = rowsOf(chosen.card).findLast(({ span }) => holds(span, chosen.cursor.to));
  if (row) change([[chosen.card, giving(row.name, null)]]);
}

const focusOn = (selector) => nodeOf(chosen.card).querySelector(selector)?.focus();

function digits(count, action) {
  const entries = Array.from({ length: count }, (_, index) => [index + 1, () => action(index + 1)]);
  return Object.fromEntries(entries);
}

const PAGE_KEYS = {
  j: () => stepSentence(1),
  k: () => stepSentence(-1),
  n: () => turn(1),
  p: () => turn(-1),
  "/": () => byId("text").select(),
  u: () => byId("undo").click(),
  d: () => byId("download").click(),
};

const CARD_KEYS = {
  ArrowDown: () => stepRow(1),
  ArrowUp: () => stepRow(-1),
  Enter: acceptAndGoOn,
  Escape: () => choose(chosen.card),
  "+": () => startAdding(chosen.card),
  r: () => change([[chosen.card, unchecking]]),
  t: () => startRewriting(chosen.card),
  X: () => toggleRejection(chosen.card),
};

const ROW_KEYS = {
  a: () => give(chosenRow().span),
  x: () => give(null),
  l: () => focusOn(".editor .label"),
  ArrowLeft: (event) => stepWord(-1, event),
  ArrowRight: (event) => stepWord(1, event),
  "[": () => stepLetter("end", -1),
  "]": () => stepLetter("end", 1),
  "{": () => stepLetter("start", -1),
  "}": () => stepLetter("start", 1),
  ...digits(4, (digit) => giveIfAny(chosenRow().likely[digit - 1]?.span)),
};

const CURSOR_KEYS = {
  ArrowLeft: ({ shiftKey }) => moveCursor(false, shiftKey),
  ArrowRight: ({ shiftKey }) => moveCursor(true, shiftKey),
  " ": () => addSpan(),
  Enter: (event) => (data.is_sample ? acceptAndGoOn(event) : addSpan()),
  x: removeAtCursor,
  l: () => nodeOf(chosen.card).querySelector(".adding input")?.select(),
  ...digits(9, addWithKey),
};

// Enter leaves the focus in the search box, so that a second one accepts nothing.
function inField({ target, key }) {
  if (target.id === "text" && key === "ArrowDown") return PAGE_KEYS.j;
  if (target.matches(".adding .label") && key === "Enter") return () => addSpan();
  if (key !== "Escape") return null;
  return () => {
    target.restore?.(); // a half-typed label is not saved
    if (chosen.card) choose(chosen.card, chosenRow(), chosen.cursor);
    else stepSentence(1);
  };
}

function actionFor(event) {
  const { target, key } = event;
  if (target.matches("select, input:not([type=checkbox])")) return inField(event);
  if (!target.matches("article[data-number]")) return PAGE_KEYS[key];
  if (cardAt(target) !== chosen.card) choose(cardAt(target));
  const hasRow = chosenRow() && isEditable(chosenRow());
  const nearest = chosen.cursor ? CURSOR_KEYS : hasRow ? ROW_KEYS : {};
  return nearest[key] ?? CARD_KEYS[key] ?? PAGE_KEYS[key];
}

export function onKey(event) {
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const action = hasModifier && !event.getModifierState("AltGraph") ? null : actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
}
