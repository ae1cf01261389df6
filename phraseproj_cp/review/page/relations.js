// A line for each relation of a sentence.
import { element, isolated } from "./dom.js";
import { changingRelation, reversing } from "./edits.js";
import { labelField } from "./fields.js";
import { shownSpan } from "./rows.js";
import { change, editButton } from "./screen.js";
import { wordsOf } from "./spans.js";
import { makerOf } from "./table.js";

function controlsOf(card, relation, isPair) {
  const setting = (label, ...name) => editButton(card, changingRelation(relation, label), ...name);
  if (relation.rivals.length) {
    const sides = relation.rivals.map((decision) => {
      const label = decision.value.label ?? null;
      return setting(label, isolated(makerOf(decision)), ": ", isolated(label ?? "removed"));
    });
    return ["disputed. Take one:", ...sides];
  }
  if (relation.label === null)
    return [isolated(relation.was), "removed", setting(relation.was, "Restore")];
  return [
    labelField(relation.label, "relations", (label) =>
      change([[card, changingRelation(relation, label)]]),
    ),
    ...(isPair ? [editButton(card, reversing(relation), "Reverse")] : []),
    setting(null, "Remove"),
  ];
}

function relationLine(card, rows, relation) {
  const ends = relation.ends.map((name) => rows.find((row) => row.name === name));
  const nameOf = (row) =>
    `${row.index + 1} (${wordsOf(card.translation, shownSpan(row)) || "no span"})`;
  const names = ends.map((row) => (row ? nameOf(row) : "another relation"));
  const isPair = relation.kind === "relation" && ends.length === 2 && ends.every(Boolean);
  const isLost = relation.label !== null && ends.some((row) => row && !shownSpan(row));
  const line = element(
    "p",
    "relation choices note",
    "Relation",
    isolated(names.join(isPair ? " → " : ", ")),
    ...controlsOf(card, relation, isPair),
    isLost ? "not written while an argument has no span" : "",
  );
  line.classList.toggle("removed", relation.label === null && !relation.rivals.length);
  line.classList.toggle("dispute", relation.rivals.length > 0);
  return line;
}

export function relationLines(card, { rows, relations }) {
  if (!card.relations.length && card.lost.length) {
    // a report of an early release has only these
    return card.lost.map((lost) =>
      element("p", "note", "Removed, as it lost an argument: ", isolated(lost)),
    );
  }
  const isShown = ({ was, label, rivals }) => was !== null || label !== null || rivals.length;
  return relations.filter(isShown).map((relation) => relationLine(card, rows, relation));
}
