// Finding words as a person would type them, however they were tokenised.
import { UNSPACED } from "./data.js";

// Accents, vowel marks, soft hyphens and spaces.
const UNTYPED = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670\u0640\u00ad\s]/g;
const LETTER = /[\p{L}\p{N}\p{M}]/u;

const searched = new WeakMap(); // each list of tokens, as `joined` gives it
let query = null;

function typed(word) {
  const plain = word.normalize("NFKD").toLowerCase().replace(UNTYPED, "");
  return plain.replace(/[’‘ʼ]/g, "'").replace(/@-@|[‐-–]/g, "-");
}

// For each unit of `typed(word)`, the accents that it had.
function accentsOf(word) {
  const accents = [];
  for (const char of word.normalize("NFKD").replaceAll("@-@", "-")) {
    const size = typed(char).length;
    if (size) accents.push(...Array(size).fill(""));
    else if (accents.length && /\p{M}/u.test(char)) accents[accents.length - 1] += char;
  }
  return accents;
}

// Words run together, and the places at which each ends.
function joined(words) {
  const parts = words.map(typed);
  const ends = [0];
  for (const part of parts) ends.push(ends.at(-1) + part.length);
  return { words, text: parts.join(""), ends };
}

// Gives whether there is anything to search for.
export function searchFor(text) {
  const words = text.split(/\s+/);
  query = typed(text) ? { ...joined(words), accents: words.flatMap(accentsOf) } : null;
  return query !== null;
}

// An accent that is typed must be there. One that is not typed may be.
function hasTypedAccents(words, start) {
  const present = query.accents.some(Boolean) ? words.flatMap(accentsOf) : [];
  return query.accents.every((accents, offset) =>
    [...accents].every((accent) => present[start + offset]?.includes(accent)),
  );
}

// Whole words; but in a script with no spaces, any characters.
function matchesIn(tokens) {
  if (!searched.has(tokens)) searched.set(tokens, joined(tokens));
  const { text, ends } = searched.get(tokens);
  const isSpaced = (char = "") => LETTER.test(char) && !UNSPACED.test(char);
  const isInsideWord = (at) =>
    isSpaced(text[at - 1]) && isSpaced(text[at]) && !text.startsWith("n't", at);
  const matches = [];
  for (
    let start = text.indexOf(query.text);
    start >= 0;
    start = text.indexOf(query.text, start + 1)
  ) {
    const end = start + query.text.length;
    const typedEnds = query.ends.map((at) => start + at);
    const allEnds = [...ends.filter((at) => start < at && at < end), ...typedEnds];
    const agree = allEnds.every(
      (at) => !isInsideWord(at) || (ends.includes(at) && typedEnds.includes(at)),
    );
    if ((agree || UNSPACED.test(query.text)) && hasTypedAccents(tokens, start))
      matches.push({ start, end });
  }
  return matches;
}

export const isFoundIn = (tokens) => matchesIn(tokens).length > 0;

// For each token, whether the search finds it.
export function hitsIn(tokens) {
  const matches = query ? matchesIn(tokens) : [];
  const ends = searched.get(tokens)?.ends;
  return tokens.map((_, index) =>
    matches.some(({ start, end }) => start < ends[index + 1] && ends[index] < end),
  );
}
