// The download: a line for each sentence with work, as docs/corrections.md describes it.
function hasWork(card) {
  const { rows, relations, rejected } = stateOf(card);
  const wasDownloaded = notes.get(card.number)?.serial > 0; // so the next download must take that back
  return (
    card.corrections.length > 0 || wasDownloaded || rejected || isRewritten(card) ||
    rows.some((p) => p.checked) || !equal(relations, initial(card).relations)
  );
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
  const unchanged = (now, then) => equal(now, then) || undefined;
  const facts = (p) => ({
    nodes: p.nodes.length ? p.nodes : undefined, layer: p.layer || undefined, span: p.checked ? inTokens(p.span) : null,
    unchecked: !p.checked || undefined, inherited: unchanged(plain(state.rows[p.index]), plain(start.rows[p.index])),
  });
  const relabelled = rowsOf(card).filter((p) => !p.checked && p.place && p.label !== own[p.index].label);
  const phrases = [...rows, ...relabelled].filter((p) => p.kind !== "added").map((p) => {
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
  const isUntouched = (r) =>
    equal(state.relations[r.index], start.relations[r.index]) && r.ends.every((k) => k < size || equal(plain(state.rows[k]), plain(start.rows[k])));
  const note = notes.get(card.number);
  return {
    ...data.export, id: card.id, number: card.number, supersedes: card.corrections, tokens: card.tokens, translation, phrases,
    added: added.map((p) => ({ label: p.nodes.length ? p.label.replace(/(?<=^\*?)[^*].*/s, "") : p.label, ...facts(p) })),
    relations: relations
      .filter((r) => !r.added && (r.removed || r.label !== (card.relations[r.index].was ?? card.relations[r.index].label)))
      .map((r) => ({ index: r.index, label: r.removed ? null : r.label, inherited: unchanged(state.relations[r.index], start.relations[r.index]) })),
    added_relations: relations
      .filter((r) => r.added && !r.removed && r.ends.length === 2 && !r.ends.map(argument).includes(null))
      .map((r) => ({ label: r.label, head: argument(r.ends[0]), tail: argument(r.ends[1]), inherited: isUntouched(r) || undefined })),
    rewritten: state.rewritten === null ? undefined : { text: state.rewritten, replaces: card.replaces ?? undefined, inherited: unchanged(state.rewritten, start.rewritten) },
    rejected: state.rejected ? (start.rejected ? "inherited" : true) : undefined,
    draft: note?.draft, serial: note && note.serial + isUnsaved(card),
  };
}

function save(lines, name) {
  const href = URL.createObjectURL(new Blob(lines.map((line) => JSON.stringify(line) + "\n"), { type: "application/x-ndjson" }));
  Object.assign(element("a", ""), { href, download: name }).click();
}

function download() {
  const cards = data.cards.filter(hasWork);
  if (!cards.length) return;
  save(cards.map(lineOf), "corrections.jsonl");
  markDownloaded(cards);
  drawBar();
}

function downloadOrphans() {
  save(orphans.map(([, note]) => note.line), "earlier-corrections.jsonl");
  forgetOrphans();
  drawBar();
}
