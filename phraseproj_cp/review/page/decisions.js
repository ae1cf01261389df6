// Decisions, and the one rule that says which of them stand. The command has the same rule.
// docs/corrections.md describes their fields.

export const TRANSLATION = "translation";
export const REJECTION = "rejection";
export const COMPLETENESS = "completeness";
export const ALL = "all";

export const kindOf = (thing) => thing.split(" ", 1)[0];

// For each thing, the decisions that count.
// One gives way to its maker's later decision, and to that of anyone who has seen it.
export function standing(decisions) {
  const inOrder = decisions.toSorted((first, second) => first.at - second.at);
  const found = new Map();
  for (const [thing, rivals] of Map.groupBy(inOrder, (decision) => decision.about)) {
    const seen = new Set(rivals.flatMap((decision) => decision.seen));
    const latest = new Map(rivals.map((decision) => [decision.by || decision.id, decision]));
    found.set(
      thing,
      [...latest.values()].filter((decision) => decision.value && !seen.has(decision.id)),
    );
  }
  return found;
}

// Those that a card came with. Its values name their translations by number.
export function inherited(card) {
  return card.decisions.map((decision) => {
    const { value } = decision;
    return value?.on === undefined
      ? decision
      : { ...decision, value: { ...value, on: card.texts[value.on] } };
  });
}

export function randomId() {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
}

// A decision that comes after the `rivals` on its thing, and has seen the `neighbours` too.
export function newDecision(by, about, value, rivals, neighbours) {
  const at = Math.max(Date.now(), ...rivals.map((decision) => decision.at + 1));
  const seen = [...new Set([...rivals, ...neighbours].map((decision) => decision.id))];
  return { id: randomId(), by, at, about, value, seen };
}
