// The filters, and the address that carries them.
const FIELDS = ["view", "text", "label", "status", "least", "most", "holes", "differs"];
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
let pattern = null;

const valueOf = (id) => (byId(id).type === "checkbox" ? (byId(id).checked ? "1" : "") : byId(id).value.trim());

// Whole words; but in a script with no spaces, characters, however they were tokenised.
function patternOf(text) {
  const escaped = (part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (UNSPACED.test(text)) return new RegExp([...text.replace(/\s/g, "")].map(escaped).join(" ?"), "giu");
  const letter = "[\\p{L}\\p{N}\\p{M}]";
  return new RegExp(`(?<!${letter})${text.split(/\s+/).map(escaped).join(" ")}(?!${letter})`, "giu");
}

// For each token, whether the search finds it.
function hitsIn(tokens) {
  const found = pattern ? [...tokens.join(" ").matchAll(pattern)].map((m) => [m.index, m.index + m[0].length]) : [];
  let at = 0;
  return tokens.map((token) => {
    const place = [at, at + token.length];
    at += token.length + 1;
    return found.some((hit) => meet(hit, place));
  });
}

function sureness(card, p) {
  if (isFixed(card, p) || !isEditable(p)) return 1;
  return p.span ? p.confidence : 1 - (p.likely.length ? p.likely.reduce((sum, x) => sum + x[2], 0) : 0.5);
}

// The cards that pass, each with its phrases that do. Filters on spans hold of one and the same span.
function found() {
  const [view, text, label, status, least, most, holes, differs] = FIELDS.map((id) => valueOf(id).toLowerCase());
  pattern = text ? patternOf(valueOf("text")) : null;
  const fits = (p) =>
    (!label || p.label.toLowerCase() === label || p.label.toLowerCase().split(" + ").includes(label)) &&
    (!(least || most) || (p.confidence !== null && p.confidence >= (least || 0) && p.confidence <= (most || 1))) &&
    (!holes || !p.span) && (!differs || p.correct === false);
  const has = (words) => words.search(pattern) >= 0;
  const rank = (card) =>
    !text || card.id.toLowerCase() === text ? 0 : has(card.id) ? 1 : has(card.tokens.join(" ")) || has(card.translation.join(" ")) ? 2 : 3;
  const ofSpans = label || least || most || holes || differs;
  const matches = (view === "queue" ? data.queue.map((k) => byNumber.get(k)) : data.cards)
    .map((card) => ({ card, phrases: card.phrases.filter(fits), rank: rank(card) }))
    .filter(({ card, phrases, rank }) => rank < 3 && (!status || card.status === status) && (!ofSpans || phrases.length));
  for (const m of matches) m.sure = view === "doubt" ? Math.min(1, ...m.phrases.map((p) => sureness(m.card, p))) : 0;
  return matches.sort((a, b) => a.rank - b.rank || a.sure - b.sure);
}

function address(place) {
  const pairs = [...Object.entries(place), ...FIELDS.map((id) => [id, valueOf(id)])].filter(([, value]) => value);
  return `#${new URLSearchParams(pairs.length ? pairs : [["view", ""]])}`;
}

// Sets the filters, and gives the rest. A bare id is an address too.
function readAddress() {
  const hash = location.hash.slice(1);
  const bare = new URLSearchParams(`id=${hash.replace(/[&+]/g, encodeURIComponent)}`);
  const named = data.cards.some((card) => card.id === bare.get("id")) || (hash && !hash.includes("="));
  const given = named ? bare : new URLSearchParams(hash || (data.queue.length ? "view=queue" : ""));
  if (named && !data.cards.some((card) => card.id === bare.get("id"))) given.set("text", bare.get("id"));
  for (const id of FIELDS) byId(id)[byId(id).type === "checkbox" ? "checked" : "value"] = given.get(id) || "";
  return given;
}
