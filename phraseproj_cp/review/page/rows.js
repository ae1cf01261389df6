// A row is a phrase, or a span that was added, as the decisions leave it.
import { distinct } from "./data.js";
import { kindOf } from "./decisions.js";
import { areConnected, clash, isEditable, shareWords } from "./rules.js";
import { fromLetters, letters, meet, ofTokens, same } from "./spans.js";

const ADDED_ROW = {
  kind: "added",
  place: null,
  span: null,
  projected: null,
  nodes: [],
  partners: [],
  likely: [],
  wanted: [],
  confidence: null,
  correct: null,
  note: "",
};

export function isOnThisText(card, value) {
  return Boolean(value.on) && letters(value.on.join("")) === letters(card.translation.join(""));
}

// One of a card's phrases, with spans in place of pairs of numbers.
export function asRow(phrase) {
  const likely = phrase.likely.map((item) => ({ span: ofTokens(item), probability: item[2] }));
  const [place, span, gold] = [phrase.place, phrase.span, phrase.gold].map(ofTokens);
  return { ...phrase, place, span, projected: span, gold, likely };
}

// The rows that are there before any decision is looked at; and one for each added span.
function bareRows(card, things) {
  const shown = card.phrases.filter(({ kind }) => kind !== "gold" && kind !== "added").map(asRow);
  const names = new Set(shown.map((row) => row.name));
  const kinds = ["added", "node", ...(card.own_text ? ["phrase"] : [])];
  const added = [...things]
    .filter(([name, rivals]) => !names.has(name) && rivals.length && kinds.includes(kindOf(name)))
    .map(([name, [{ value }]]) => {
      const nodes = value.nodes ?? [];
      const label = value.label || nodes.join(" + ");
      return { ...ADDED_ROW, name, label, layer: value.layer ?? "", nodes };
    });
  return [...shown, ...added];
}

// What a decision says of a row on this page. It says nothing if its words are gone.
function opinionOf(card, row, decision) {
  const { value } = decision;
  const place = isOnThisText(card, value) ? value.span : card.carried[decision.id];
  if (!value.on || (value.span && !place)) return [];
  const keepsItsLabel = value.label !== value.was || card.own_text;
  const label = keepsItsLabel && !row.nodes.length ? (value.label ?? "") : row.label;
  return [{ decision, span: place ? fromLetters(card.translation, place) : null, label }];
}

const wording = ({ span, label }) => JSON.stringify(span && [span, label]);

function decided(card, row, rivals, isComplete) {
  const open = { ...row, was: row.label, checked: false, opinions: [], disputed: false };
  if (!rivals) return isComplete && isEditable(row) ? { ...open, span: null, checked: true } : open;
  const opinions = rivals.flatMap((decision) => opinionOf(card, row, decision));
  if (distinct(opinions.map(wording)).length > 1) return { ...open, opinions, disputed: true };
  if (opinions.length) {
    const [{ span, label }] = opinions;
    return { ...open, span, label, opinions, checked: true };
  }
  const relabelled = rivals.find(({ value }) => value.label !== value.was);
  return relabelled && !row.nodes.length ? { ...open, label: relabelled.value.label } : open;
}

function hasSeen(row, other) {
  const seen = row.opinions.flatMap(({ decision }) => decision.seen);
  return other.opinions.some(({ decision }) => seen.includes(decision.id));
}

// Whether two checked spans share words that they may not, as the command judges it.
function collide(card, checked, first, second) {
  if (!shareWords(card, first, second)) return false;
  if (first.kind === "added" || second.kind === "added") {
    return wording(first) !== wording(second) && !hasSeen(first, second) && !hasSeen(second, first);
  }
  if (meet(first.place, second.place)) return false;
  const sharing = checked.filter((row) => same(row.span, first.span));
  return !(same(first.span, second.span) && areConnected(sharing));
}

// Spans that collide are disputed, and so no longer checked.
export function withDisputes(card, rows) {
  const checked = rows.filter((row) => row.checked && row.span);
  const colliding = checked.filter((row) =>
    checked.some((other) => collide(card, checked, row, other)),
  );
  const judged = rows.map((row) =>
    colliding.includes(row) ? { ...row, span: row.projected, checked: false, disputed: true } : row,
  );
  const fixed = judged.filter((row) => row.checked && row.span);
  for (const row of judged) {
    row.displaced = !row.checked && fixed.some((other) => clash(card, judged, row, other));
  }
  return judged;
}

// `things` has the standing decisions. In a complete sentence, a phrase that has none has no span.
export function decidedRows(card, things, isComplete) {
  return bareRows(card, things).map((bare, index) => {
    const row = decided(card, { ...bare, index }, things.get(bare.name), isComplete);
    if (row.kind !== "added") return row;
    const judged = card.phrases.find(
      ({ kind, span }) => kind === "added" && same(ofTokens(span), row.span),
    );
    return judged ? { ...row, correct: judged.correct, note: judged.note } : row;
  });
}

export const shownSpan = (row) => (row.displaced ? null : row.span);

// An added span that was removed is not shown, unless that is disputed.
export const isShown = (row) => Boolean(row.span) || row.disputed || row.kind !== "added";

// How likely a row is to be right. For one with no span, that it should have none.
export function sureness(row) {
  if (row.checked || !isEditable(row)) return 1;
  if (row.displaced || row.disputed) return 0;
  if (row.span) return row.confidence;
  const ofSpans = row.likely.reduce((sum, { probability }) => sum + probability, 0);
  return row.likely.length ? Math.max(1 - ofSpans, 0) : 0.5;
}
