// A sentence's table of rows, and the controls that change the chosen one.
import { data, hasGold, hasQuestions, isGraph, labelText } from "./data.js";
import { element, isolated, wordsOrNone } from "./dom.js";
import { giving, relabelling } from "./edits.js";
import { labelField } from "./fields.js";
import { coloured, DOUBTFUL, isWrong, signOf } from "./picture.js";
import { isShown, shownSpan, sureness } from "./rows.js";
import { areConnected, isEditable } from "./rules.js";
import { change, editButton, isChosen } from "./screen.js";
import { between, moved, same, wordsOf } from "./spans.js";
import { goldRows } from "./state.js";

const EDGE_MOVES = [
  { side: "start", step: -1, sign: "+" },
  { side: "start", step: 1, sign: "−" },
  { side: "end", step: -1, sign: "−" },
  { side: "end", step: 1, sign: "+" },
];

const tableRow = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));

function wideRow(className, ...children) {
  const cell = element("td", "", element("div", "choices", ...children));
  cell.colSpan = hasGold ? 7 : 6;
  return element("tr", className, cell);
}

function edgeButtons(card, row, byLetter) {
  return EDGE_MOVES.flatMap(({ side, step, sign }) => {
    const span = moved(card, row.span, side, step, byLetter);
    if (!span || (byLetter && same(span, moved(card, row.span, side, step)))) return [];
    const words = wordsOf(card.translation, between(row.span[side], span[side]));
    const control = editButton(card, giving(row.name, span), `${sign} `, isolated(words));
    control.className = byLetter ? "letter" : "";
    control.title = `Move the ${side} by a ${byLetter ? "letter" : "word"}`;
    return [control];
  });
}

function editor(card, rows, row) {
  const give = (span, ...name) => editButton(card, giving(row.name, span), ...name);
  const words = (span) => isolated(wordsOf(card.translation, span));
  const likely = row.likely.map(({ span, probability }, index) =>
    give(span, `${index + 1}: `, words(span), ` (${probability.toFixed(2)})`),
  );
  const sharing = rows
    .filter(
      (other) => shownSpan(other) && !same(other.span, row.span) && areConnected([row, other]),
    )
    .map((other) => give(other.span, "Share ", words(other.span), ` with ${other.index + 1}`));
  const relabel = (label) => change([[card, relabelling(row, label)]]);
  const groups = [
    [
      give(row.span, "Accept"),
      give(null, row.kind === "added" ? "Remove" : "No span"),
      ...likely,
      ...sharing,
    ],
    ["Words:", ...edgeButtons(card, row, false)],
    ["Letters:", ...edgeButtons(card, row, true)],
    isGraph(card) ? [] : ["Label:", labelField(row.label, "labels", relabel, card.questions)],
  ];
  const filled = groups.filter((group) => group.length > 1);
  return wideRow("editor", ...filled.map((group) => element("span", "choices note", ...group)));
}

export const makerOf = (decision) => decision.by || "An earlier file";

// Each side of a dispute. A press takes it.
function opinions(card, row) {
  const sides = row.opinions.map(({ decision, span, label }) => {
    const words = wordsOrNone(wordsOf(card.translation, span));
    const named = span && !isGraph(card) ? [" as ", isolated(labelText(card, label))] : [];
    return editButton(
      card,
      giving(row.name, span, { label }),
      isolated(makerOf(decision)),
      ": ",
      words,
      ...named,
    );
  });
  const lead =
    sides.length > 1 ? "Disputed. Take one:" : "Disputed, as another span has these words:";
  return wideRow("dispute", lead, ...sides);
}

function goldCell(card, row) {
  if (row.gold_label) return isolated(`the same, as ${row.gold_label}`);
  if (row.gold) return isolated(wordsOf(card.translation, row.gold));
  return { true: "the same", false: "none", null: "" }[row.correct];
}

function noteOn(row) {
  if (row.checked) return "checked";
  if (row.disputed) return "disputed";
  return row.displaced ? "a checked span has its words: give it others, or none" : row.note;
}

function rowNodes(card, rows, row) {
  const hasFigure = isEditable(row) && !(row.checked || row.displaced || row.disputed);
  const node = tableRow("td", [
    row.index + 1 || "",
    isolated(wordsOf(card.tokens, row.place)),
    isolated((row.layer ? `${row.layer}: ` : "") + labelText(card, row.label)),
    element(
      "span",
      "",
      wordsOrNone(wordsOf(card.translation, shownSpan(row))),
      signOf(row) && ` ${signOf(row)}`,
    ),
    ...(hasGold ? [element("span", row.gold ? "gold" : "note", goldCell(card, row))] : []),
    element(
      "span",
      sureness(row) < DOUBTFUL ? "doubt" : "",
      hasFigure ? sureness(row).toFixed(2) : "",
    ),
    element("span", "note", noteOn(row)),
  ]);
  const classes = [
    "phrase",
    row.checked && "fixed",
    isWrong(row) && "wrong",
    isChosen(card, row) && "chosen",
  ];
  node.className = classes.filter(Boolean).join(" ");
  node.dataset.index = row.index;
  node.children[3].className = "span";
  coloured(node.firstChild, rows, row).className = "marked";
  const isEdited = isChosen(card, row) && isEditable(row);
  return [
    node,
    ...(row.disputed ? [opinions(card, row)] : []),
    ...(isEdited ? [editor(card, rows, row)] : []),
  ];
}

// A list, which is empty if there is no row to show.
export function table(card, rows) {
  const shown = [...rows.filter(isShown), ...goldRows(card)];
  if (!shown.length) return [];
  const payload = isGraph(card) ? "concepts" : hasQuestions(card) ? "question" : "label";
  const [phrase, confidence] = data.is_sample ? ["", ""] : ["phrase", "confidence"];
  const heads = tableRow("th", [
    "#",
    phrase,
    payload,
    "span",
    ...(hasGold ? ["gold"] : []),
    confidence,
    "note",
  ]);
  heads.lastChild.previousSibling.className = "narrow";
  return [element("table", "", heads, ...shown.flatMap((row) => rowNodes(card, rows, row)))];
}
