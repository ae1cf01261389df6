// The download: a line for each sentence with decisions, as docs/corrections.md describes it.
import { data } from "./data.js";
import { ALL } from "./decisions.js";
import { element } from "./dom.js";
import { forgetOrphans, isUnsaved, keep, kept, noteOf, setNote } from "./notes.js";
import { compare, partsOf, wordsOf } from "./spans.js";
import { decisionsOf, isChecked, stateOf } from "./state.js";

export const hasWork = (card) => card.decisions.length + Object.keys(noteOf(card).made).length > 0;

// The sentence as it now stands, so that a download can serve as a data set.
function annotationOf(card) {
  const { rows, relations } = stateOf(card);
  const placed = rows.filter((row) => row.checked && row.span);
  const spans = placed.map((row) => row.span);
  const parts = card.translation.flatMap((_, token) => partsOf(token, spans));
  const partsBefore = (edge) => parts.filter((part) => compare(part.start, edge) < 0).length;
  const indexOf = (name) => placed.findIndex((row) => row.name === name);
  return {
    translation: parts.map((part) => wordsOf(card.translation, part)),
    spans: placed.map(({ span, label, layer, nodes }) => ({
      span: [partsBefore(span.start), partsBefore(span.end)],
      label,
      layer: layer || undefined,
      nodes: nodes.length ? nodes : undefined,
    })),
    relations: relations
      .filter(({ label, ends, kind }) => label !== null && ends.length === 2 && kind === "relation")
      .map(({ label, ends }) => ({ type: label, head: indexOf(ends[0]), tail: indexOf(ends[1]) }))
      .filter(({ head, tail }) => head >= 0 && tail >= 0),
  };
}

// Each translation stands once, in `texts`. What a file of whole sentences says stays in that file.
function decisionsIn(card) {
  const texts = [];
  const numberOf = (tokens) => {
    const text = JSON.stringify(tokens);
    return texts.includes(text) ? texts.indexOf(text) : texts.push(text) - 1;
  };
  const decisions = decisionsOf(card)
    .filter(({ about, value }) => !(about === ALL && value))
    .map(({ id, by, at, about, value, seen }) => {
      const written = value?.on ? { ...value, on: numberOf(value.on) } : value;
      return { id, by, at, about, value: written, seen };
    });
  return { texts: texts.map((text) => JSON.parse(text)), decisions };
}

export function lineOf(card) {
  return {
    ...data.export,
    id: card.id,
    number: card.number,
    tokens: card.tokens,
    in_files: [card.in_files],
    checked: isChecked(card),
    how: stateOf(card).completion?.value.how,
    ...annotationOf(card),
    ...decisionsIn(card),
  };
}

function save(lines, name) {
  const texts = lines.map((line) => `${JSON.stringify(line)}\n`);
  const href = URL.createObjectURL(new Blob(texts, { type: "application/x-ndjson" }));
  Object.assign(element("a", ""), { href, download: name }).click();
}

export function download() {
  const cards = data.cards.filter(hasWork);
  if (!cards.length) return;
  save(cards.map(lineOf), data.is_sample ? "sample.jsonl" : "corrections.jsonl");
  const changed = cards.filter(isUnsaved);
  for (const card of changed) {
    const { made } = noteOf(card);
    setNote(card, { made, downloaded: made });
  }
  keep(changed, lineOf);
}

export function downloadOrphans() {
  save(
    kept.orphans.map(([, note]) => note.line),
    "earlier-corrections.jsonl",
  );
  forgetOrphans();
}
