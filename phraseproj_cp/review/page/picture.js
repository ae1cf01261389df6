// A sentence's two rows of tokens, and the links between them.
const DOUBTFUL = 0.6;
const chosen = { card: null, index: null, adding: false };

function coloured(node, rows, p) {
  const first = p.projected ? rows.findIndex((q) => same(q.projected, p.projected)) : p.index;
  const hue = (((first ?? 0) * 107 + 170) % 280) + 40; // red is kept for faults
  node.style.setProperty("--fill", `hsl(${hue} 75% 88%)`);
  node.style.setProperty("--ink", `hsl(${hue} 65% 30%)`);
  return node;
}

const isChosen = (card, p) => card === chosen.card && p.index === chosen.index;
const shownSpan = (p) => (p.displaced ? null : p.span);
const isWrong = (p) => p.correct === false && !(same(p.span, p.gold) && (p.gold_label ?? p.label) === p.label);
const signOf = (p) => (p.checked ? "✓" : isWrong(p) ? "✗" : sureness(p) < DOUBTFUL ? "?" : "");

// A token's text, with the letters that no span has set apart.
function lettersOf(words, i, spans) {
  const edges = distinct([i, i + 1, ...spans.flat().filter((edge) => i < edge && edge < i + 1)]).sort((a, b) => a - b);
  if (edges.length === 2) return [words];
  return edges.slice(1).map((end, k) => {
    const part = [edges[k], end];
    return element("span", spans.some((span) => meet(span, part)) ? "part" : "part outside", partOf(words, i, part));
  });
}

function tokenNode(card, rows, side, i, hit) {
  const below = side === "translation";
  const spanOf = (p) => (below ? shownSpan(p) : p.place);
  const own = rows.filter((p) => holds(spanOf(p), i));
  const letters = lettersOf(card[side][i], i, own.map(spanOf));
  const token = element("span", "token", ...(hit ? [element("mark", "", ...letters)] : letters));
  const badge = own.filter((p) => Math.floor(spanOf(p)[0]) === i).map((p) => p.index + 1 + (below ? signOf(p) : "")).join(",");
  Object.assign(token.dataset, { index: i }, badge && { badge });
  if (own.length) coloured(token, rows, own.at(-1)).classList.add("marked");
  const classes = {
    chosen: own.some((p) => isChosen(card, p)),
    hole: !below && own.length && !own.some(shownSpan),
    wrong: below && own.some(isWrong),
    gold: below && card.phrases.some((p) => holds(p.gold, i)),
    wanted: below && rows.some((p) => isChosen(card, p) && !p.checked && p.wanted.includes(i)),
  };
  token.classList.add(...Object.keys(classes).filter((name) => classes[name]));
  return token;
}

// Where directions mix, tokens are plain runs of text and not boxes, so that the browser orders them.
function tokenRow(card, rows, side) {
  const row = Object.assign(element("p", `row ${side}`), { dir: directions[side] });
  row.classList.toggle("mixed", row.dir === "rtl" || card[side].some((word) => RIGHT_TO_LEFT.test(word)));
  hitsIn(card, side).forEach((hit, i) => row.append(tokenNode(card, rows, side, i, hit), " "));
  return row;
}

function drawLinks(node) {
  const card = byNumber.get(+node.dataset.number);
  const [rows, picture] = [rowsOf(card), node.querySelector(".picture")];
  picture.querySelector("svg")?.remove();
  const boxes = () => [...picture.children].map((row) => [...row.querySelectorAll(".token")].map((token) => token.getBoundingClientRect()));
  picture.classList.toggle("wrapped", boxes().some((row) => row.some((box) => box.bottom - row[0].bottom > 15)));
  const [above, below] = boxes();
  const frame = picture.getBoundingClientRect();
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("aria-hidden", "true");
  const drawn = new Set(card.links.dropped?.map(String));
  const wanted = rows.flatMap((p) => p.wanted.map((j) => [p.place[0], j])).filter((link) => !drawn.has(String(link)));
  for (const [fate, links] of Object.entries({ ...card.links, wanted })) {
    for (const [i, j] of links) {
      const [a, b, owners] = [above[i], below[j], rows.filter((p) => holds(p.place, i))];
      const stroke = svg.appendChild(document.createElementNS(namespace, "line"));
      const ends = {
        x1: a.x + a.width / 2 - frame.x, y1: a.bottom - frame.y, x2: b.x + b.width / 2 - frame.x, y2: b.top - frame.y,
        class: owners.some((p) => isChosen(card, p)) ? `${fate} chosen` : fate, "data-to": j,
      };
      for (const [name, value] of Object.entries(ends)) stroke.setAttribute(name, value);
      if (owners.length) coloured(stroke, rows, owners[0]);
    }
  }
  picture.append(svg);
}
