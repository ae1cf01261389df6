// The corrections: making, undoing, keeping and downloading them.
const STORE = `phraseproj-corrections 1 ${data.corpus}`;
let fixes = {}; // a span, null for none, or false where the report's own correction is taken back
let warning = "";
const undoable = [];

const keyOf = (card, p) => (p.key ??= JSON.stringify([card.number, p.place, p.layer, p.nodes.length ? p.nodes : p.label]));
const isEditable = (p) => Boolean(p.place || (p.nodes.length && p.span));

function isFixed(card, p) {
  const fix = fixes[keyOf(card, p)];
  return fix === undefined ? p.corrected : fix !== false;
}

function spanOf(card, p) {
  const fix = fixes[keyOf(card, p)];
  return fix === undefined || fix === false ? p.span : fix;
}

// Whether p cannot have this span while q has its own. Merged phrases share theirs.
function clashes(card, p, span, q) {
  const theirs = spanOf(card, q);
  const merged = same(span, theirs) && p.nodes.length && same(p.span, q.span) && same(span, p.span);
  return p !== q && p.layer === q.layer && !meet(p.place, q.place) && meet(span, theirs) && !merged;
}

const isDisplaced = (card, p) =>
  !isFixed(card, p) && card.phrases.some((q) => isFixed(card, q) && clashes(card, p, p.span, q));

function recall() {
  try {
    fixes = JSON.parse(localStorage.getItem(STORE)) || {};
  } catch {
    warning = "This browser keeps nothing: download before you leave.";
  }
}

function keep() {
  try {
    localStorage.setItem(STORE, JSON.stringify(fixes));
  } catch {
    warning = "This browser cannot keep the work: download before you leave.";
  }
}

// One step to undo. Each change is a card, a phrase and its span. An earlier fix in its way is freed.
function correct(changes) {
  const before = new Map();
  const set = (key, value) => {
    if (!before.has(key)) before.set(key, fixes[key]);
    fixes[key] = value;
  };
  for (const [card, p, span] of changes) {
    for (const q of card.phrases) if (isFixed(card, q) && clashes(card, p, span, q)) set(keyOf(card, q), false);
    set(keyOf(card, p), span && span.slice(0, 2));
  }
  if (before.size) undoable.push(before);
  keep();
}

function undo() {
  for (const [key, value] of undoable.pop() || []) fixes[key] = value;
  keep();
}

const acceptable = (card) =>
  card.phrases.filter((p) => isEditable(p) && !isDisplaced(card, p)).map((p) => [card, p, spanOf(card, p)]);

// The span with one edge moved, if that is a span.
function moved(card, span, edge, step) {
  const result = span && span.map((at, k) => at + step * (k === edge));
  return result && result[0] >= 0 && result[0] < result[1] && result[1] <= card.translation.length ? result : null;
}

const fixedIn = (card) => card.phrases.filter((p) => isFixed(card, p));

function download() {
  const lines = data.cards.filter((card) => fixedIn(card).length).map((card) => {
    const phrases = fixedIn(card).map((p) => {
      const [start, end] = p.place || [0, 0];
      return { start, end, label: p.label, nodes: p.nodes.length ? p.nodes : undefined, layer: p.layer || undefined, span: spanOf(card, p) };
    });
    return JSON.stringify({ ...data.export, id: card.id, tokens: card.tokens, translation: card.translation, phrases }) + "\n";
  });
  if (!lines.length) return;
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  Object.assign(element("a", ""), { href, download: "corrections.jsonl" }).click();
}
