// The filters, and the address that carries them.
import { cardByNumber, data } from "./data.js";
import { byId, say } from "./dom.js";
import { sureness } from "./rows.js";
import { isEditable } from "./rules.js";
import { isFoundIn, searchFor } from "./search.js";
import { wordsOf } from "./spans.js";
import { goldRows, isChecked, isDone, rowsOf, stateOf } from "./state.js";

const FIELDS = [
  "view",
  "text",
  "label",
  "work",
  "status",
  "least",
  "most",
  "holes",
  "differs",
  "like",
];
const ASKS_FOR_ID = /^(?:#|id:)\s*(?=\S)/;

const BY_WORK = {
  "": () => true,
  open: (card) => !isDone(card),
  checked: isChecked,
  rewritten: (card) => stateOf(card).rewriting.text !== null,
  rejected: (card) => stateOf(card).rejected,
  disputed: (card) => stateOf(card).disputed,
};

export function fieldValue(id) {
  const field = byId(id);
  if (field.type === "checkbox") return field.checked ? "1" : "";
  return field.value.trim();
}

// Rows with the same words and label, which were given the same words, are alike.
export function likenessOf(card, row) {
  if (!isEditable(row) || row.kind === "added") return "";
  const words = [wordsOf(card.tokens, row.place), wordsOf(card.translation, row.projected)];
  return JSON.stringify([row.label, ...words.map((text) => text.toLowerCase())]);
}

// A label is matched whole, and so is each concept of an AMR phrase. Of a question, any part is.
function hasLabel(card, row, wanted) {
  const question = Object.hasOwn(card.questions, row.label) ? card.questions[row.label] : "";
  const concepts = row.nodes.length ? row.label.replace(/^\*/, "").split(" + ") : [];
  const names = [row.label, row.gold_label ?? "", ...concepts];
  return (
    question.toLowerCase().includes(wanted) || names.some((name) => name.toLowerCase() === wanted)
  );
}

function hasConfidence(row, least, most) {
  const shown = row.span ? row.confidence : isEditable(row) ? sureness(row) : null;
  return shown !== null && shown >= (least || 0) && shown <= (most || 1);
}

// The tests of a row that the filters ask for.
function rowTests() {
  const [label, least, most, like] = ["label", "least", "most", "like"].map(fieldValue);
  const tests = [
    label && ((card, row) => hasLabel(card, row, label.toLowerCase())),
    (least || most) && ((_, row) => hasConfidence(row, least, most)),
    like && ((card, row) => likenessOf(card, row) === like),
    fieldValue("holes") && ((_, row) => !row.span),
    fieldValue("differs") && ((_, row) => row.correct === false),
  ];
  return tests.filter(Boolean);
}

// The cards that pass, each with its rows that do. One row must pass all the tests of rows.
export function matches() {
  const [view, status, work] = ["view", "status", "work"].map(fieldValue);
  const text = fieldValue("text").toLowerCase();
  const id = ASKS_FOR_ID.test(text) ? text.replace(ASKS_FOR_ID, "") : null;
  const isSearch = searchFor(id === null ? text : "");
  const hasText = (card) =>
    isSearch
      ? isFoundIn(card.tokens) || isFoundIn(card.translation)
      : card.id.toLowerCase().includes(id ?? "");
  const isQueue = view === "queue" && !text && !work;
  const cards = isQueue ? data.queue.map((number) => cardByNumber.get(number)) : data.cards;
  const tests = rowTests();
  const found = cards
    .filter((card) => (!status || card.status === status) && BY_WORK[work](card) && hasText(card))
    .map((card) => {
      const all = [...rowsOf(card), ...goldRows(card)];
      const rows = all.filter((row) => tests.every((test) => test(card, row)));
      const rank =
        view === "doubt"
          ? Math.min(1, ...rows.map(sureness))
          : Number(card.id.toLowerCase() !== id);
      return { card, rows, rank };
    });
  return found.filter(({ rows }) => !tests.length || rows.length).sort((a, b) => a.rank - b.rank);
}

// What names a sentence in an address. An id that several have needs the number too.
export function placeOf(card) {
  const isShared = data.cards.some((other) => other !== card && other.id === card.id);
  return isShared ? { id: card.id, number: card.number } : { id: card.id };
}

export function cardNamed(parameters) {
  const named = data.cards.filter((card) => card.id === parameters.get("id"));
  return named.find((card) => card.number === Number(parameters.get("number"))) ?? named[0];
}

export function setFilters(parameters) {
  for (const id of FIELDS) {
    byId(id)[byId(id).type === "checkbox" ? "checked" : "value"] = parameters.get(id) || "";
  }
}

export function address(place) {
  const pairs = [...Object.entries(place), ...FIELDS.map((id) => [id, fieldValue(id)])];
  const filled = pairs.filter(([, value]) => value);
  return `#${new URLSearchParams(filled.length ? filled : [["view", ""]])}`;
}

// Sets the filters, and gives all that the address says. A bare id is an address too.
export function readAddress() {
  const hash = location.hash.slice(1);
  const bare = new URLSearchParams(`id=${hash.replace(/[&+]/g, encodeURIComponent)}`);
  const isKnown = (id) => data.cards.some((card) => card.id === id);
  const isBare = isKnown(bare.get("id")) || (hash && !hash.includes("="));
  const parameters = isBare
    ? bare
    : new URLSearchParams(hash || (data.queue.length ? "view=queue" : ""));
  const id = parameters.get("id");
  say(id !== null && !isKnown(id) ? `No sentence on this page has the id “${id}”.` : "");
  setFilters(parameters);
  return parameters;
}
