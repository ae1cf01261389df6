// The filters, and the address that carries them.
const FIELDS = ["view", "text", "label", "status", "least", "most", "holes", "differs"];
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const UNTYPED = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0670\u0640\u00ad\s]/g; // accents, vowel marks
const LETTER = /[\p{L}\p{N}\p{M}]/u;
const ASKS_FOR_ID = /^(?:#|id:)\s*(?=\S)/;
let query = null;

const valueOf = (id) => (byId(id).type === "checkbox" ? (byId(id).checked ? "1" : "") : byId(id).value.trim());

// A word as a person would type it.
const typed = (word) =>
  word.normalize("NFKD").toLowerCase().replace(UNTYPED, "").replace(/[’‘ʼ]/g, "'").replace(/@-@|[‐-–]/g, "-");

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
  const ends = [0];
  const parts = words.map(typed);
  for (const part of parts) ends.push(ends.at(-1) + part.length);
  return { words, text: parts.join(""), ends };
}

// An accent that is typed must be there. One that is not typed may be.
function hasTypedAccents(words, at) {
  const wanted = (query.accents ??= query.words.flatMap(accentsOf));
  const present = wanted.some(Boolean) ? words.flatMap(accentsOf) : [];
  return wanted.every((accents, k) => [...accents].every((accent) => present[at + k]?.includes(accent)));
}

// Whole words, however they were tokenised; but in a script with no spaces, any characters.
function matchesIn({ words, text, ends }) {
  const hits = [];
  const isSpaced = (char = "") => LETTER.test(char) && !UNSPACED.test(char);
  const insideWord = (at) => isSpaced(text[at - 1]) && isSpaced(text[at]) && !text.startsWith("n't", at);
  for (let at = text.indexOf(query.text); at >= 0; at = text.indexOf(query.text, at + 1)) {
    const end = at + query.text.length;
    const inner = [...ends.filter((x) => at < x && x < end), ...query.ends.map((x) => at + x)];
    const agree = inner.every((x) => !insideWord(x) || (ends.includes(x) && query.ends.includes(x - at)));
    if ((agree || UNSPACED.test(query.text)) && hasTypedAccents(words, at)) hits.push([at, end]);
  }
  return hits;
}

const searched = (card, side) => ((card.searched ??= {})[side] ??= joined(card[side]));

// For each token, whether the search finds it.
function hitsIn(card, side) {
  const own = query && searched(card, side);
  const hits = query ? matchesIn(own) : [];
  return card[side].map((_, i) => hits.some((hit) => meet(hit, own.ends.slice(i, i + 2))));
}

// How likely a row is to be right. For one with no span, that it should have none.
function sureness(p) {
  if (p.checked || !isEditable(p)) return 1;
  if (p.displaced) return 0;
  return p.span ? p.confidence : Math.max(1 - (p.likely.length ? p.likely.reduce((sum, x) => sum + x[2], 0) : 0.5), 0);
}

const goldRows = (card) => card.phrases.filter((p) => p.kind === "gold");
const labelText = (card, label) => (Object.hasOwn(card.questions, label) ? card.questions[label] : label);

// A label is matched whole, and so is each concept of an AMR phrase. A question is matched by any part.
function hasLabel(card, p, wanted) {
  if (Object.hasOwn(card.questions, p.label) && card.questions[p.label].toLowerCase().includes(wanted)) return true;
  const concepts = p.nodes.length ? p.label.replace(/^\*/, "").split(" + ") : [];
  return [p.label, p.gold_label ?? "", ...concepts].some((name) => name.toLowerCase() === wanted);
}

// The figure that a row shows.
const confidenceOf = (p) => (p.span ? p.confidence : isEditable(p) ? sureness(p) : null);

// The cards that pass, each with its rows that do. One row must pass all the filters on spans.
function found() {
  const [view, text, label, status, least, most, holes, unlikeGold] = FIELDS.map((id) => valueOf(id).toLowerCase());
  const id = ASKS_FOR_ID.test(text) ? text.replace(ASKS_FOR_ID, "") : null;
  query = id === null && typed(text) ? joined(text.split(/\s+/)) : null;
  const fits = (card, p) =>
    (!label || hasLabel(card, p, label)) &&
    (!(least || most) || (confidenceOf(p) !== null && confidenceOf(p) >= (least || 0) && confidenceOf(p) <= (most || 1))) &&
    (!holes || !p.span) && (!unlikeGold || p.correct === false);
  const has = (card) => (query ? ["tokens", "translation"].some((side) => matchesIn(searched(card, side)).length) : card.id.toLowerCase().includes(id ?? ""));
  const ofSpans = label || least || most || holes || unlikeGold;
  const matches = (view === "queue" && !text ? data.queue.map((k) => byNumber.get(k)) : data.cards)
    .filter((card) => (!status || card.status === status) && has(card))
    .map((card) => ({ card, rows: [...rowsOf(card), ...goldRows(card)].filter((p) => fits(card, p)) }))
    .filter(({ rows }) => !ofSpans || rows.length);
  for (const m of matches) m.rank = view === "doubt" ? Math.min(1, ...m.rows.map(sureness)) : +(m.card.id.toLowerCase() !== id);
  return matches.sort((a, b) => a.rank - b.rank);
}

// What names a sentence in an address. An id that several have needs the number too.
const placeOf = (card) => ({ id: card.id, ...(data.cards.some((other) => other !== card && other.id === card.id) && { number: card.number }) });

function cardNamed(given) {
  const named = data.cards.filter((card) => card.id === given.get("id"));
  return named.find((card) => card.number === +given.get("number")) ?? named[0];
}

function setFilters(given) {
  for (const id of FIELDS) byId(id)[byId(id).type === "checkbox" ? "checked" : "value"] = given.get(id) || "";
}

function address(place) {
  const pairs = [...Object.entries(place), ...FIELDS.map((id) => [id, valueOf(id)])].filter(([, value]) => value);
  return `#${new URLSearchParams(pairs.length ? pairs : [["view", ""]])}`;
}

// Sets the filters, and gives the rest. A bare id is an address too.
function readAddress() {
  const hash = location.hash.slice(1);
  const bare = new URLSearchParams(`id=${hash.replace(/[&+]/g, encodeURIComponent)}`);
  const isKnown = (id) => data.cards.some((card) => card.id === id);
  const named = isKnown(bare.get("id")) || (hash && !hash.includes("="));
  const given = named ? bare : new URLSearchParams(hash || (data.queue.length ? "view=queue" : ""));
  say(given.has("id") && !isKnown(given.get("id")) ? `No sentence on this page has the id “${given.get("id")}”.` : "");
  setFilters(given);
  return given;
}
