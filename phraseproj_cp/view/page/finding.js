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

// Words run together, and the places at which each ends.
function joined(words) {
  const ends = [0];
  const parts = words.map(typed);
  for (const part of parts) ends.push(ends.at(-1) + part.length);
  return { text: parts.join(""), ends };
}

// Whole words, however they were tokenised; but in a script with no spaces, any characters.
function matchesIn({ text, ends }) {
  const hits = [];
  const insideWord = (at) => LETTER.test(text[at - 1] ?? "") && LETTER.test(text[at] ?? "") && !text.startsWith("n't", at);
  for (let at = text.indexOf(query.text); at >= 0; at = text.indexOf(query.text, at + 1)) {
    const end = at + query.text.length;
    const inner = [...ends.filter((x) => at < x && x < end), ...query.ends.map((x) => at + x)];
    const agree = inner.every((x) => !insideWord(x) || (ends.includes(x) && query.ends.includes(x - at)));
    if (agree || UNSPACED.test(query.text)) hits.push([at, end]);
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

// The cards that pass, each with its rows that do. Filters on spans hold of one and the same span.
function found() {
  const [view, text, label, status, least, most, holes, differs] = FIELDS.map((id) => valueOf(id).toLowerCase());
  const id = ASKS_FOR_ID.test(text) ? text.replace(ASKS_FOR_ID, "") : null;
  query = id === null && typed(text) ? joined(text.split(/\s+/)) : null;
  const fits = (card, p) =>
    [labelText(card, p.label), p.gold_label ?? ""].some((name) => name.toLowerCase().includes(label)) &&
    (!(least || most) || (p.confidence !== null && p.confidence >= (least || 0) && p.confidence <= (most || 1))) &&
    (!holes || !p.span) && (!differs || p.correct === false);
  const has = (card) => (query ? ["tokens", "translation"].some((side) => matchesIn(searched(card, side)).length) : card.id.toLowerCase().includes(id ?? ""));
  const ofSpans = label || least || most || holes || differs;
  const matches = (view === "queue" ? data.queue.map((k) => byNumber.get(k)) : data.cards)
    .filter((card) => (!status || card.status === status) && has(card))
    .map((card) => ({ card, rows: [...rowsOf(card), ...goldRows(card)].filter((p) => fits(card, p)) }))
    .filter(({ rows }) => !ofSpans || rows.length);
  for (const m of matches) m.rank = view === "doubt" ? Math.min(1, ...m.rows.map(sureness)) : +(m.card.id.toLowerCase() !== id);
  return matches.sort((a, b) => a.rank - b.rank);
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
  for (const id of FIELDS) byId(id)[byId(id).type === "checkbox" ? "checked" : "value"] = given.get(id) || "";
  return given;
}
