// The mouse: clicks on rows and phrases, and drags over the translation.
import { addSpan } from "./adding.js";
import { data } from "./data.js";
import { byId } from "./dom.js";
import { giving } from "./edits.js";
import { cursorSpan } from "./picture.js";
import { shownSpan } from "./rows.js";
import { isEditable } from "./rules.js";
import { cardAt, change, choose, chosen, chosenRow, isChosen, reveal } from "./screen.js";
import { around, holds, lastToken } from "./spans.js";
import { rowsOf } from "./state.js";

const BESIDE_LINE = 24; // pixels above and below a line of words, in which a drag may still end

let dragStart = null; // a token's node

const indexOf = (node) => Number(node.dataset.index);

// Of the rows on a token, the one after the chosen.
function nextOf(card, rows) {
  return rows[(rows.findIndex((row) => isChosen(card, row)) + 1) % rows.length];
}

function onClick({ target }) {
  const [card, tableRow, token] = [
    cardAt(target),
    target.closest("tr.phrase"),
    target.closest(".tokens .token"),
  ];
  if (card && tableRow) {
    choose(card, rowsOf(card)[indexOf(tableRow)]);
    reveal();
  } else if (card && token) {
    choose(
      card,
      nextOf(
        card,
        rowsOf(card).filter((row) => holds(row.place, indexOf(token))),
      ),
    );
  }
}

// The token of the drag's line that is under the mouse, or else nearest to it.
function tokenAt({ target, clientX, clientY }) {
  const [line, under] = [dragStart.closest(".row"), target.closest?.(".token")];
  if (under?.closest(".row") === line) return under;
  const frame = line.getBoundingClientRect();
  if (clientY < frame.top - BESIDE_LINE || clientY > frame.bottom + BESIDE_LINE) return null;
  const distance = (token) => {
    const box = token.getBoundingClientRect();
    const vertical = Math.max(box.top - clientY - 4, clientY - box.bottom - 4, 0);
    return 1000 * vertical + Math.max(box.left - clientX, clientX - box.right, 0);
  };
  return [...line.querySelectorAll(".token")].reduce((best, token) =>
    distance(token) < distance(best) ? token : best,
  );
}

function draggedSpan(event) {
  const token = dragStart && tokenAt(event);
  return token ? cursorSpan({ from: indexOf(dragStart), to: indexOf(token) }) : null;
}

function highlight(span) {
  for (const token of dragStart?.closest(".row").querySelectorAll(".token") ?? []) {
    token.classList.toggle("dragged", holds(span, indexOf(token)));
  }
}

function onPress(event) {
  dragStart = event.button ? null : event.target.closest(".translation .token");
  highlight(draggedSpan(event));
}

// A click on another row's span chooses that row. With Alt, it takes the word.
function useSpan(card, span, { shiftKey, altKey }) {
  const row = card === chosen.card ? chosenRow() : null;
  const there = rowsOf(card).filter((other) => holds(shownSpan(other), span.start.token));
  const isClick = span.start.token === lastToken(span) && !shiftKey && !altKey;
  const isOnAnother = isClick && there.some((other) => other.name !== row?.name);
  if (data.is_sample && !isOnAnother && !(row && (shiftKey || there.length))) {
    if (card !== chosen.card || !chosen.cursor) choose(card);
    addSpan(span);
  } else if (!data.is_sample && card === chosen.card && chosen.cursor) addSpan(span);
  else if (!row || !isEditable(row) || isOnAnother) choose(card, nextOf(card, there));
  else change([[card, giving(row.name, shiftKey && row.span ? around(span, row.span) : span)]]);
}

function onRelease(event) {
  const [span, card] = [draggedSpan(event), dragStart && cardAt(dragStart)];
  highlight(null);
  dragStart = null;
  if (span) useSpan(card, span, event);
}

export function watchMouse() {
  byId("cards").addEventListener("click", onClick);
  byId("cards").addEventListener("mousedown", onPress);
  document.addEventListener("mousemove", (event) => highlight(draggedSpan(event)));
  document.addEventListener("mouseup", onRelease);
}
