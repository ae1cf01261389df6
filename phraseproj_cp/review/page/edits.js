// The edits that a person can make. work.js says what an edit is.
import { data } from "./data.js";
import { ALL, COMPLETENESS, REJECTION, TRANSLATION } from "./decisions.js";
import { byId } from "./dom.js";
import { faultOfLabel, faultOfNewLabel, isEditable } from "./rules.js";
import { inLetters, same } from "./spans.js";

const withdrawing = (about) => ({ about, value: null });

// A span that is given `isBulk`, by a repeated decision, may be changed by another of those.
export function checking(card, row, span, label = row.label, isBulk = undefined) {
  const isOfNodes = row.nodes.length > 0; // whose label only describes them
  const value = {
    on: card.translation,
    span: inLetters(card.translation, span) ?? undefined,
    label: isOfNodes ? label.replace(/^(\*?).*/s, "$1") : label,
    was: row.place && !isOfNodes ? row.was : undefined,
    layer: row.layer || undefined,
    nodes: isOfNodes ? row.nodes : undefined,
  };
  return { about: row.name, value, row: { ...row, label }, span, isBulk };
}

// A score on sentences that were picked for their doubts would say nothing of the others.
export function completing(card) {
  const isPicked = data.queue.includes(card.number) || byId("view").value === "doubt";
  const how = data.is_sample ? "sample" : isPicked ? "queue" : undefined;
  return { about: COMPLETENESS, value: { on: card.translation, how } };
}

export const isBulk = (row) => row.opinions.some(({ decision }) => decision.isBulk);

// Checking a row again as it stands is no new decision, and so disputes nobody's change.
function needsDecision(row, span, label, inBulk) {
  const isAsItStands = row.checked && same(row.span, span) && row.label === label;
  return !isAsItStands || (isBulk(row) && !inBulk);
}

export const giving =
  (name, span, { label, inBulk } = {}) =>
  (card, { rows }) => {
    const row = rows.find((candidate) => candidate.name === name);
    const wanted = label ?? row.label;
    return needsDecision(row, span, wanted, inBulk)
      ? [checking(card, row, span, wanted, inBulk)]
      : [];
  };

export const relabelling = (row, label) => (card, state) =>
  faultOfLabel(card, label) || giving(row.name, row.span, { label })(card, state);

// It is named by its first place, so that two people who add the same span speak of one thing.
export const adding =
  (span, label, layer) =>
  (card, { rows }) => {
    const isTaken = (name) => rows.some((row) => row.name === name && (row.span || row.disputed));
    let name = `added ${inLetters(card.translation, span).join("-")} ${layer}`.trim();
    while (isTaken(name)) name += "+";
    const row = { name, kind: "added", place: null, projected: null, layer, nodes: [] };
    return faultOfLabel(card, label) || [checking(card, row, span, label)];
  };

// A row that is disputed, or has lost its words, needs a decision of its own first.
export function accepting(card, { rows, files, completion }) {
  const isOpen = (row) => isEditable(row) && (row.displaced || row.disputed);
  const changes = rows
    .filter((row) => isEditable(row) && !isOpen(row) && (row.span || row.kind !== "added"))
    .filter((row) => needsDecision(row, row.span, row.label))
    .map((row) => checking(card, row, row.span));
  if (files.length) changes.push(withdrawing(ALL));
  return completion || rows.some(isOpen) ? changes : [...changes, completing(card)];
}

export function unchecking(_, { things }) {
  const stays = [TRANSLATION, REJECTION, ALL];
  const decided = [...things].filter(([name, rivals]) => rivals.length && !stays.includes(name));
  return decided.map(([name]) => withdrawing(name));
}

export const rejecting = (isRejected) => () => [
  { about: REJECTION, value: isRejected ? {} : null },
];

// With no text, the translation is again the one that the files have.
export const rewriting = (text) => () => [{ about: TRANSLATION, value: text ? { text } : null }];

function ofRelation({ name, was, ends }, label) {
  return {
    about: name,
    value: { label: label ?? undefined, ends: was === null ? ends : undefined },
  };
}

// With no label, the relation is removed.
export const changingRelation = (relation, label) => () =>
  (label !== null && faultOfNewLabel(label, data.relation_labels)) || [ofRelation(relation, label)];

export const reversing =
  (relation) =>
  (_, { relations }) => {
    const [tail, head] = relation.ends;
    const isReverse = ({ ends, label }) => label === null && ends[0] === head && ends[1] === tail;
    const added = { name: `link ${head} → ${tail}`, was: null, ends: [head, tail] };
    return [
      ofRelation(relation, null),
      ofRelation(relations.find(isReverse) ?? added, relation.label),
    ];
  };
