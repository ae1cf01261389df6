// What the page came with. A card is one sentence of the report. Nothing here ever changes.
import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);

export const cardByNumber = new Map(data.cards.map((card) => [card.number, card]));

export const hasGold = data.cards.some((card) => card.phrases.some((row) => row.correct !== null));

export const distinct = (values) => [...new Set(values)];

export const areEqual = (first, second) => JSON.stringify(first) === JSON.stringify(second);

export const hasQuestions = (card) => Object.keys(card.questions).length > 0;

export function isGraph(card) {
  const hasNoLabels = card.refuses.includes("added") && card.refuses.includes("labels");
  return hasNoLabels || card.phrases.some((row) => row.nodes.length);
}

// What people know a label by. That of an answer is only the id of its question.
export function labelText(card, label) {
  return Object.hasOwn(card.questions, label) ? card.questions[label] : label;
}

export const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

export const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

// Each side has one direction for the whole corpus.
function directionOf(side) {
  const tokens = data.cards.slice(0, 2000).flatMap((card) => card[side]);
  const words = tokens.filter((token) => /\p{L}/u.test(token));
  const rightToLeft = words.filter((word) => RIGHT_TO_LEFT.test(word));
  return 3 * rightToLeft.length > words.length ? "rtl" : "ltr";
}

export const directions = {
  tokens: directionOf("tokens"),
  translation: directionOf("translation"),
};
