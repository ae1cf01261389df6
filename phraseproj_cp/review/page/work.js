// The person's work: for each changed sentence, the state of its rows and its relations.
let work = { states: {}, steps: [] }; // a step has the states that it replaced

const ownRows = (card) => card.phrases.filter((p) => p.kind !== "gold");

function initial(card) {
  return {
    rows: ownRows(card).map((p) => ({ span: p.span, label: p.new_label ?? p.label, checked: p.corrected })),
    relations: card.relations.map(({ label, arguments: ends, removed, added }) => ({ label, ends, removed, added })),
    rewritten: card.replaces === null ? null : card.text,
    rejected: card.rejected,
  };
}

const stateOf = (card) => work.states[card.number] ?? (card.initial ??= initial(card));
const NEW_ROW = { kind: "added", place: null, nodes: [], partners: [], likely: [], wanted: [], confidence: null, correct: null, note: "" };

// A row is a phrase, or a span that was added, as it now stands.
function rowsOf(card, state = stateOf(card)) {
  const own = ownRows(card);
  const rows = state.rows.map((now, index) => ({ ...(own[index] ?? NEW_ROW), projected: own[index]?.span, ...now, index }));
  for (const p of rows) p.displaced = !p.checked && rows.some((q) => q.checked && clash(card, rows, p, q));
  return rows;
}

const isRewritten = (card) => stateOf(card).rewritten !== initial(card).rewritten;

const isChecked = (card) => {
  const { rows, seen, rejected } = stateOf(card);
  if (rejected || isRewritten(card)) return true; // there is no more to do until the next run
  const own = ownRows(card);
  const open = rows.filter((_, k) => !own[k] || isEditable(own[k]));
  return open.length ? open.every((p) => p.checked) : Boolean(seen);
};

// One step to undo. Each edit is a card, and a function that changes a copy of its state.
function apply(edits) {
  const before = {};
  const faults = [];
  for (const [card, edit] of edits) {
    const state = structuredClone(stateOf(card));
    const fault = edit(state) || settle(card, state);
    if (fault) faults.push(fault);
    else if (JSON.stringify(state) !== JSON.stringify(stateOf(card))) {
      if (!(card.number in before)) before[card.number] = work.states[card.number] ?? null;
      work.states[card.number] = state;
    }
  }
  if (Object.keys(before).length) work.steps.push(before);
  keep(Object.keys(before));
  say(faults.length > 1 ? `${faults.length} sentences stay as they were. ${faults[0]}` : (faults[0] ?? ""));
}

// The command would move a span that shares words with a checked one, so that is checked too.
function settle(card, state) {
  for (let more = true; more; ) {
    const rows = rowsOf(card, state);
    const bound = (p) => rows.some((q) => q.checked && q.layer === p.layer && meet(p.span, q.span) && !meet(p.place, q.place));
    const next = rows.find((p) => !p.checked && !p.displaced && isEditable(p) && bound(p));
    if ((more = Boolean(next))) state.rows[next.index].checked = true;
  }
  return faultOf(card, rowsOf(card, state));
}

// Gives the cards that it has changed.
function undo() {
  const step = work.steps.pop() || {};
  for (const [key, state] of Object.entries(step)) work.states[key] = state ?? initial(byNumber.get(+key));
  keep(Object.keys(step));
  return Object.keys(step).map((key) => byNumber.get(+key));
}

// The edits. Each gives a fault, or nothing.
// A span given `inBulk`, by a repeated decision, may be changed by another.
const giving = (index, span, inBulk) => (state) => void Object.assign(state.rows[index], { span: span && span.slice(0, 2), checked: true, inBulk });

const rejecting = (rejected) => (state) => void Object.assign(state, { rejected });

// With no text, the translation is again the one that the page came with.
const rewriting = (card, text) => (state) => void Object.assign(state, { rewritten: text ?? initial(card).rewritten });

const accepting = (card) => (state) => {
  for (const p of rowsOf(card, state)) if (isEditable(p) && !p.displaced) Object.assign(state.rows[p.index], { checked: true, inBulk: undefined });
  state.seen = true;
};

const relabelling = (card, index, label) => (state) =>
  faultOfLabel(card, label, knownLabels) || void Object.assign(state.rows[index], { label, checked: true, inBulk: undefined });

const adding = (card, span, label, layer) => (state) =>
  faultOfLabel(card, label, knownLabels) || void state.rows.push({ span, label, layer, checked: true });

const unchecking = (card) => (state) => {
  const own = ownRows(card);
  state.rows = own.map((p) => ({ span: p.kind === "added" ? null : p.span, label: p.label, checked: false }));
  state.relations = card.relations.map((r) => ({ label: r.was ?? r.label, ends: r.arguments, removed: r.added, added: r.added }));
  delete state.seen;
};

const changingRelation = (card, k, change) => (state) =>
  ("label" in change && faultOfLabel({ ...card, questions: {}, refuses: [] }, change.label, relationLabels)) ||
  void Object.assign(state.relations[k], change);

const reversing = (k) => (state) => {
  const own = state.relations[k];
  const ends = own.ends.toReversed();
  const earlier = state.relations.find((r) => r.removed && same(r.ends, ends));
  if (earlier) Object.assign(earlier, { removed: false, label: own.label });
  else state.relations.push({ label: own.label, ends, removed: false, added: true });
  own.removed = true;
};
