// Repeated decisions: the phrases with the same words and label that got the same words.
const MOST_CHOICES = 6;

function grouped(items, keyOfItem) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOfItem(item);
    (groups.get(key) || groups.set(key, []).get(key)).push(item);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

const resultOf = ([card, , span]) => wordsOf(card.translation, span).toLowerCase();

const giveAll = (group) => change(group.map(([card, p, span]) => [card, giving(p.index, span, true)]));
const isByHand = (p) => p.checked && !p.inBulk;

function decisions(matches) {
  const all = matches.flatMap(({ card, rows }) => rows.filter((p) => isEditable(p) && p.kind !== "added").map((p) => [card, p, p.projected]));
  const keyOfDecision = (x) => JSON.stringify([wordsOf(x[0].tokens, x[1].place).toLowerCase(), x[1].label, resultOf(x)]);
  return grouped(all, keyOfDecision).filter((group) => group.length > 1);
}

// A choice is a wording, and changes only the sentences that have those words there.
function choices(group) {
  const others = group.flatMap(([card, p, span]) => {
    const spans = [[0, -1], [0, 1], [1, -1], [1, 1]].map(([edge, step]) => moved(card, span, edge, step));
    const changes = [...p.likely, ...spans].filter((to) => to && !same(to, span)).map((to) => [card, p, to]);
    return grouped(changes, resultOf).map(([first]) => first);
  });
  return grouped(others, resultOf).slice(0, MOST_CHOICES).map((own) =>
    button(() => giveAll(own), isolated(resultOf(own[0])), ` (${own.length})`));
}

function decisionCard(group) {
  const [card, p] = group[0];
  const words = wordsOf(card.tokens, p.place);
  const now = group.map(([own, { index }]) => [own, rowsOf(own)[index]]).map(([own, row]) => [own, row, row.span]);
  const sure = now.reduce((sum, x) => sum + sureness(x[1]), 0) / group.length;
  const done = grouped(now.filter((x) => x[1].checked), resultOf);
  const facts = [
    isolated(p.label), `, ${number(group.length)} times, confidence ${sure.toFixed(2)}`,
    ...done.flatMap((own) => [`; ✓ ${own.length} checked as `, spanText(resultOf(own[0]))]),
  ];
  const sentences = Object.assign(element("a", "note", "see them"), { href: `#${new URLSearchParams({ text: words, label: p.label })}` });
  const title = element("span", "", isolated(words || p.label), " → ", spanText(wordsOf(card.translation, p.projected)));
  const open = now.filter((x) => !x[1].checked && !x[1].displaced);
  const free = group.filter((_, k) => !isByHand(now[k][1])); // what a person did to one sentence stays
  const none = free.map((x) => [x[0], x[1], null]);
  return element(
    "article", "decision", element("h2", "", title, element("span", "note", ...facts), sentences),
    element("div", "choices", button(() => giveAll(open), "Accept"), ...choices(free), button(() => giveAll(none), "No span")));
}
