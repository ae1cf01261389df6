// Rewriting a sentence's translation. Each letter that is typed is a decision at once.
import { directions, UNSPACED } from "./data.js";
import { button, element, isolated, say } from "./dom.js";
import { rewriting } from "./edits.js";
import { mayRewrite } from "./rules.js";
import { change, changeQuietly, choose, editButton, nodeOf } from "./screen.js";
import { stateOf } from "./state.js";
import { makerOf } from "./table.js";

const CLINGS_LEFT = /^[.,;:!?%)\]}»”…。，、！？]+$/;
const CLINGS_RIGHT = /^[([{«„¿¡]+$/;

// By the number of each sentence whose box is open: what is `typed`, and the rewriting `before`.
const boxes = new Map();

// A report of `project` has only the tokens.
function shownText(card) {
  const areJoined = (left, right) =>
    CLINGS_RIGHT.test(left) ||
    CLINGS_LEFT.test(right) ||
    (UNSPACED.test(left) && UNSPACED.test(right));
  const spaced = (word, index, words) =>
    index && !areJoined(words[index - 1], word) ? ` ${word}` : word;
  return card.text ?? card.translation.map(spaced).join("");
}

export function startRewriting(card) {
  if (!mayRewrite(card)) return;
  const before = stateOf(card).rewriting.text;
  if (!boxes.has(card.number)) boxes.set(card.number, { typed: before ?? shownText(card), before });
  choose(card);
  nodeOf(card).querySelector("textarea").focus();
}

function type(card, typed) {
  const box = boxes.get(card.number);
  const text = typed.trim();
  const wanted = text === shownText(card) ? card.rewritten : text || box.before;
  box.typed = typed;
  box.hasStep = changeQuietly([[card, rewriting(wanted)]], box.hasStep) || box.hasStep;
}

function stopRewriting(card, isSaved) {
  const { typed, before, hasStep } = boxes.get(card.number);
  if (isSaved && !typed.trim()) {
    say("A translation cannot be empty. To leave the sentence out, reject it.");
    return;
  }
  boxes.delete(card.number);
  change(hasStep && !isSaved ? [[card, rewriting(before)]] : []);
  choose(card);
}

function openBox(card) {
  const field = element("textarea", "");
  Object.assign(field, {
    value: boxes.get(card.number).typed,
    dir: directions.translation,
    rows: 2,
  });
  field.setAttribute("aria-label", "Translation");
  field.oninput = () => type(card, field.value);
  field.onkeydown = (event) => {
    event.stopPropagation();
    const ends = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey);
    if (event.isComposing || !ends) return;
    event.preventDefault();
    stopRewriting(card, event.key === "Enter");
  };
  const save = button(() => stopRewriting(card, true), "Save");
  const cancel = button(() => stopRewriting(card, false), "Cancel");
  return element("p", "rewriting choices", field, save, cancel);
}

// What stands under the picture.
export function rewritingLines(card, { rewriting: { text, rivals }, willChange }) {
  const line = (className, ...children) => [element("p", `${className} choices`, ...children)];
  if (boxes.has(card.number)) return [openBox(card)];
  if (rivals.length) {
    const side = (decision) =>
      editButton(
        card,
        rewriting(decision.value.text),
        isolated(makerOf(decision)),
        ": ",
        isolated(decision.value.text),
      );
    return line("rewriting dispute", "The translation is disputed. Take one:", ...rivals.map(side));
  }
  if (!willChange) {
    return text === null
      ? []
      : line("note", "A person wrote this.", editButton(card, rewriting(null), "Take it back"));
  }
  const coming = Object.assign(isolated(text ?? "that of the files"), {
    dir: directions.translation,
  });
  const note = element(
    "span",
    "note",
    "In the next run, checked spans whose words are still there stay.",
  );
  return line(
    "rewriting",
    "New translation:",
    coming,
    editButton(card, rewriting(card.rewritten), "Take it back"),
    note,
  );
}
