// What the browser keeps. Each sentence's note stands apart, so that a later page finds it again.
//
// A note has, by the name of each thing:
//   made        the last decision that was made on it here
//   downloaded  the last of those that was downloaded
import { data } from "./data.js";
import { randomId } from "./decisions.js";
import { letters } from "./spans.js";

const PREFIX = "phraseproj-sentence ";
const SENTENCE = `${PREFIX}4 `;
const STEPS = `phraseproj-steps 4 ${data.key}`;
const NAME = "phraseproj-name";
const ANONYMOUS = "phraseproj-anonymous";
const MOST_STEPS = 300;
const NO_NOTE = Object.freeze({ made: {}, downloaded: {} });

const notes = new Map(); // by the number of the sentence

export const kept = {
  steps: [], // each has, by the number of a sentence, the `made` that it replaced
  orphans: [], // work at this address that was never downloaded, on sentences that have changed
  warning: "",
  name: "",
  anonymous: `someone ${randomId().slice(0, 4)}`,
};

// Two hashes of 32 bits, after Fowler, Noll and Vo.
function hashOf(text) {
  const hashes = [0x01000193, 0x5bd1e995].map((factor) => {
    let hash = 0x811c9dc5;
    for (let at = 0; at < text.length; at++) {
      hash = Math.imul(hash ^ text.charCodeAt(at), factor) ^ (hash >>> 15);
    }
    return (hash >>> 0).toString(36);
  });
  return hashes.join("-");
}

// A sentence is the same if its id and its texts are. Twins are told apart by their order.
function storageKeys() {
  const twinCounts = new Map();
  const entries = data.cards.map((card) => {
    const annotated = card.own_text ? "" : letters(card.tokens.join(""));
    const hash = hashOf(
      JSON.stringify([data.is_sample, card.id, annotated, letters(card.in_files)]),
    );
    twinCounts.set(hash, (twinCounts.get(hash) ?? 0) + 1);
    return [card.number, `${SENTENCE}${hash} ${twinCounts.get(hash)}`];
  });
  return new Map(entries);
}

const keys = storageKeys();

export const noteOf = (card) => notes.get(card.number) ?? NO_NOTE;

export const setNote = (card, note) => notes.set(card.number, note);

export const maker = () => kept.name.trim() || kept.anonymous;

export function isUnsaved(card) {
  const { made, downloaded } = noteOf(card);
  return Object.values(made).some((decision) => downloaded[decision.about]?.id !== decision.id);
}

export const wasDownloaded = (card) => Object.keys(noteOf(card).downloaded).length > 0;

function storedNotes() {
  const ours = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return ours.map((key) => [key, JSON.parse(localStorage.getItem(key))]);
}

export function recall() {
  try {
    const numbers = new Map([...keys].map(([number, key]) => [key, number]));
    const stored = storedNotes();
    notes.clear();
    for (const [key, { made, downloaded }] of stored) {
      if (numbers.has(key)) notes.set(numbers.get(key), { made, downloaded });
    }
    kept.orphans = stored.filter(
      ([key, note]) => !numbers.has(key) && note.line && note.address === location.pathname,
    );
    kept.steps = JSON.parse(localStorage.getItem(STEPS)) ?? [];
    kept.name = localStorage.getItem(NAME) ?? "";
    kept.anonymous = localStorage.getItem(ANONYMOUS) ?? kept.anonymous;
  } catch {
    kept.warning = "This browser keeps nothing: download before you leave.";
  }
}

// Work that is not downloaded is kept with its line, which can be had even if the sentence changes.
// Where there is no room, the oldest steps to undo go first, and then other pages' downloaded work.
export function keep(cards, lineOf) {
  for (const stepCount of [MOST_STEPS, 10, 0]) {
    try {
      if (!stepCount) forgetDownloaded();
      localStorage.setItem(NAME, kept.name);
      localStorage.setItem(ANONYMOUS, kept.anonymous);
      localStorage.setItem(STEPS, JSON.stringify(stepCount ? kept.steps.slice(-stepCount) : []));
      for (const card of cards) {
        const line = isUnsaved(card) ? lineOf(card) : undefined;
        const note = { ...noteOf(card), address: location.pathname, line };
        localStorage.setItem(keys.get(card.number), JSON.stringify(note));
      }
      return;
    } catch {
      if (!stepCount)
        kept.warning = "This browser cannot keep the work: download before you leave.";
    }
  }
}

function forgetDownloaded() {
  const ofThisPage = new Set(keys.values());
  for (const [key, note] of storedNotes()) {
    if (!ofThisPage.has(key) && !note.line) localStorage.removeItem(key);
  }
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith("phraseproj-steps")) localStorage.removeItem(key);
  }
}

export function forgetOrphans() {
  for (const [key] of kept.orphans) localStorage.removeItem(key);
  kept.orphans = [];
}
