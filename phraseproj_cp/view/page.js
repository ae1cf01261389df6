"use strict";
const PAGE_SIZE = 20;
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
let matches = data.cards;
let page = 0;

// Users' text reaches the page only here, as text nodes.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}
const isolated = (text) => element("bdi", "", text);

function coloured(node, phrase) {
  const hue = (phrase * 137.5 + 210) % 360;
  node.style.setProperty("--fill", `hsl(${hue} 75% 88%)`);
  node.style.setProperty("--ink", `hsl(${hue} 65% 32%)`);
  return node;
}

// Merged phrases take the colour of the first of them.
function colourOf(card, k) {
  const span = card.phrases[k].span;
  return span ? card.phrases.findIndex((p) => p.span && p.span[0] === span[0]) : k;
}

function ownersOf(card, tokens, side) {
  const owners = tokens.map(() => []);
  card.phrases.forEach((phrase, k) => {
    const [start, end] = phrase[side] || [0, 0];
    for (let i = start; i < end; i++) owners[i].push(k);
  });
  return owners;
}

function tokenRow(card, tokens, side) {
  const row = element("div", "row");
  const words = tokens.filter((token) => /\p{L}/u.test(token));
  row.dir = 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length ? "rtl" : "ltr";
  ownersOf(card, tokens, side).forEach((own, i) => {
    const numbers = element("small", "", isolated(own.map((k) => k + 1).join(",")));
    const token = element("span", "token", isolated(tokens[i]), numbers);
    token.title = `token ${i}`;
    if (own.length) {
      coloured(token, colourOf(card, own[0])).classList.add("marked");
      token.classList.toggle("hole", own.every((k) => !card.phrases[k].span));
    }
    row.append(token);
  });
  return row;
}

function phraseTable(card) {
  const words = (tokens, span) => isolated(tokens.slice(...span).join(" "));
  const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const heads = ["#", "phrase", "label or nodes", "span", "confidence", "note"];
  const table = element("table", "", line("th", data.gold ? [...heads, "gold"] : heads));
  card.phrases.forEach((p, k) => {
    const span = p.span ? words(card.translation, p.span) : element("em", "", "none");
    const cells = [k + 1, words(card.tokens, p.place), isolated(p.label), span, p.confidence?.toFixed(2) ?? "", p.note];
    if (data.gold) cells.push(p.span ? (p.correct ? "✓ as gold" : "✗ not in gold") : "");
    const row = table.appendChild(line("td", cells));
    coloured(row.firstChild, colourOf(card, k)).className = "marked";
  });
  for (const [start, end, label] of card.missed || []) {
    const span = words(card.translation, [start, end]);
    table.append(line("td", ["", "", isolated(label), span, "", "", "✗ gold span not found"]));
  }
  return table;
}

function article(card) {
  const heading = element("h2", "", isolated(card.id), element("span", "", card.status), element("span", "note", card.note));
  const rows = [tokenRow(card, card.tokens, "place"), tokenRow(card, card.translation, "span")];
  const scroller = element("div", "scroller", element("div", "picture", ...rows));
  const node = element("article", "", heading, scroller);
  if (card.phrases.length || card.missed?.length) node.append(phraseTable(card));
  node.tabIndex = -1;
  scroller.tabIndex = 0;
  return node;
}

function linkDrawing(card, picture) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("aria-hidden", "true");
  const [above, below] = [...picture.children].map((row) => row.children);
  const owners = ownersOf(card, card.tokens, "place");
  for (const [fate, links] of Object.entries(card.links)) {
    for (const [i, j] of links) {
      const [a, b] = [above[i], below[j]];
      const line = svg.appendChild(document.createElementNS(namespace, "line"));
      const ends = {
        x1: a.offsetLeft + a.offsetWidth / 2, y1: a.offsetTop + a.offsetHeight,
        x2: b.offsetLeft + b.offsetWidth / 2, y2: b.offsetTop, class: fate,
      };
      for (const [name, value] of Object.entries(ends)) line.setAttribute(name, value);
      if (owners[i].length) coloured(line, colourOf(card, owners[i][0]));
    }
  }
  return svg;
}

function draw() {
  const first = page * PAGE_SIZE;
  const shown = matches.slice(first, first + PAGE_SIZE);
  byId("cards").replaceChildren(...shown.map(article));
  // Everything is measured before anything is added, so that the page is laid out once.
  const pictures = [...document.querySelectorAll(".picture")];
  shown.map((card, k) => linkDrawing(card, pictures[k])).forEach((svg, k) => pictures[k].append(svg));
  const n = (count) => count.toLocaleString("en");
  const sample = data.total > data.cards.length ? ` (from a random ${n(data.cards.length)} of ${n(data.total)})` : "";
  const range = `${n(first + 1)}–${n(first + shown.length)} of ${n(matches.length)}`;
  byId("count").textContent = (shown.length ? range : "No sentence matches") + sample;
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + PAGE_SIZE >= matches.length;
}

function filter() {
  const [text, status, label, least, most] = ["text", "status", "label", "least", "most"].map((id) => byId(id).value.trim().toLowerCase());
  const [holes, differs] = [byId("holes").checked, byId("differs").checked];
  const fits = (p) =>
    (!label || p.label.toLowerCase() === label || p.label.toLowerCase().split(" + ").includes(label)) &&
    (!(least || most) || (p.confidence !== null && p.confidence >= (least || 0) && p.confidence <= (most || 1))) &&
    (!holes || !p.span);
  const searchable = (c) =>
    (c.searchable ??= [c.id, c.tokens.join(" "), c.translation.join(" "), c.translation.join("")].join("\n").toLowerCase());
  matches = data.cards.filter((card) =>
    (!status || card.status === status) &&
    (!text || searchable(card).includes(text)) &&
    (!(label || least || most || holes) || card.phrases.some(fits)) &&
    (!differs || card.missed?.length || card.phrases.some((p) => p.correct === false)));
  page = 0;
  draw();
}

function turn(step) {
  if (byId(step > 0 ? "next" : "previous").disabled) return false;
  page += step;
  draw();
  return true;
}

function move(step) {
  const cards = byId("cards").children;
  const here = [...cards].indexOf(document.activeElement.closest("article"));
  let target = cards[here < 0 ? 0 : here + step];
  if (!target && turn(step)) target = cards[step > 0 ? 0 : cards.length - 1];
  target?.querySelector(".scroller").focus({ preventScroll: true });
  target?.scrollIntoView();
}

const KEYS = {
  j: () => move(1), k: () => move(-1), "/": () => byId("text").focus(),
  n: () => turn(1) && scrollTo(0, 0), p: () => turn(-1) && scrollTo(0, 0),
};
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("select, input:not([type=checkbox])");
  if (typing && event.key === "Enter") move(1);
  else if (!typing && KEYS[event.key] && !(event.ctrlKey || event.metaKey || event.altKey)) KEYS[event.key]();
  else return;
  event.preventDefault();
});
byId("filters").addEventListener("input", filter);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));

document.title = byId("name").textContent = data.name;
byId("gold-filter").hidden = !data.gold;
const distinct = (values) => [...new Set(values)].sort().slice(0, 2000).map((value) => new Option(value, value));
byId("status").append(...distinct(data.cards.map((card) => card.status)));
byId("labels").append(...distinct(data.cards.flatMap((card) => card.phrases.flatMap((p) => p.label.split(" + ")))));
draw();
