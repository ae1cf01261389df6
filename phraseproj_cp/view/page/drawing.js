// A sentence's card: its two rows of tokens, the links between them, and its table.
const DOUBTFUL = 0.6;
const chosen = { card: null, phrase: null };

function coloured(node, card, p) {
  const first = p.span ? card.phrases.findIndex((q) => same(q.span, p.span)) : card.phrases.indexOf(p);
  const hue = ((first * 107 + 170) % 280) + 40; // red is kept for faults
  node.style.setProperty("--fill", `hsl(${hue} 75% 88%)`);
  node.style.setProperty("--ink", `hsl(${hue} 65% 30%)`);
  return node;
}

const shownSpan = (card, p) => (isDisplaced(card, p) ? null : spanOf(card, p));
const isWrong = (card, p) => p.correct === false && !same(spanOf(card, p), p.gold);
const signOf = (card, p) => (isFixed(card, p) ? "✓" : isWrong(card, p) ? "✗" : sureness(card, p) < DOUBTFUL ? "?" : "");

function tokenRow(card, side) {
  const below = side === "translation";
  const row = Object.assign(element("p", `row ${side}`), { dir: directions[side] });
  const places = new Map(card.phrases.map((p) => [p, below ? shownSpan(card, p) : p.place]));
  hitsIn(card[side]).forEach((hit, i) => {
    const words = card[side][i];
    const token = element("span", "token", hit ? element("mark", "", words) : words);
    const own = card.phrases.filter((p) => holds(places.get(p), i));
    const badges = own.filter((p) => places.get(p)[0] === i).map((p) => card.phrases.indexOf(p) + 1 + (below ? signOf(card, p) : ""));
    token.dataset.index = i;
    if (badges.length) token.dataset.badge = badges.join(",");
    if (own.length) coloured(token, card, own.at(-1)).classList.add("marked");
    const classes = {
      chosen: own.includes(chosen.phrase),
      hole: !below && own.length && own.every((p) => !shownSpan(card, p)),
      wrong: below && own.some((p) => isWrong(card, p)),
      gold: below && card.phrases.some((p) => holds(p.gold, i)),
      wanted: below && chosen.card === card && chosen.phrase?.wanted.includes(i) && !isFixed(card, chosen.phrase),
    };
    token.classList.add(...Object.keys(classes).filter((name) => classes[name]));
    row.append(token, " ");
  });
  return row;
}

function editor(card, p) {
  const span = spanOf(card, p);
  const give = (to, ...name) => button(() => change([[card, p, to]]), ...name);
  const edges = [[0, -1, "+ "], [0, 1, "− "], [1, -1, "− "], [1, 1, "+ "]].flatMap(([edge, step, sign]) => {
    const to = moved(card, span, edge, step);
    return to ? [give(to, sign, isolated(card.translation[Math.min(span[edge], to[edge])]))] : [];
  });
  const likely = p.likely.map((to, k) => give(to, `${k + 1}: `, isolated(wordsOf(card.translation, to)), ` (${to[2].toFixed(2)})`));
  const cell = element("td", "", element("div", "choices", give(span, "Accept"), ...edges, ...likely, give(null, "No span")));
  return element("tr", "editor", Object.assign(cell, { colSpan: 6 + hasGold }));
}

function phraseRow(card, p, k) {
  const fixed = isFixed(card, p);
  const gold = p.gold ? spanText(wordsOf(card.translation, p.gold)) : { true: "the same", false: "none", null: "" }[p.correct];
  const note = fixed ? "checked" : isDisplaced(card, p) ? "a correction has its tokens; it will be placed again" : p.note;
  const sign = signOf(card, p);
  const row = line("td", [
    k + 1, isolated(wordsOf(card.tokens, p.place)), isolated(p.layer ? `${p.layer}: ${p.label}` : p.label),
    element("span", "", spanText(wordsOf(card.translation, shownSpan(card, p))), sign && ` ${sign}`),
    ...(hasGold ? [element("span", p.gold ? "gold" : "note", gold)] : []),
    element("span", sureness(card, p) < DOUBTFUL ? "doubt" : "", fixed ? "" : (p.confidence?.toFixed(2) ?? "")),
    element("span", "note", note),
  ]);
  row.className = ["phrase", fixed && "fixed", isWrong(card, p) && "wrong", p === chosen.phrase && "chosen"].filter(Boolean).join(" ");
  row.dataset.index = k;
  row.children[3].className = "span";
  coloured(row.firstChild, card, p).className = "marked";
  return p === chosen.phrase && isEditable(p) ? [row, editor(card, p)] : [row];
}

function article(card) {
  const link = Object.assign(element("a", "", isolated(card.id)), { href: `#${new URLSearchParams({ id: card.id })}` });
  const heading = element("h2", "", link, element("span", "note", card.note));
  const node = element("article", "", heading, element("div", "picture", tokenRow(card, "tokens"), tokenRow(card, "translation")));
  if (card.phrases.length) {
    const heads = line("th", ["#", "phrase", "label or nodes", "span", ...(hasGold ? ["gold"] : []), "confidence", "note"]);
    heads.children[4 + hasGold].className = "narrow";
    node.append(element("table", "", heads, ...card.phrases.flatMap((p, k) => phraseRow(card, p, k))));
    heading.append(button(() => change(acceptable(card)), "Accept sentence"));
  }
  node.append(...card.lost.map((relation) => element("p", "note", "Removed, as it lost an argument: ", isolated(relation))));
  node.dataset.number = card.number;
  node.tabIndex = 0;
  return node;
}

function drawLinks(node) {
  const card = byNumber.get(+node.dataset.number);
  const picture = node.querySelector(".picture");
  picture.querySelector("svg")?.remove();
  const boxes = () => [...picture.children].map((row) => [...row.children].map((token) => token.getBoundingClientRect()));
  picture.classList.toggle("wrapped", boxes().some((row) => row.some((box) => box.bottom - row[0].bottom > 15)));
  const [above, below] = boxes();
  const frame = picture.getBoundingClientRect();
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("aria-hidden", "true");
  const drawn = new Set(card.links.dropped?.map(String));
  const wanted = card.phrases.flatMap((p) => p.wanted.map((j) => [p.place[0], j])).filter((link) => !drawn.has(String(link)));
  for (const [fate, links] of Object.entries({ ...card.links, wanted })) {
    for (const [i, j] of links) {
      const [a, b] = [above[i], below[j]];
      const stroke = svg.appendChild(document.createElementNS(namespace, "line"));
      const ends = {
        x1: a.x + a.width / 2 - frame.x, y1: a.bottom - frame.y, x2: b.x + b.width / 2 - frame.x, y2: b.top - frame.y,
        class: card === chosen.card && holds(chosen.phrase?.place, i) ? `${fate} chosen` : fate,
      };
      for (const [name, value] of Object.entries(ends)) stroke.setAttribute(name, value);
      const owner = card.phrases.find((p) => holds(p.place, i));
      if (owner) coloured(stroke, card, owner);
    }
  }
  picture.append(svg);
}
