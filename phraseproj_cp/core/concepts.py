"""AMR concepts as words, so that a node needs no English token to be found in the translation."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from phraseproj_cp.core.limits import MAX_PHRASES, MAX_TOKENS
from phraseproj_cp.core.sentence import Phrase, Sentence

_SENSE = re.compile(r"-[0-9]+$")
_NOTATION = {"-": "not", "+": "please", "amr-unknown": "what"}
_MOST_ADDED = 200


@lru_cache(maxsize=1 << 14)
def as_word(concept: str) -> str:
    """The English word for a concept: `say` for say-01."""
    return _NOTATION.get(concept) or _SENSE.sub("", concept).strip('"') or concept


def with_unaligned_nodes(sentence: Sentence) -> Sentence:
    """The sentence with a token after its last, and a phrase, for each unaligned node."""
    graph, size = sentence.context.graph, len(sentence.tokens)
    if graph is None:
        return sentence
    room = min(MAX_TOKENS - size, MAX_PHRASES - len(sentence.phrases), _MOST_ADDED)
    nodes = graph.unaligned[:room]
    if not nodes:
        return sentence
    words = [as_word(graph.concepts[node]) for node in nodes]
    phrases = [Phrase(token, token + 1, "", (node,)) for token, node in enumerate(nodes, size)]
    return replace(
        sentence,
        tokens=[*sentence.tokens, *words],
        phrases=[*sentence.phrases, *phrases],
        context=replace(sentence.context, added=len(nodes)),
    )


def lemmas(sentence: Sentence) -> Iterator[tuple[int, str]]:
    """Each token that is a phrase of one node, and that node's word: say, for said."""
    concepts = sentence.context.graph.concepts if sentence.context.graph else {}
    for phrase in sentence.phrases:
        if phrase.end - phrase.start == 1 == len(phrase.nodes) and phrase.nodes[0] in concepts:
            yield phrase.start, as_word(concepts[phrase.nodes[0]])
