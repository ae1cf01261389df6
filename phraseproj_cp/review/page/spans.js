// A span is two edges. An edge is the number of a token, plus a fraction if it falls inside that.
const UNIT = 2 ** -20; // the fraction for one UTF-16 unit
const GRAPHEMES = new Intl.Segmenter();

const meet = (a, b) => Boolean(a && b) && a[0] < b[1] && b[0] < a[1];
const holds = (span, i) => meet(span, [i, i + 1]);
const same = (a, b) => a?.[0] === b?.[0] && a?.[1] === b?.[1];
const contains = (a, b) => a[0] <= b[0] && b[1] <= a[1];

// The part of token i that lies between two edges.
const partOf = (token, i, [start, end]) => token.slice(Math.max(start - i, 0) / UNIT, end < i + 1 ? (end - i) / UNIT : undefined);

function wordsOf(tokens, span) {
  const first = Math.floor(span?.[0]);
  return span ? tokens.slice(first, Math.ceil(span[1])).map((token, k) => partOf(token, first + k, span)).join(" ") : "";
}

// No edge parts a letter from its marks, or stands beside a space.
function innerEdges(card, i) {
  const token = card.refuses.includes("cuts") ? "" : (card.translation[i] ?? "");
  const starts = [...GRAPHEMES.segment(token)].map((part) => part.index);
  return starts.filter((at) => at && !/\s/.test(token.slice(at - 1, at + 1))).map((at) => i + at * UNIT);
}

// The span with one edge moved by a word or a letter, if that is a span.
function moved(card, span, edge, step, byLetter = false) {
  if (!span) return null;
  const [at, i] = [span[edge], Math.floor(span[edge])];
  const near = [i - 1, i, i + 1, ...(byLetter ? [...innerEdges(card, i - 1), ...innerEdges(card, i)] : [])];
  const to = step > 0 ? Math.min(...near.filter((x) => x > at)) : Math.max(...near.filter((x) => x < at));
  const result = span.slice(0, 2).with(edge, to);
  return result[0] >= 0 && result[0] < result[1] && result[1] <= card.translation.length ? result : null;
}
