// A span has a start and an end, which are edges. An edge is a token's index and an offset in it.
// The end of a token is written as the start of the next.

const GRAPHEMES = new Intl.Segmenter();
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are spaces to Python
const SPACES = /[\p{White_Space}\x1c-\x1f]/gu;

export const edge = (token, offset = 0) => ({ token, offset });

export const compare = (first, second) =>
  first.token - second.token || first.offset - second.offset;

// From the pair of token indexes that a report has.
export const ofTokens = (pair) => (pair ? { start: edge(pair[0]), end: edge(pair[1]) } : null);

export function meet(first, second) {
  if (!first || !second) return false;
  return compare(first.start, second.end) < 0 && compare(second.start, first.end) < 0;
}

export const holds = (span, token) => meet(span, ofTokens([token, token + 1]));

export function contains(outer, inner) {
  return compare(outer.start, inner.start) <= 0 && compare(inner.end, outer.end) <= 0;
}

export function same(first, second) {
  return first && second ? contains(first, second) && contains(second, first) : !first && !second;
}

const edgesInOrder = (...spans) => spans.flatMap((span) => [span.start, span.end]).sort(compare);

// The least span that holds both.
export function around(first, second) {
  const edges = edgesInOrder(first, second);
  return { start: edges[0], end: edges[3] };
}

// What two spans that meet have in common.
export function shared(first, second) {
  const edges = edgesInOrder(first, second);
  return { start: edges[1], end: edges[2] };
}

export function between(first, second) {
  const [start, end] = [first, second].sort(compare);
  return { start, end };
}

export const lastToken = (span) => (span.end.offset ? span.end.token : span.end.token - 1);

export function wordsOf(tokens, span) {
  if (!span) return "";
  const words = tokens.slice(span.start.token, lastToken(span) + 1);
  if (span.end.offset) words.push(words.pop().slice(0, span.end.offset));
  words[0] = words[0].slice(span.start.offset);
  return words.join(" ");
}

// The parts into which some spans cut a token.
export function partsOf(token, spans) {
  const inner = edgesInOrder(...spans).filter((at) => at.token === token && at.offset);
  const offsets = [0, ...new Set(inner.map((at) => at.offset))];
  return offsets.map((offset, index) => ({
    start: edge(token, offset),
    end: index + 1 < offsets.length ? edge(token, offsets[index + 1]) : edge(token + 1),
  }));
}

// No edge parts a letter from its marks, or stands beside a space.
function edgesInside(card, token) {
  const word = card.refuses.includes("cuts") ? "" : (card.translation[token] ?? "");
  return [...GRAPHEMES.segment(word)]
    .map((part) => part.index)
    .filter((offset) => offset && !/\s/.test(word.slice(offset - 1, offset + 1)))
    .map((offset) => edge(token, offset));
}

// The span with its "start" or its "end" moved by a word or a letter, if that is still a span.
export function moved(card, span, side, step, byLetter = false) {
  if (!span) return null;
  const { token } = span[side];
  const near = [edge(token - 1), edge(token), edge(token + 1)];
  if (byLetter) near.push(...edgesInside(card, token - 1), ...edgesInside(card, token));
  const ahead = near.filter((other) => step * compare(other, span[side]) > 0).sort(compare);
  const result = { ...span, [side]: step > 0 ? ahead[0] : ahead.at(-1) };
  const isInside = result.start.token >= 0 && lastToken(result) < card.translation.length;
  return isInside && compare(result.start, result.end) < 0 ? result : null;
}

// A decision counts letters: a text without its spaces, and with its accents apart.
export const letters = (text) => text.replace(SPACES, "").normalize("NFD");

const letterCount = (text) => [...letters(text)].length;

export function inLetters(tokens, span) {
  const before = ({ token, offset }) =>
    letterCount(tokens.slice(0, token).join("") + (tokens[token] ?? "").slice(0, offset));
  return span && [before(span.start), before(span.end)];
}

export function fromLetters(tokens, [start, end]) {
  const span = {};
  let count = 0;
  for (const [token, word] of tokens.entries()) {
    let offset = 0;
    for (const char of word) {
      count += letterCount(char);
      if (count > start) span.start ??= edge(token, offset);
      offset += char.length;
      if (count >= end) {
        return { ...span, end: offset < word.length ? edge(token, offset) : edge(token + 1) };
      }
    }
  }
  return null;
}
