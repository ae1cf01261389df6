// Repeated decisions: the phrases with the same words and label that got the same words.
// A member of such a group is a card, a row, and a span for that row.
import { button, element, formatted, isolated, wordsOrNone } from "./dom.js";
import { giving, isBulk } from "./edits.js";
import { likenessOf } from "./filters.js";
import { sureness } from "./rows.js";
import { change } from "./screen.js";
import { moved, same, wordsOf } from "./spans.js";
import { rowsOf } from "./state.js";

const MOST_CHOICES = 6;

// The largest group comes first.
function grouped(items, keyOf) {
  return [...Map.groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length);
}

const wordingOf = ({ card, span }) => wordsOf(card.translation, span).toLowerCase();

function giveAll(members) {
  change(members.map(({ card, row, span }) => [card, giving(row.name, span, { inBulk: true })]));
}

export function repeatedDecisions(matches) {
  const members = matches.flatMap(({ card, rows }) =>
    rows.filter((row) => likenessOf(card, row)).map((row) => ({ card, row, span: row.projected })),
  );
  return grouped(members, ({ card, row }) => likenessOf(card, row)).filter(
    (group) => group.length > 1,
  );
}

// The spans that a member could get in place of the one that it has.
function alternativesTo({ card, row }) {
  const near = ["start", "end"].flatMap((side) =>
    [-1, 1].map((step) => moved(card, row.projected, side, step)),
  );
  const spans = [row.projected, ...row.likely.map(({ span }) => span), ...near];
  const members = spans
    .filter((span) => span && !same(span, row.span))
    .map((span) => ({ card, row, span }));
  return grouped(members, wordingOf).map(([first]) => first);
}

// A choice is a wording, and changes only the sentences that have those words there.
function choices(members) {
  const wordings = grouped(members.flatMap(alternativesTo), wordingOf).slice(0, MOST_CHOICES);
  return wordings.map((group) =>
    button(() => giveAll(group), isolated(wordingOf(group[0])), ` (${group.length})`),
  );
}

export function repeatedCard(group) {
  const [{ card, row }] = group;
  const now = group.map((member) => {
    const current = rowsOf(member.card).find(({ name }) => name === member.row.name);
    return { card: member.card, row: current, span: current.span };
  });
  const confidence = now.reduce((sum, member) => sum + sureness(member.row), 0) / now.length;
  const done = grouped(
    now.filter((member) => member.row.checked),
    wordingOf,
  );
  const facts = element(
    "span",
    "note",
    isolated(row.label),
    `, ${formatted(group.length)} times, confidence ${confidence.toFixed(2)}`,
    ...done.flatMap((members) => [
      `; ✓ ${members.length} checked as `,
      wordsOrNone(wordingOf(members[0])),
    ]),
  );
  const link = element("a", "note", "see them");
  link.href = `#${new URLSearchParams({ like: likenessOf(card, row) })}`;
  const words = isolated(wordsOf(card.tokens, row.place) || row.label);
  const title = element(
    "span",
    "",
    words,
    " → ",
    wordsOrNone(wordsOf(card.translation, row.projected)),
  );
  // What a person did to one sentence stays, and so does a dispute.
  const free = now.filter(
    (member) => (!member.row.checked || isBulk(member.row)) && !member.row.disputed,
  );
  const open = free.filter((member) => !member.row.checked && !member.row.displaced);
  const controls = element(
    "div",
    "choices",
    button(() => giveAll(open), "Accept"),
    ...choices(free),
    button(() => giveAll(free.map((member) => ({ ...member, span: null }))), "No span"),
  );
  return element("article", "decision", element("h2", "", title, facts, link), controls);
}
