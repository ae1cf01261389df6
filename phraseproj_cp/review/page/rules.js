// What a person may do: just what the command accepts, and can write.
const isEditable = (p) => p.kind !== "gold" && p.kind !== "shut";
const isGraph = (card) => card.refuses.includes("added") && card.refuses.includes("labels") || card.phrases.some((p) => p.nodes.length);
const knownLabels = distinct(data.cards.flatMap((card) => card.phrases.filter(isEditable).map((p) => p.label))).sort();
const relationLabels = distinct(data.cards.flatMap((card) => card.relations.map((r) => r.label))).sort();
const firstLayer = data.cards.flatMap((card) => card.phrases.slice(0, 1))[0]?.layer ?? "";

// Nodes are one piece of a tree if just one of them has no parent among them.
function areConnected(phrases) {
  const nodes = new Set(phrases.flatMap((p) => p.nodes));
  const tops = [...nodes].filter((node) => !nodes.has(node.slice(0, Math.max(node.lastIndexOf("."), 0))));
  return tops.length === 1 && phrases.every((p) => p.nodes.length && p.label[0] !== "*");
}

// Whether p and q, two of these rows, cannot both have their spans.
function clash(card, rows, p, q) {
  if (p === q || p.layer !== q.layer || !meet(p.span, q.span)) return false;
  if (Object.keys(card.questions).length) return false; // two questions may share an answer
  const asProjected = same(p.span, p.projected) && same(q.span, q.projected);
  if (asProjected && meet(p.place, q.place)) return false;
  if (p.nodes.length) {
    const sharing = rows.filter((r) => same(r.span, p.span) && (r.checked || r === p || r === q || asProjected));
    return !(same(p.span, q.span) && areConnected(sharing));
  }
  if (!card.nesting.includes(p.layer)) return true;
  const nested = contains(p.span, q.span) || contains(q.span, p.span);
  if (!p.place || !q.place) return !nested || (same(p.span, q.span) && p.label === q.label);
  const phrasesCross = !contains(p.place, q.place) && !contains(q.place, p.place);
  return !meet(p.place, q.place) || !(nested || phrasesCross);
}

// Why these rows cannot stand, or "".
function faultOf(card, rows) {
  const checked = rows.filter((p) => p.checked).map((p) => ({ ...p, projected: p.nodes.length && !p.partners.every((k) => rows[k].checked) ? null : p.projected }));
  for (const p of checked) {
    const q = checked.find((other) => clash(card, checked, p, other));
    if (q) return `Phrases ${p.index + 1} and ${q.index + 1} cannot both have “${wordsOf(card.translation, [Math.max(p.span[0], q.span[0]), Math.min(p.span[1], q.span[1])])}”, so the checked one stays. Move that first.`;
  }
  return "";
}

function faultOfLabel(card, label, known) {
  if (Object.keys(card.questions).length) return label in card.questions ? "" : "Choose one of this paragraph's questions.";
  if (known.includes(label)) return "";
  if (card.refuses.includes("labels")) return "This data set numbers its labels, so choose one that it has.";
  return /^[\p{L}][\p{L}\p{M}\p{N}_.-]{0,99}$/u.test(label) && label.toUpperCase() !== "O" ? "" : "A new label is one word: letters, digits, _ . and -.";
}
