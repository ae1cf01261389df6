// The data, and making elements. Users' text reaches the page only here, as text nodes.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const byNumber = new Map(data.cards.map((card) => [card.number, card]));
const hasGold = data.cards.some((card) => card.phrases.some((p) => p.correct !== null));

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

function button(action, ...children) {
  return Object.assign(element("button", "", ...children), { type: "button", onclick: action });
}

const isolated = (text) => element("bdi", "", text);
const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
const spanText = (words) => (words ? isolated(words) : element("em", "", "none"));
const number = (count) => count.toLocaleString("en");
const say = (message) => { byId("message").textContent = message; };
const distinct = (values) => [...new Set(values)];

// Each side has one direction for the whole corpus.
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const directions = Object.fromEntries(["tokens", "translation"].map((side) => {
  const words = data.cards.slice(0, 2000).flatMap((card) => card[side]).filter((word) => /\p{L}/u.test(word));
  return [side, 3 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length ? "rtl" : "ltr"];
}));
