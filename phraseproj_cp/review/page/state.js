// The state of a sentence. It follows from its card and its decisions, and is never changed itself.
import { distinct } from "./data.js";
import {
  ALL,
  COMPLETENESS,
  inherited,
  kindOf,
  REJECTION,
  standing,
  TRANSLATION,
} from "./decisions.js";
import { noteOf } from "./notes.js";
import { asRow, decidedRows, isOnThisText, withDisputes } from "./rows.js";
import { isEditable } from "./rules.js";

const known = new Map(); // by the number of the sentence, its note and the state under that

export function decisionsOf(card, made = noteOf(card).made) {
  const all = [...Object.values(made), ...inherited(card)];
  return [...new Map(all.map((decision) => [decision.id, decision])).values()];
}

// The one value of a field that the decisions agree on; or else the `usual` one, and a dispute.
function agreed(rivals, field, usual) {
  const values = distinct((rivals ?? []).map(({ value }) => value[field] ?? null));
  return {
    [field]: values.length === 1 ? values[0] : usual,
    rivals: values.length > 1 ? rivals : [],
  };
}

// A relation's `ends` are the names of rows, or null for another relation.
// With no label, it is removed.
function relationsOf(card, things) {
  const read = card.relations.flatMap((relation, index) => {
    if (relation.added) return [];
    const [name, was] = [`relation ${index}`, relation.was ?? relation.label];
    const ends = relation.arguments.map((row) => card.phrases[row]?.name ?? null);
    return [{ name, was, ends, kind: relation.kind, ...agreed(things.get(name), "label", was) }];
  });
  const added = [...things]
    .filter(([name, rivals]) => kindOf(name) === "link" && rivals.length)
    .map(([name, rivals]) => {
      const { ends } = rivals[0].value;
      return { name, was: null, ends, kind: "relation", ...agreed(rivals, "label", null) };
    });
  return [...read, ...added];
}

export function stateUnder(card, made) {
  const things = standing(decisionsOf(card, made));
  const completion = things.get(COMPLETENESS)?.find(({ value }) => isOnThisText(card, value));
  const undisputed = decidedRows(card, things, Boolean(completion));
  const rows = withDisputes(card, undisputed);
  const relations = relationsOf(card, things);
  const rewriting = agreed(things.get(TRANSLATION), "text", null);
  const files = things.get(ALL) ?? []; // whole sentences that contradict something
  const disputed =
    rows.some((row) => row.disputed) ||
    [rewriting, ...relations].some(({ rivals }) => rivals.length) ||
    files.length > (rows.some((row) => row.checked) ? 0 : 1);
  const areRowsDone = rows.every((row) => row.checked || !isEditable(row) || row.kind === "added");
  return {
    things,
    undisputed, // the rows, before their spans are compared
    rows,
    relations,
    rewriting,
    files,
    disputed,
    completion,
    areRowsDone,
    rejected: things.get(REJECTION)?.length > 0,
    // The next run will have another translation than this page.
    willChange: rewriting.text !== card.rewritten && !rewriting.rivals.length,
  };
}

export function stateOf(card) {
  const note = noteOf(card);
  if (known.get(card.number)?.note !== note) {
    known.set(card.number, { note, state: stateUnder(card, note.made) });
  }
  return known.get(card.number).state;
}

export const rowsOf = (card) => stateOf(card).rows;

export const goldRows = (card) => card.phrases.filter(({ kind }) => kind === "gold").map(asRow);

// Whether a person has checked all of this very translation, and it is to be written so.
export function isChecked(card) {
  const { completion, areRowsDone, disputed, rejected, willChange } = stateOf(card);
  return Boolean(completion) && areRowsDone && !disputed && !rejected && !willChange;
}

// Whether there is no more to do until the next run.
export function isDone(card) {
  const { rejected, willChange, disputed } = stateOf(card);
  return isChecked(card) || rejected || (willChange && !disputed);
}
