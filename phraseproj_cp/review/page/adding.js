// Adding a span: by a drag, or by a cursor that the keys move.
import { data, hasQuestions, labelText } from "./data.js";
import { button, element, isolated } from "./dom.js";
import { adding } from "./edits.js";
import { labelField } from "./fields.js";
import { stepToTheRight } from "./links.js";
import { cursorSpan } from "./picture.js";
import { mayAdd } from "./rules.js";
import { change, choose, chosen, chosenRow, nodeOf, reveal } from "./screen.js";
import { lastToken } from "./spans.js";

const KEYED_LABELS = 9;

const labelsOf = (card) => (hasQuestions(card) ? Object.keys(card.questions) : data.labels);

// That of the last span, if it suits this sentence too.
function nextLabel(card) {
  const suits =
    chosen.label !== null && (!hasQuestions(card) || labelsOf(card).includes(chosen.label));
  return suits ? chosen.label : (labelsOf(card)[0] ?? "");
}

export function startAdding(card) {
  if (mayAdd(card)) choose(card, card === chosen.card ? chosenRow() : null, { from: 0, to: 0 });
}

export function moveCursor(toTheRight, isExtending) {
  const { card, cursor } = chosen;
  const step = (toTheRight ? 1 : -1) * stepToTheRight(card, cursor.to);
  const to = Math.min(Math.max(cursor.to + step, 0), card.translation.length - 1);
  choose(card, chosenRow(), { from: isExtending ? cursor.from : to, to });
  reveal();
}

// Without a `label`, that of the field is taken. A sample goes on with the word after the span.
export function addSpan(span = cursorSpan(chosen.cursor), label = null) {
  const { card } = chosen;
  chosen.label = label ?? nodeOf(card).querySelector(".adding .label").value.trim();
  const layer = chosenRow()?.layer ?? data.first_layer;
  const next = Math.min(lastToken(span) + 1, card.translation.length - 1);
  chosen.cursor = data.is_sample ? { from: next, to: next } : null;
  change([[card, adding(span, chosen.label, layer)]]);
}

export function addWithKey(digit) {
  const label = labelsOf(chosen.card)[digit - 1];
  if (label !== undefined) addSpan(undefined, label);
}

// What stands under the picture while a span is being added.
export function addingLines(card) {
  if (card !== chosen.card || !chosen.cursor) return [];
  const take = (label) => {
    chosen.label = label;
  };
  const keyed = labelsOf(card)
    .slice(0, KEYED_LABELS)
    .map((label, index) => {
      const control = button(
        () => {
          take(label);
          choose(card, chosenRow(), chosen.cursor);
        },
        `${index + 1} `,
        isolated(labelText(card, label)),
      );
      control.setAttribute("aria-pressed", label === nextLabel(card));
      return control;
    });
  const field = labelField(nextLabel(card), "labels", take, card.questions);
  const help =
    "Drag over its words. Or mark them with ← → and Shift, and press a label's number or Space.";
  return [element("p", "adding choices", "Label:", ...keyed, field, element("span", "note", help))];
}
