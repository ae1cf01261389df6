// What a person may do: just what the command accepts, and can write.
import { data, hasQuestions, isGraph } from "./data.js";
import { contains, meet, same, shared, wordsOf } from "./spans.js";

const NEW_LABEL = /^\p{L}[\p{L}\p{M}\p{N}_./+&-]{0,99}$/u;

export const isEditable = (row) => row.kind !== "gold" && row.kind !== "shut";

export function mayAdd(card) {
  return card.translation.length > 0 && !isGraph(card) && !card.refuses.includes("added");
}

export const mayRewrite = (card) =>
  card.status !== "invalid" && !card.refuses.includes("rewriting");

// Nodes are one piece of a tree if just one of them has no parent among them.
export function areConnected(rows) {
  const nodes = new Set(rows.flatMap((row) => row.nodes));
  const parentOf = (node) => node.slice(0, Math.max(node.lastIndexOf("."), 0));
  const tops = [...nodes].filter((node) => !nodes.has(parentOf(node)));
  return tops.length === 1 && rows.every((row) => row.nodes.length && row.label[0] !== "*");
}

export function shareWords(card, first, second) {
  const mayAlways = first === second || first.layer !== second.layer || hasQuestions(card);
  return !mayAlways && meet(first.span, second.span);
}

// Whether the output cannot hold the spans of two of these rows.
export function clash(card, rows, first, second) {
  if (!shareWords(card, first, second)) return false;
  const areAsProjected = same(first.span, first.projected) && same(second.span, second.projected);
  if (areAsProjected && meet(first.place, second.place)) return false;
  if (first.nodes.length) {
    const counts = (row) => areAsProjected || row.checked || row === first || row === second;
    const sharing = rows.filter((row) => same(row.span, first.span) && counts(row));
    return !(same(first.span, second.span) && areConnected(sharing));
  }
  if (!card.nesting.includes(first.layer)) return true;
  const areNested = contains(first.span, second.span) || contains(second.span, first.span);
  if (!first.place || !second.place) {
    return !areNested || (same(first.span, second.span) && first.label === second.label);
  }
  const phrasesCross = !contains(first.place, second.place) && !contains(second.place, first.place);
  return !meet(first.place, second.place) || !(areNested || phrasesCross);
}

// Why the changed rows cannot stand beside the other checked ones, or "".
export function faultOfRows(card, rows, changed) {
  // A merged AMR phrase is as projected only together with its partners.
  const isWhole = (row) => !row.nodes.length || row.partners.every((index) => rows[index].checked);
  const checked = rows
    .filter((row) => row.checked)
    .map((row) => ({ ...row, projected: isWhole(row) ? row.projected : null }));
  for (const row of checked.filter(({ name }) => changed.has(name))) {
    const other = checked.find((candidate) => clash(card, checked, row, candidate));
    if (!other) continue;
    const numbers = [row.index + 1, other.index + 1].sort((a, b) => a - b).join(" and ");
    const words = wordsOf(card.translation, shared(row.span, other.span));
    const advice = "so the checked one stays. Move that first.";
    return `Phrases ${numbers} cannot both have “${words}”, ${advice}`;
  }
  return "";
}

export function faultOfNewLabel(label, known) {
  const isSound = known.includes(label) || (NEW_LABEL.test(label) && label.toUpperCase() !== "O");
  return isSound ? "" : "A new label is one word: letters, digits, and any of _ . / + & -";
}

export function faultOfLabel(card, label) {
  if (hasQuestions(card)) {
    return Object.hasOwn(card.questions, label) ? "" : "Choose one of this paragraph's questions.";
  }
  if (card.refuses.includes("labels") && !data.labels.includes(label)) {
    return "This data set numbers its labels, so choose one that it has.";
  }
  return faultOfNewLabel(label, data.labels);
}
