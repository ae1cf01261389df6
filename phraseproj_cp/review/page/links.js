// What is drawn over a picture once the browser has laid it out, and which way its words run.
import { directions } from "./data.js";
import { coloured } from "./picture.js";
import { cardAt, isChosen, nodeOf } from "./screen.js";
import { holds } from "./spans.js";
import { rowsOf } from "./state.js";

const SVG = "http://www.w3.org/2000/svg";
const LINE_HEIGHT = 15; // pixels, by which tokens on two lines differ at least

// A token whose letters run both ways may lie in several boxes.
function boxOf(token) {
  const boxes = [...token.getClientRects()];
  return boxes.reduce((widest, box) => (box.width > widest.width ? box : widest));
}

const boxesIn = (line) => (line ? [...line.querySelectorAll(".token")].map(boxOf) : []);

function shape(tag, attributes) {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// As part of a token, a badge would tear its box apart where directions mix.
function badge(token, frame) {
  const box = boxOf(token);
  const text = shape("text", { x: box.x + box.width / 2 - frame.x, y: box.top - frame.y - 3 });
  text.style.setProperty("--ink", token.style.getPropertyValue("--ink"));
  text.append(token.dataset.badge);
  return text;
}

// The report's links by their fates, and one to each word that a phrase has lost to others.
function linksOf(card, rows) {
  const dropped = new Set(card.links.dropped?.map(String));
  const wanted = rows.flatMap((row) => row.wanted.map((token) => [row.place.start.token, token]));
  return { ...card.links, wanted: wanted.filter((link) => !dropped.has(String(link))) };
}

export function drawLinks(article) {
  const [card, picture] = [cardAt(article), article.querySelector(".picture")];
  const rows = rowsOf(card);
  picture.querySelector("svg")?.remove();
  const lines = [".tokens", ".translation"].map((selector) => picture.querySelector(selector));
  const wraps = (boxes) => boxes.some((box) => box.bottom - boxes[0].bottom > LINE_HEIGHT);
  picture.classList.toggle("wrapped", lines.map(boxesIn).some(wraps));
  const [above, below] = lines.map(boxesIn);
  const frame = picture.getBoundingClientRect();
  const svg = shape("svg", { "aria-hidden": "true" });
  for (const [fate, links] of Object.entries(linksOf(card, rows))) {
    for (const [from, to] of links) {
      const owners = rows.filter((row) => holds(row.place, from));
      const line = shape("line", {
        x1: above[from].x + above[from].width / 2 - frame.x,
        y1: above[from].bottom - frame.y,
        x2: below[to].x + below[to].width / 2 - frame.x,
        y2: below[to].top - frame.y,
        class: owners.some((row) => isChosen(card, row)) ? `${fate} chosen` : fate,
        "data-from": from,
        "data-to": to,
      });
      svg.append(owners.length ? coloured(line, rows, owners[0]) : line);
    }
  }
  const badged = picture.querySelectorAll(".mixed .token[data-badge]");
  svg.append(...[...badged].map((token) => badge(token, frame)));
  picture.append(svg);
}

// The step through the translation that leads to the right from a token: 1 or -1.
// Inside a name in Latin letters that is 1, even in Arabic.
export function stepToTheRight(card, index) {
  const boxes = boxesIn(nodeOf(card).querySelector(".translation"));
  const usual = directions.translation === "rtl" ? -1 : 1;
  const runsBack = (first, second) =>
    first &&
    second &&
    Math.abs(first.bottom - second.bottom) < LINE_HEIGHT &&
    usual * (second.x - first.x) < 0;
  const isReversed =
    runsBack(boxes[index - 1], boxes[index]) || runsBack(boxes[index], boxes[index + 1]);
  return isReversed ? -usual : usual;
}
