// A sentence's card, and the actions on a whole sentence.
import { addingLines, startAdding } from "./adding.js";
import { button, element, isolated, say } from "./dom.js";
import { hasWork } from "./download.js";
import { accepting, rejecting, unchecking } from "./edits.js";
import { placeOf } from "./filters.js";
import { picture } from "./picture.js";
import { relationLines } from "./relations.js";
import { rewritingLines, startRewriting } from "./rewriting.js";
import { mayAdd, mayRewrite } from "./rules.js";
import { change, choose, chosen, editButton, nodeOf, reveal } from "./screen.js";
import { isChecked, rowsOf, stateOf } from "./state.js";
import { table } from "./table.js";

// Gives whether the sentence is done. If not, the row that needs a decision is chosen.
export function accept(card) {
  change([[card, accepting]]);
  if (card !== chosen.card) choose(card);
  nodeOf(card)?.focus({ preventScroll: true });
  const open = rowsOf(card).find((row) => row.displaced || row.disputed);
  if (!open) return true;
  choose(card, open);
  reveal();
  const fault = open.disputed ? "is disputed. Take a side" : "has lost its words. Give it others";
  say(`Phrase ${open.index + 1} ${fault}, or press x for none.`);
  return false;
}

export function toggleRejection(card) {
  if (card.status === "invalid") return;
  change([[card, rejecting(!stateOf(card).rejected)]]);
  choose(card);
}

function verdictOn(card, { rejected, disputed, willChange }) {
  if (rejected) return "✗ rejected ";
  if (disputed) return "≠ disputed ";
  if (willChange) return "✎ rewritten ";
  return isChecked(card) ? "✓ checked " : "";
}

function heading(card, state) {
  const link = element("a", "", isolated(card.id));
  link.href = `#${new URLSearchParams(placeOf(card))}`;
  const rejection = state.rejected ? "Take the rejection back" : "Reject sentence";
  const controls = [
    mayRewrite(card) && button(() => startRewriting(card), "Rewrite translation"),
    card.status !== "invalid" && button(() => toggleRejection(card), rejection),
    mayAdd(card) && button(() => startAdding(card), "Add a span"),
    hasWork(card) && editButton(card, unchecking, "Mark unchecked"),
    card.translation.length > 0 && button(() => accept(card), "Accept sentence"),
  ];
  const note = element("span", "note", verdictOn(card, state), card.remark);
  return element("h2", "", link, note, ...controls.filter(Boolean));
}

// Files of whole sentences that contradict each other, or what was decided on a page.
function fileLines({ files, disputed }) {
  const advice = " Accepting the sentence sets that aside.";
  const shown = disputed ? files : [];
  return shown.map(({ value }) => element("p", "dispute", isolated(value.text), ".", advice));
}

export function article(card) {
  const state = stateOf(card);
  const node = element(
    "article",
    state.rejected ? "rejected" : "",
    heading(card, state),
    picture(card, state.rows),
    ...rewritingLines(card, state),
    ...fileLines(state),
    ...addingLines(card),
    ...table(card, state.rows),
    ...relationLines(card, state),
  );
  node.dataset.number = card.number;
  node.tabIndex = 0;
  return node;
}
