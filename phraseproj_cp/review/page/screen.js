// What is chosen, and the actions that every control shares. list.js draws what they ask for.
import { cardByNumber, data } from "./data.js";
import { button } from "./dom.js";
import { rowsOf } from "./state.js";
import { apply } from "./work.js";

export const chosen = {
  card: null,
  name: null, // of its row
  cursor: null, // while a span is being added: the tokens `from` and `to`, in either order
  label: null, // for that span
};

// It tells of "work" for the bar alone, of a "change" of anything, and of a "choice".
export const events = new EventTarget();

const tell = (kind, detail) => events.dispatchEvent(new CustomEvent(kind, { detail }));

export const nodeOf = (card) => document.querySelector(`article[data-number="${card?.number}"]`);

export const cardAt = (node) => cardByNumber.get(Number(node.closest("article")?.dataset.number));

export const isChosen = (card, row) => card === chosen.card && row.name === chosen.name;

export const chosenRow = () =>
  chosen.card && rowsOf(chosen.card).find((row) => row.name === chosen.name);

// In a sample there is little to do but add spans, so it has a cursor unless a row is chosen.
export function choose(card, row = null, cursor = null) {
  const earlier = chosen.card;
  const resting = (card === earlier && chosen.cursor) || { from: 0, to: 0 };
  const needsCursor = data.is_sample && !row && card.translation.length > 0;
  Object.assign(chosen, {
    card,
    name: row?.name ?? null,
    cursor: cursor ?? (needsCursor ? resting : null),
  });
  tell("choice", earlier);
}

// Scroll to the chosen row if there is room, and in any case to its words.
export function reveal() {
  const all = (selector) => [...(nodeOf(chosen.card)?.querySelectorAll(selector) ?? [])];
  const wanted = [
    "tr.chosen, tr.editor",
    ".tokens .token.chosen",
    ".translation .token.chosen",
    ".cursor",
  ];
  for (const node of wanted.flatMap(all)) node.scrollIntoView({ block: "nearest" });
}

let isChanging = false; // a field that is being replaced tells of its change once more
let isPressed = false;
let isDrawingDue = false;

export function change(edits) {
  if (isChanging) return;
  isChanging = true;
  apply(edits);
  if (!isDrawingDue) tell("change");
  isChanging = false;
}

// For typing, which must be kept at once, and must not replace its own field.
export function changeQuietly(edits, continues) {
  const hasChanged = apply(edits, continues);
  tell("work");
  return hasChanged;
}

export const editButton = (card, edit, ...name) => button(() => change([[card, edit]]), ...name);

// A press outside a field changes it. Drawing at once would replace what is being clicked.
export function withoutLosingTheClick(action) {
  isDrawingDue = isPressed;
  action();
}

export function watchPresses() {
  const press = () => {
    isPressed = true;
  };
  const release = () => {
    if (isDrawingDue) setTimeout(() => tell("change", { keepsField: true }));
    isPressed = false;
    isDrawingDue = false;
  };
  addEventListener("mousedown", press, true);
  addEventListener("mouseup", release, true);
}
