"""The things of a sentence that a person can decide on. Each has a name, which downloads hold.

A phrase is named by its words, so that the name outlives other tokens, labels and neighbours.
"""

from collections import Counter
from collections.abc import Sequence

from phraseproj_cp.core.letters import edges, letters
from phraseproj_cp.core.sentence import Phrase, Sentence

TRANSLATION = "translation"
REJECTION = "rejection"
COMPLETENESS = "completeness"  # that the sentence has no span beyond those decided on
ALL = "all"  # its whole annotation, as a file of another format gives it

# The first word of the other names. The first three are of spans.
PHRASE, NODE, ADDED, RELATION, NEW_RELATION = "phrase", "node", "added", "relation", "link"


def kind_of(name: str) -> str:
    return name.partition(" ")[0]


def of_phrases(tokens: Sequence[str], phrases: Sequence[Phrase], are_answers: bool) -> list[str]:
    """Such as `phrase Lima #2`, for the second *Lima* of a text. An answer's has its question."""
    text, letters_before = letters("".join(tokens)), edges(tokens)
    names, uses = [], Counter[str]()
    for phrase in phrases:
        start, end = letters_before[phrase.start], letters_before[phrase.end]
        occurrence = text.count(text[start:end], 0, max(end - 1, 0)) + 1
        label = phrase.label if are_answers or phrase.nodes else ""
        parts = PHRASE, text[start:end], f"#{occurrence}", phrase.layer, label, *phrase.nodes
        name = " ".join(filter(None, parts))
        uses[name] += 1
        names.append(name if uses[name] == 1 else f"{name} ({uses[name]})")
    return names


def of_node(address: str) -> str:
    """An AMR node that has no phrase."""
    return f"{NODE} {address}"


def of_rows(sentence: Sentence) -> list[str]:
    """The names of a sentence's phrases, and then of its unaligned nodes."""
    context = sentence.context
    names = of_phrases(sentence.tokens, sentence.phrases, context.has_answers)
    return [*names, *map(of_node, context.graph.unaligned if context.graph else ())]


def of_added(mark: Phrase) -> str:
    """A span with no phrase, by its first place in `letters`."""
    return " ".join([ADDED, f"{mark.start}-{mark.end}", mark.layer, mark.label, *mark.nodes])


def of_relation(index: int) -> str:
    return f"{RELATION} {index}"


def of_new_relation(head: str, tail: str) -> str:
    return f"{NEW_RELATION} {head} → {tail}"
