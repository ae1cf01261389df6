// The browser keeps each sentence's work apart, so that a page of a later report finds it again.
const SENTENCE = "phraseproj-sentence 3 ";
const STEPS = `phraseproj-steps 3 ${data.key}`;
const WHOLE_PAGE = `phraseproj-work 2 ${data.key}`; // as pages of version 0.3.0 kept it
const MOST_STEPS = 300;
let warning = "";
let orphans = []; // work at this address that was never downloaded, on sentences that have changed

// By the sentence's number. A note has the sentence's `state`, and:
//   reference    the state at the last download, or else the one that the page came with
//   names        what each row of that is, since rows may come and go between reports
//   corrections  those that the report had
//   draft, serial  by which a later download replaces an earlier one
const notes = new Map();

const equal = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const plain = (row) => row && [row.span, row.label, row.checked];
const comparable = (state) => [state.rows.map(plain), state.relations, state.rewritten, state.rejected];
const differs = (a, b) => !equal(comparable(a), comparable(b));
const isUnsaved = (card) => notes.has(card.number) && differs(stateOf(card), notes.get(card.number).reference);

// Two hashes of 32 bits, after Fowler, Noll and Vo.
function hashOf(text) {
  return [0x01000193, 0x5bd1e995].map((factor) => {
    let hash = 0x811c9dc5;
    for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), factor) ^ (hash >>> 15);
    return (hash >>> 0).toString(36);
  }).join("-");
}

// A sentence is unchanged if its id, its words and its phrases are. Twins are told apart by their order.
const twinCounts = new Map();
const keys = new Map(data.cards.map((card) => {
  const phrases = card.phrases.filter((p) => p.place).map((p) => [p.place, p.label, p.layer]);
  const hash = hashOf(JSON.stringify([card.id, card.tokens, card.translation.join(""), phrases]));
  twinCounts.set(hash, (twinCounts.get(hash) ?? 0) + 1);
  return [card.number, `${SENTENCE}${hash} ${twinCounts.get(hash)}`];
}));

function rowNames(card, state) {
  const own = ownRows(card);
  return state.rows.map((row, k) => (own[k]?.place ? `phrase ${k}` : own[k]?.kind === "node" ? `node ${own[k].nodes}` : `added ${row.span} ${row.label}`));
}

function noteOf(card) {
  if (!notes.has(card.number)) {
    const draft = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
    const reference = initial(card);
    notes.set(card.number, { reference, names: rowNames(card, reference), corrections: card.corrections, draft, serial: 0 });
  }
  return notes.get(card.number);
}

// A span of other tokens of the same text. A correction cuts a token where a span ends inside it.
function inTokensOf(card, tokens, span) {
  if (!span || equal(tokens, card.translation)) return span;
  return span.map((edge) => {
    let units = tokens.slice(0, Math.floor(edge)).join("").length + (edge % 1) / UNIT;
    let i = 0;
    while (i < card.translation.length && units >= card.translation[i].length) units -= card.translation[i++].length;
    return i + units * UNIT;
  });
}

// The state that the page came with, and on it what a note has changed since `reference`.
function rebased(card, { state, tokens }, reference, oldNames) {
  const now = initial(card);
  const names = rowNames(card, now);
  const places = state.rows.map((old, k) => {
    const place = names.indexOf(oldNames[k]);
    if (equal(plain(old), plain(reference.rows[k]))) return place;
    const row = { ...old, span: inTokensOf(card, tokens, old.span) };
    if (place >= 0) now.rows[place] = row.checked || ownRows(card)[place].kind === "added" ? row : { ...row, span: now.rows[place].span };
    else if (row.span && !oldNames[k]?.startsWith("node")) return now.rows.push({ layer: firstLayer, ...row }) - 1;
    return place;
  });
  state.relations.forEach((old, k) => {
    if (equal(old, reference.relations[k])) return;
    const relation = { ...old, ends: old.ends.map((end) => (end < 0 ? end : places[end])) };
    const place = old.added ? now.relations.findIndex((r) => r.added && same(r.ends, relation.ends)) : k;
    if (place >= 0 && place < now.relations.length) now.relations[place] = relation;
    else if (old.added && !relation.ends.includes(-1)) now.relations.push(relation);
  });
  for (const fact of ["rewritten", "rejected", "seen"]) if (state[fact] !== reference[fact]) now[fact] = state[fact];
  return now;
}

