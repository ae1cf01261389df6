"""AMR concepts as words, so that a node needs no English token to be found in the translation."""

import re
from collections.abc import Iterator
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
    graph, size = sentence._context.graph, len(sentence.tokens)
    if graph is None:
        return sentence
    room = min(MAX_TOKENS - size, MAX_PHRASES - len(sentence.phrases), _MOST_ADDED)
    nodes = graph.unaligned[:room]
    if not nodes:
        return sentence
    words = [as_word(graph.concepts[node]) for node in nodes]
    phrases = [Phrase(token, token + 1, "", (node,)) for token, node in enumerate(nodes, size)]
    longer = Sentence(
        [*sentence.tokens, *words],
        [*sentence.phrases, *phrases],
        sentence.translation,
        sentence.links,
        sentence.more_links,
        id=sentence.id,
    )
    longer._context = sentence._context._replace(added=len(nodes))
    return longer


def lemmas(sentence: Sentence) -> Iterator[tuple[int, str]]:
    """Each token that is a phrase of one node, and that node's word: say, for said."""
    concepts = sentence._context.graph.concepts if sentence._context.graph else {}
    for start, end, _, nodes in sentence.phrases:
        if end - start == 1 == len(nodes) and nodes[0] in concepts:
            yield start, as_word(concepts[nodes[0]])
