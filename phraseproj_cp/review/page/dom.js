// Making elements. Users' text reaches the page only here, as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function button(action, ...children) {
  return Object.assign(element("button", "", ...children), { type: "button", onclick: action });
}

export const isolated = (text) => element("bdi", "", text);

export const wordsOrNone = (words) => (words ? isolated(words) : element("em", "", "none"));

export const formatted = (count) => count.toLocaleString("en");

export function say(message) {
  byId("message").textContent = message;
}
