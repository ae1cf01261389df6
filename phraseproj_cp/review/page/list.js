// The list of cards: its pages, and moving through them.
import { drawBar } from "./bar.js";
import { article } from "./card.js";
import { data } from "./data.js";
import { button, byId, element, formatted, say } from "./dom.js";
import {
  address,
  cardNamed,
  fieldValue,
  matches,
  placeOf,
  readAddress,
  setFilters,
} from "./filters.js";
import { drawLinks } from "./links.js";
import { repeatedCard, repeatedDecisions } from "./repeated.js";
import { isShown, sureness } from "./rows.js";
import { choose, chosen, nodeOf, reveal } from "./screen.js";
import { rowsOf } from "./state.js";

const PAGE_SIZE = 20;
const FIELDS = "input, select, textarea";

let listed = []; // matches, or else groups of repeated decisions
let page = 0;

const showsRepeated = () => fieldValue("view") === "decisions";
const pageCount = () => Math.max(1, Math.ceil(listed.length / PAGE_SIZE));
const isPage = (number) => number >= 0 && number < pageCount();

function countText() {
  if (!listed.length) return "Nothing matches";
  const [first, last] = [page * PAGE_SIZE + 1, Math.min((page + 1) * PAGE_SIZE, listed.length)];
  const range = `${formatted(first)}–${formatted(last)} of ${formatted(listed.length)}`;
  const sample = ` (from a random ${formatted(data.cards.length)} of ${formatted(data.total)})`;
  return data.total > data.cards.length ? range + sample : range;
}

function pager() {
  const leadingTo = (wanted, name) =>
    Object.assign(
      button(() => turnTo(wanted), name),
      { disabled: wanted === page || !isPage(wanted) },
    );
  const field = element("input", "");
  Object.assign(field, { type: "number", min: 1, max: pageCount(), value: page + 1 });
  field.onchange = () => setTimeout(turnTo, 0, Math.round(field.value) - 1);
  return [
    leadingTo(0, "First"),
    leadingTo(page - 1, "Previous"),
    element("label", "", "page ", field, ` of ${formatted(pageCount())}`),
    leadingTo(page + 1, "Next"),
    leadingTo(pageCount() - 1, "Last"),
    element("span", "count note", countText()),
  ];
}

export function drawAllLinks() {
  for (const node of document.querySelectorAll("article[data-number]")) drawLinks(node);
}

// The focus goes to the chosen card; or if it `keepsField`, back into the field that has it.
export function draw(keepsField = false) {
  const fields = () => [...document.querySelectorAll(FIELDS)];
  const focused = keepsField ? fields().indexOf(document.activeElement) : -1;
  const shown = listed.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  byId("cards").replaceChildren(
    ...shown.map((item) => (showsRepeated() ? repeatedCard(item) : article(item.card))),
  );
  drawAllLinks();
  for (const nav of document.querySelectorAll("nav")) nav.replaceChildren(...pager());
  byId("like-note").hidden = !fieldValue("like");
  drawBar();
  (fields()[focused] ?? nodeOf(chosen.card))?.focus({ preventScroll: focused < 0 });
}

export function drawChoice(earlierCard) {
  for (const card of new Set([earlierCard, chosen.card])) {
    nodeOf(card)?.replaceWith(article(card));
    if (nodeOf(card)) drawLinks(nodeOf(card));
  }
  nodeOf(chosen.card)?.focus({ preventScroll: true });
  history.replaceState(null, "", address(placeOf(chosen.card)));
}

// List what passes the filters, at the page that has the card, or else at the wanted one.
export function list(card, wantedPage) {
  listed = showsRepeated() ? repeatedDecisions(matches()) : matches();
  const place = card ? listed.findIndex((item) => item.card === card) : -1;
  page =
    place < 0 ? Math.min(Math.max(wantedPage, 0), pageCount() - 1) : Math.floor(place / PAGE_SIZE);
  Object.assign(chosen, { card: null, name: null, cursor: null });
  draw();
  if (place < 0) return;
  choose(card);
  nodeOf(card).scrollIntoView();
}

export function followAddress() {
  const parameters = readAddress();
  const card = cardNamed(parameters);
  const isHidden = card && (showsRepeated() || !matches().some((match) => match.card === card));
  if (isHidden) setFilters(new URLSearchParams());
  list(card, (Number.parseInt(parameters.get("page"), 10) || 1) - 1);
}

function turnTo(wanted) {
  if (!isPage(wanted)) return;
  page = wanted;
  Object.assign(chosen, { card: null, name: null, cursor: null });
  history.pushState(null, "", address({ page: page + 1 }));
  draw();
  scrollTo(0, 0);
}

export const turn = (step) => turnTo(page + step);

// To the next sentence, and its least sure row.
export function stepSentence(step) {
  const here = listed.findIndex((item) => item.card === chosen.card);
  const place = here < 0 ? page * PAGE_SIZE : here + step;
  const { card, rows: passing } = listed[place] ?? {};
  if (!card) {
    if (step > 0 && here >= 0) say("That was the last sentence of this list.");
    return;
  }
  if (Math.floor(place / PAGE_SIZE) !== page) turnTo(Math.floor(place / PAGE_SIZE));
  const rows = rowsOf(card).filter(
    (row) => isShown(row) && passing.some(({ name }) => name === row.name),
  );
  choose(card, data.is_sample ? null : rows.toSorted((a, b) => sureness(a) - sureness(b))[0]);
  nodeOf(card).scrollIntoView();
  reveal();
}

export function stepRow(step) {
  const rows = rowsOf(chosen.card).filter(isShown);
  const here = rows.findIndex((row) => row.name === chosen.name);
  choose(chosen.card, rows.at((Math.max(here, step > 0 ? -1 : 0) + step) % rows.length));
  reveal();
}
