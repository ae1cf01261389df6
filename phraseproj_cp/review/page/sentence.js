// Rewriting a sentence's translation, and rejecting the sentence.
const typedTexts = new Map(); // by the number of each sentence whose box is open
const CLINGS_LEFT = /^[.,;:!?%)\]}»”…。，、！？]+$/;
const CLINGS_RIGHT = /^[(\[{«„¿¡]+$/;

const mayRewrite = (card) => card.status !== "invalid" && !card.refuses.includes("rewriting");

// A report of `project` has only the tokens.
function shownText(card) {
  const isJoined = (left, right) => CLINGS_RIGHT.test(left) || CLINGS_LEFT.test(right) || (UNSPACED.test(left) && UNSPACED.test(right));
  return card.text ?? card.translation.map((word, i, words) => (i && !isJoined(words[i - 1], word) ? ` ${word}` : word)).join("");
}

function startRewriting(card) {
  if (!mayRewrite(card)) return;
  if (!typedTexts.has(card.number)) typedTexts.set(card.number, stateOf(card).rewritten ?? shownText(card));
  choose(card, null);
  nodeOf(card).querySelector("textarea").focus();
}

function stopRewriting(card, isSaved) {
  const text = typedTexts.get(card.number).trim();
  if (isSaved && !text) return say("A translation cannot be empty. To leave the sentence out, reject it.");
  typedTexts.delete(card.number);
  if (isSaved) change([[card, rewriting(card, text === shownText(card) ? null : text)]]);
  choose(card, null);
}

function rewritingBox(card) {
  const box = Object.assign(element("textarea", ""), { value: typedTexts.get(card.number), dir: directions.translation, rows: 2 });
  box.setAttribute("aria-label", "Translation");
  box.oninput = () => typedTexts.set(card.number, box.value);
  box.onkeydown = (event) => {
    event.stopPropagation();
    if (event.isComposing || !(event.key === "Escape" || (event.key === "Enter" && !event.shiftKey))) return;
    event.preventDefault();
    stopRewriting(card, event.key === "Enter");
  };
  return element("p", "rewriting choices", box, button(() => stopRewriting(card, true), "Save"), button(() => stopRewriting(card, false), "Cancel"));
}

// What stands under the two rows of words.
function rewritingLines(card) {
  if (typedTexts.has(card.number)) return [rewritingBox(card)];
  if (!isRewritten(card)) return [];
  const text = Object.assign(element("bdi", "", stateOf(card).rewritten), { dir: directions.translation });
  const note = element("span", "note", "In the next run, checked spans whose words are still there stay.");
  return [element("p", "rewriting choices", "New translation:", text, editing(card, rewriting(card, null), "Take it back"), note)];
}

function toggleRejection(card) {
  if (card.status === "invalid") return;
  change([[card, rejecting(!stateOf(card).rejected)]]);
  choose(card, null);
}

function sentenceButtons(card) {
  const rewrite = mayRewrite(card) ? [button(() => startRewriting(card), "Rewrite translation")] : [];
  const reject = button(() => toggleRejection(card), stateOf(card).rejected ? "Take the rejection back" : "Reject sentence");
  return card.status === "invalid" ? [] : [...rewrite, reject];
}