function takeUp(card, note) {
  if (note.page === data.key) {
    work.states[card.number] = note.state;
    notes.set(card.number, note);
  } else if (equal(note.corrections, card.corrections)) { // so none of its downloads has been used
    const saved = rebased(card, { ...note, state: note.reference }, note.start, note.startNames);
    work.states[card.number] = rebased(card, note, note.start, note.startNames);
    notes.set(card.number, { ...note, reference: saved, names: rowNames(card, saved) });
  } else if (differs(note.state, note.reference)) {
    work.states[card.number] = rebased(card, note, note.reference, note.names);
    noteOf(card);
  }
}

function recall() {
  work = { states: {}, steps: [] };
  notes.clear();
  try {
    const numbers = new Map([...keys].map(([number, key]) => [key, number]));
    const stored = Object.keys(localStorage).filter((key) => key.startsWith(SENTENCE)).map((key) => [key, JSON.parse(localStorage.getItem(key))]);
    for (const [key, note] of stored) if (numbers.has(key)) takeUp(byNumber.get(numbers.get(key)), note);
    orphans = stored.filter(([key, note]) => !numbers.has(key) && note.line && note.address === location.pathname);
    work.steps = JSON.parse(localStorage.getItem(STEPS)) ?? [];
    recallWholePage();
  } catch {
    warning = "This browser keeps nothing: download before you leave.";
  }
}

function recallWholePage() {
  const states = Object.entries(JSON.parse(localStorage.getItem(WHOLE_PAGE))?.states ?? {});
  for (const [number, state] of states) work.states[number] ??= { ...initial(byNumber.get(+number)), ...state };
  if (states.length && keep(states.map(([number]) => number))) localStorage.removeItem(WHOLE_PAGE);
}

// Work that is not downloaded is kept with its line, which can be had even if the sentence changes.
function stored(card) {
  const start = initial(card);
  return JSON.stringify({
    ...noteOf(card), state: stateOf(card), start, startNames: rowNames(card, start), tokens: card.translation,
    page: data.key, address: location.pathname, line: isUnsaved(card) ? lineOf(card) : undefined,
  });
}

// Where there is no room, the oldest steps to undo go first, and then other pages' downloaded work.
function keep(numbers) {
  const cards = numbers.map((number) => byNumber.get(+number));
  cards.forEach(noteOf);
  for (const most of [MOST_STEPS, 10, 0]) {
    try {
      if (!most) forgetDownloaded();
      localStorage.setItem(STEPS, JSON.stringify(most ? work.steps.slice(-most) : []));
      for (const card of cards) localStorage.setItem(keys.get(card.number), stored(card));
      return true;
    } catch {
      warning = most ? warning : "This browser cannot keep the work: download before you leave.";
    }
  }
  return false;
}

function forgetDownloaded() {
  const own = new Set(keys.values());
  for (const key of Object.keys(localStorage).filter((key) => key !== STEPS && !own.has(key))) {
    const isDownloaded = key.startsWith(SENTENCE) && !JSON.parse(localStorage.getItem(key)).line;
    if (isDownloaded || key.startsWith("phraseproj-steps")) localStorage.removeItem(key);
  }
}

function markDownloaded(cards) {
  const changed = cards.filter(isUnsaved);
  for (const card of changed) {
    const note = noteOf(card);
    Object.assign(note, { reference: stateOf(card), names: rowNames(card, stateOf(card)), serial: note.serial + 1 });
  }
  keep(changed.map((card) => card.number));
}

function forgetOrphans() {
  for (const [key] of orphans) localStorage.removeItem(key);
  orphans = [];
}
