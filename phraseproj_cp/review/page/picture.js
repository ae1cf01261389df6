// A sentence's two lines of tokens.
import { data, directions, RIGHT_TO_LEFT } from "./data.js";
import { element } from "./dom.js";
import { shownSpan, sureness } from "./rows.js";
import { chosen, isChosen } from "./screen.js";
import { hitsIn } from "./search.js";
import { holds, meet, ofTokens, partsOf, same, wordsOf } from "./spans.js";

export const DOUBTFUL = 0.6;

// Merged phrases share a span, and so a colour.
export function coloured(node, rows, row) {
  const first = row.projected
    ? rows.findIndex((other) => same(other.projected, row.projected))
    : row.index;
  const hue = (((first ?? 0) * 107 + 170) % 280) + 40; // red is kept for faults
  node.style.setProperty("--fill", `hsl(${hue} 75% 88%)`);
  node.style.setProperty("--ink", `hsl(${hue} 65% 30%)`);
  return node;
}

export function isWrong(row) {
  const isMended = same(row.span, row.gold) && (row.gold_label ?? row.label) === row.label;
  return row.correct === false && !isMended;
}

export function signOf(row) {
  if (row.checked) return "✓";
  if (row.disputed) return "≠";
  if (isWrong(row)) return "✗";
  return sureness(row) < DOUBTFUL ? "?" : "";
}

export function cursorSpan({ from, to }) {
  return ofTokens([Math.min(from, to), Math.max(from, to) + 1]);
}

// A token's text, with the letters that no span has set apart.
function lettersOf(tokens, index, spans) {
  const parts = partsOf(index, spans);
  if (parts.length === 1) return [tokens[index]];
  return parts.map((part) => {
    const isInside = spans.some((span) => meet(span, part));
    return element("span", isInside ? "part" : "part outside", wordsOf(tokens, part));
  });
}

function tokenNode(card, rows, side, index, isHit) {
  const isBelow = side === "translation";
  const spanOf = (row) => (isBelow ? shownSpan(row) : row.place);
  const here = rows.filter((row) => holds(spanOf(row), index));
  const letters = lettersOf(card[side], index, here.map(spanOf));
  const token = element("span", "token", ...(isHit ? [element("mark", "", ...letters)] : letters));
  const starting = here.filter((row) => spanOf(row).start.token === index);
  const badgeOf = (row) =>
    data.is_sample ? row.label : row.index + 1 + (isBelow ? signOf(row) : "");
  token.dataset.index = index;
  if (starting.length) token.dataset.badge = starting.map(badgeOf).join(",");
  if (here.length) coloured(token, rows, here.at(-1)).classList.add("marked");
  const cursor = card === chosen.card && chosen.cursor && cursorSpan(chosen.cursor);
  const classes = {
    chosen: here.some((row) => isChosen(card, row)),
    hole: !isBelow && here.length && !here.some(shownSpan),
    wrong: isBelow && here.some(isWrong),
    gold: isBelow && card.phrases.some((phrase) => holds(ofTokens(phrase.gold), index)),
    wanted:
      isBelow &&
      rows.some((row) => isChosen(card, row) && !row.checked && row.wanted.includes(index)),
    cursor: isBelow && holds(cursor, index),
  };
  token.classList.add(...Object.keys(classes).filter((name) => classes[name]));
  return token;
}

// For each token, whether it is part of one number with the next, as in 7:30.
// With a space between them, a line that runs right to left would show 30 : 7.
function joinsNext(tokens, text) {
  const joins = tokens.map(() => false);
  for (const [index, sign] of tokens.entries()) {
    const [before, after] = [tokens[index - 1] ?? "", tokens[index + 1] ?? ""];
    const isOneNumber = text ? text.includes(before + sign + after) : ":/".includes(sign);
    if (isOneNumber && /^\p{Nd}[:.,/-]\p{Nd}$/u.test(before.slice(-1) + sign + after.slice(0, 1))) {
      joins.fill(true, index - 1, index + 1);
    }
  }
  return joins;
}

// Where directions mix, tokens are runs of text and not boxes, so that the browser orders them.
function tokenLine(card, rows, side) {
  const line = Object.assign(element("p", `row ${side}`), { dir: directions[side] });
  const isMixed = line.dir === "rtl" || card[side].some((word) => RIGHT_TO_LEFT.test(word));
  const joins = isMixed ? joinsNext(card[side], side === "translation" && card.text) : [];
  line.classList.toggle("mixed", isMixed);
  for (const [index, isHit] of hitsIn(card[side]).entries()) {
    line.append(tokenNode(card, rows, side, index, isHit), joins[index] ? "" : " ");
  }
  return line;
}

export function picture(card, rows) {
  const sides = data.is_sample ? ["translation"] : ["tokens", "translation"];
  return element("div", "picture", ...sides.map((side) => tokenLine(card, rows, side)));
}
