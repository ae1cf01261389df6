// The download: a line for each sentence with work, as docs/corrections.md describes it.
function hasWork(card) {
  const { rows, relations } = stateOf(card);
  return card.corrections.length > 0 || rows.some((p) => p.checked) || JSON.stringify(relations) !== JSON.stringify(initial(card).relations);
}

// The translation's tokens, cut where a span ends inside one; and a span in those tokens.
function cutTokens(card, spans) {
  const edges = distinct([...card.translation.keys(), card.translation.length, ...spans.flat()]).sort((a, b) => a - b);
  const tokens = edges.slice(1).map((end, k) => partOf(card.translation[Math.floor(edges[k])], Math.floor(edges[k]), [edges[k], end]));
  return [tokens, (span) => span && span.map((edge) => edges.indexOf(edge))];
}

function lineOf(card) {
  const [state, start, own] = [stateOf(card), initial(card), ownRows(card)];
  const rows = rowsOf(card).filter((p) => p.checked);
  const [translation, inTokens] = cutTokens(card, rows.filter((p) => p.span).map((p) => p.span));
  const unchanged = (now, then) => JSON.stringify(now) === JSON.stringify(then) || undefined;
  const facts = (p) => ({
    nodes: p.nodes.length ? p.nodes : undefined, layer: p.layer || undefined, span: inTokens(p.span),
    inherited: unchanged(state.rows[p.index], start.rows[p.index]),
  });
  const phrases = rows.filter((p) => p.kind !== "added").map((p) => {
    const { label } = own[p.index];
    const twins = own.filter((q) => q.place && same(q.place, p.place) && q.label === label && q.layer === p.layer && `${q.nodes}` === `${p.nodes}`);
    const [first, past] = p.place || [0, 0];
    return {
      start: first, end: past, label, new_label: p.label === label ? undefined : p.label,
      twin: twins.length > 1 ? twins.indexOf(own[p.index]) : undefined, ...facts(p),
    };
  });
  const added = rows.filter((p) => p.kind === "added" && p.span);
  const size = own.filter((p) => p.place).length;
  const argument = (k) => (k < size ? k : added.some((p) => p.index === k) ? size + added.findIndex((p) => p.index === k) : null);
  const relations = state.relations.map((r, index) => ({ ...r, index }));
  return {
    ...data.export, id: card.id, number: card.number, supersedes: card.corrections, tokens: card.tokens, translation, phrases,
    added: added.map((p) => ({ label: p.nodes.length ? p.label.replace(/(?<=^\*?)[^*].*/s, "") : p.label, ...facts(p) })),
    relations: relations
      .filter((r) => !r.added && (r.removed || r.label !== (card.relations[r.index].was ?? card.relations[r.index].label)))
      .map((r) => ({ index: r.index, label: r.removed ? null : r.label, inherited: unchanged(state.relations[r.index], start.relations[r.index]) })),
    added_relations: relations
      .filter((r) => r.added && !r.removed && r.ends.length === 2 && !r.ends.map(argument).includes(null))
      .map((r) => ({ label: r.label, head: argument(r.ends[0]), tail: argument(r.ends[1]) })),
  };
}

function download() {
  const lines = data.cards.filter(hasWork).map((card) => JSON.stringify(lineOf(card)) + "\n");
  if (!lines.length) return;
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  Object.assign(element("a", ""), { href, download: "corrections.jsonl" }).click();
}
