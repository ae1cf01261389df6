// A sentence's card: its picture, its table of phrases, and the controls that change them.
const editing = (card, edit, ...name) => button(() => change([[card, edit]]), ...name);

// A field for a label, which Enter or a choice from its list puts to use.
function labelField(card, value, list, use) {
  const questions = list === "labels" ? Object.entries(card.questions) : [];
  const field = element(questions.length ? "select" : "input", "label", ...questions.map(([name, text]) => new Option(text, name)));
  if (!questions.length) field.setAttribute("list", list);
  field.setAttribute("aria-label", "Label");
  const restore = () => { field.value = value; };
  const onchange = () => field.value !== value && withoutLosingTheClick(() => use?.(field.value.trim()));
  return Object.assign(field, { value, size: questions.length ? 0 : 10, onchange, restore });
}

function edgeButtons(card, p, byLetter) {
  return [[0, -1, "+"], [0, 1, "−"], [1, -1, "−"], [1, 1, "+"]].flatMap(([edge, step, sign]) => {
    const to = moved(card, p.span, edge, step, byLetter);
    if (!to || (byLetter && same(to, moved(card, p.span, edge, step)))) return [];
    const part = wordsOf(card.translation, [p.span[edge], to[edge]].sort((a, b) => a - b));
    const own = editing(card, giving(p.index, to), `${sign} `, isolated(part));
    return [Object.assign(own, { className: byLetter ? "letter" : "", title: `Move the ${edge ? "end" : "start"} by a ${byLetter ? "letter" : "word"}` })];
  });
}

function editor(card, rows, p) {
  const give = (to, ...name) => editing(card, giving(p.index, to), ...name);
  const likely = p.likely.map((to, k) => give(to, `${k + 1}: `, isolated(wordsOf(card.translation, to)), ` (${to[2].toFixed(2)})`));
  const sharing = rows
    .filter((q) => shownSpan(q) && !same(q.span, p.span) && areConnected([p, q]))
    .map((q) => give(q.span, "Share ", isolated(wordsOf(card.translation, q.span)), ` with ${q.index + 1}`));
  const label = labelField(card, p.label, "labels", (name) => change([[card, relabelling(card, p.index, name)]]));
  const groups = [
    [give(p.span, "Accept"), give(null, p.kind === "added" ? "Remove" : "No span"), ...likely, ...sharing],
    ["Words:", ...edgeButtons(card, p, false)], ["Letters:", ...edgeButtons(card, p, true)], isGraph(card) ? [] : ["Label:", label],
  ].filter((group) => group.length > 1);
  const cell = element("td", "", element("div", "choices", ...groups.map((group) => element("span", "choices note", ...group))));
  return element("tr", "editor", Object.assign(cell, { colSpan: 6 + hasGold }));
}

function phraseRow(card, rows, p) {
  const goldWords = spanText(wordsOf(card.translation, p.gold));
  const gold = p.gold_label ? isolated(`the same, as ${p.gold_label}`) : p.gold ? goldWords : { true: "the same", false: "none", null: "" }[p.correct];
  const note = p.checked ? "checked" : p.displaced ? "a checked span has its words: give it others, or none" : p.note;
  const figure = p.checked || p.displaced || !isEditable(p) ? "" : sureness(p).toFixed(2);
  const row = line("td", [
    p.index + 1 || "", isolated(wordsOf(card.tokens, p.place)), isolated((p.layer ? `${p.layer}: ` : "") + labelText(card, p.label)),
    element("span", "", spanText(wordsOf(card.translation, shownSpan(p))), signOf(p) && ` ${signOf(p)}`),
    ...(hasGold ? [element("span", p.gold ? "gold" : "note", gold)] : []),
    element("span", sureness(p) < DOUBTFUL ? "doubt" : "", figure), element("span", "note", note),
  ]);
  row.className = ["phrase", p.checked && "fixed", isWrong(p) && "wrong", isChosen(card, p) && "chosen"].filter(Boolean).join(" ");
  row.dataset.index = p.index;
  row.children[3].className = "span";
  coloured(row.firstChild, rows, p).className = "marked";
  return isChosen(card, p) && isEditable(p) ? [row, editor(card, rows, p)] : [row];
}

function relationLine(card, rows, relation, k) {
  const names = relation.ends.map((end) => (end < 0 ? "another relation" : `${end + 1} (${wordsOf(card.translation, shownSpan(rows[end])) || "no span"})`));
  const isPair = relation.ends.length === 2 && Math.min(...relation.ends) >= 0 && (card.relations[k]?.kind ?? "relation") === "relation";
  const lost = relation.ends.some((end) => end >= 0 && !shownSpan(rows[end]));
  const alter = (to) => changingRelation(card, k, to);
  const controls = relation.removed
    ? [isolated(relation.label), "removed", editing(card, alter({ removed: false }), "Restore")]
    : [
      labelField(card, relation.label, "relations", (label) => change([[card, alter({ label })]])),
      ...(isPair ? [editing(card, reversing(k), "Reverse")] : []), editing(card, alter({ removed: true }), "Remove"),
      lost ? "not written while an argument has no span" : "",
    ];
  return element("p", `relation choices note${relation.removed ? " removed" : ""}`, "Relation", isolated(names.join(isPair ? " → " : ", ")), ...controls);
}

function article(card) {
  const rows = rowsOf(card);
  const link = Object.assign(element("a", "", isolated(card.id)), { href: `#${new URLSearchParams(placeOf(card))}` });
  const heading = element("h2", "", link, element("span", "note", stateOf(card).rejected ? "✗ rejected " : isChecked(card) ? "✓ checked " : "", card.remark));
  const node = element("article", "", heading, element("div", "picture", tokenRow(card, rows, "tokens"), tokenRow(card, rows, "translation")));
  node.classList.toggle("rejected", stateOf(card).rejected);
  node.append(...rewritingLines(card));
  heading.append(...sentenceButtons(card));
  if (mayAdd(card)) heading.append(button(() => startAdding(card), "Add a span"));
  if (hasWork(card) || isChecked(card)) heading.append(editing(card, unchecking(card), "Mark unchecked"));
  if (card.translation.length) heading.append(button(() => accept(card, false), "Accept sentence"));
  if (chosen.adding && card === chosen.card) {
    const first = Object.keys(card.questions)[0] ?? knownLabels[0] ?? "";
    node.append(element("p", "adding choices", "Label:", labelField(card, first, "labels"), "Now drag over its words. Esc cancels."));
  }
  const shown = [...rows.filter((p) => p.span || p.kind !== "added"), ...goldRows(card)];
  if (shown.length) {
    const named = isGraph(card) ? "concepts" : Object.keys(card.questions).length ? "question" : "label";
    const heads = line("th", ["#", "phrase", named, "span", ...(hasGold ? ["gold"] : []), "confidence", "note"]);
    heads.children[4 + hasGold].className = "narrow";
    node.append(element("table", "", heads, ...shown.flatMap((p) => phraseRow(card, rows, p))));
  }
  node.append(...stateOf(card).relations.flatMap((r, k) => (r.added && r.removed ? [] : [relationLine(card, rows, r, k)])));
  if (!card.relations.length) node.append(...card.lost.map((relation) => element("p", "note", "Removed, as it lost an argument: ", isolated(relation))));
  node.dataset.number = card.number;
  node.tabIndex = 0;
  return node;
}
