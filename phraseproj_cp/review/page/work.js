// Making decisions, and undoing them.
//
// An edit is a function of a card and its state. It gives a list of changes, or else a fault in
// words. A change has the name of a thing, its new value, and for a span also that `span`.
import { areEqual, cardByNumber } from "./data.js";
import { inherited, newDecision, standing } from "./decisions.js";
import { say } from "./dom.js";
import { lineOf } from "./download.js";
import { checking, completing } from "./edits.js";
import { keep, kept, maker, noteOf, setNote } from "./notes.js";
import { clash, faultOfRows, isEditable } from "./rules.js";
import { meet } from "./spans.js";
import { stateOf, stateUnder } from "./state.js";

function inheritedValues(card, about) {
  return (standing(inherited(card)).get(about) ?? []).map((decision) => decision.value);
}

// The decisions `made` on a card, with one more.
function withDecision(card, made, { about, value, neighbours = [], isBulk }) {
  const { [about]: replaced, ...others } = made;
  const downloaded = noteOf(card).downloaded[about];
  const isAsItCame = areEqual(inheritedValues(card, about), value ? [value] : []);
  if (isAsItCame && !downloaded && !neighbours.length) return others;
  const rivals = inherited(card).filter((decision) => decision.about === about);
  if (downloaded) rivals.push(downloaded);
  const decision = newDecision(maker(), about, value, rivals, neighbours);
  const seen = [...new Set([...decision.seen, ...(replaced?.seen ?? [])])];
  return { ...others, [about]: { ...decision, seen, isBulk } };
}

// A new span has seen the others on its words. One that is disputed and in its way is taken back.
function withChanges(card, earlier, changes) {
  let made = earlier;
  for (const change of changes) {
    const { rows } = stateUnder(card, made);
    const row = { ...change.row, span: change.span, checked: true };
    const others = change.span ? rows.filter(({ name }) => name !== change.about) : [];
    const neighbours = [];
    for (const other of others) {
      const there = other.opinions.filter(({ span }) => meet(span, change.span));
      const isInTheWay = ({ span, label }) => clash(card, rows, row, { ...other, span, label });
      if (other.disputed && there.some(isInTheWay)) {
        made = withDecision(card, made, { about: other.name, value: null });
      }
      neighbours.push(...there.map(({ decision }) => decision));
    }
    made = withDecision(card, made, { ...change, neighbours });
  }
  return made;
}

// The command would move a span that shares words with a checked one, so that is checked too.
function boundRow(rows) {
  const binds = (other, row) =>
    other.checked &&
    other.layer === row.layer &&
    meet(row.span, other.span) &&
    !meet(row.place, other.place);
  const isOpen = (row) => !row.checked && !row.displaced && !row.disputed && isEditable(row);
  return rows.find((row) => isOpen(row) && rows.some((other) => binds(other, row)));
}

// The decisions after an edit, or else its fault.
function tried(card, edit) {
  const changes = edit(card, stateOf(card));
  if (typeof changes === "string") return changes;
  const ofSpans = changes.filter((change) => change.row);
  let made = withChanges(card, noteOf(card).made, changes);
  let state = stateUnder(card, made);
  const fault = faultOfRows(card, state.undisputed, new Set(ofSpans.map(({ about }) => about)));
  if (fault || !ofSpans.length) return fault || made;
  for (let row = boundRow(state.rows); row; row = boundRow(state.rows)) {
    made = withChanges(card, made, [checking(card, row, row.span)]);
    state = stateUnder(card, made);
  }
  const isLastPhrase = state.areRowsDone && ofSpans.some(({ row, isBulk }) => row.place && !isBulk);
  const completes = isLastPhrase && !state.completion && !state.willChange;
  return completes ? withChanges(card, made, [completing(card)]) : made;
}

// Do some edits, each after its card, as one step. If it `continues`, that is the last step.
export function apply(edits, continues = false) {
  const [before, faults] = [{}, []];
  for (const [card, edit] of edits) {
    const [note, made] = [noteOf(card), tried(card, edit)];
    if (typeof made === "string") faults.push(made);
    else if (!areEqual(made, note.made)) {
      before[card.number] ??= note.made;
      setNote(card, { ...note, made });
    }
  }
  const cards = Object.keys(before).map((number) => cardByNumber.get(Number(number)));
  if (cards.length && !continues) kept.steps.push(before);
  keep(cards, lineOf);
  const count = faults.length > 1 ? `${faults.length} sentences stay as they were. ` : "";
  say(count + (faults[0] ?? ""));
  return cards.length > 0;
}

// What has been downloaded cannot be called back, so a new decision takes its place.
function restored(card, earlier) {
  const { made: now, downloaded } = noteOf(card);
  let made = now;
  for (const about of new Set([...Object.keys(earlier), ...Object.keys(now)])) {
    if (earlier[about]?.id === now[about]?.id) continue;
    if (downloaded[about] && downloaded[about].id !== earlier[about]?.id) {
      const value = earlier[about]
        ? earlier[about].value
        : (inheritedValues(card, about)[0] ?? null);
      made = withDecision(card, made, { about, value });
    } else {
      const { [about]: _, ...others } = made;
      made = earlier[about] ? { ...others, [about]: earlier[about] } : others;
    }
  }
  return made;
}

// Gives the cards that it has changed.
export function undo() {
  const step = kept.steps.pop() ?? {};
  const cards = Object.keys(step).map((number) => cardByNumber.get(Number(number)));
  for (const card of cards)
    setNote(card, { ...noteOf(card), made: restored(card, step[card.number]) });
  keep(cards, lineOf);
  return cards;
}
