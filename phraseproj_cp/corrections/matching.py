"""Finding the sentence of each correction, by id or else by text."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, combinations, pairwise

from phraseproj_cp.corrections.file import Given, read_corrections
from phraseproj_cp.data.addresses import is_connected
from phraseproj_cp.data.chunks import Chunk, Waiting
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Correction, Phrase, Sentence, Span
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.characters import squeezed, squeezed_edges

Numbered = Iterable[tuple[int, Sentence]]


class Corrections:
    def __init__(self, path: str, options: Options) -> None:
        self._path = path
        self._all = list(read_corrections(path, options))
        self._by_text: dict[str, list[Given]] = {}
        for given in self._all:
            self._by_text.setdefault(given.text, []).append(given)
        self._loose = {given.line for given in self._all if given.id is None}
        """The lines of those that go by text alone."""

    def find(
        self, chunks: Iterator[Chunk], sentences: Callable[[Chunk], Numbered], stack: ExitStack
    ) -> tuple[list[Sentence], Iterator[Chunk]]:
        """The corrected sentences, and the chunks again."""
        read = Waiting(stack)
        waiting = {given.line: given for given in self._all}
        ids = {given.id for given in self._all}
        places: dict[int, tuple[int, Sentence]] = {}
        namesakes = set()
        for chunk in chunks if waiting else ():
            for number, sentence in sentences(chunk):
                name = _name(sentence, number)
                if name in ids and sentence.id is not None:
                    namesakes.add(name)
                for given in self._by_text.get(squeezed("".join(sentence.translation)), ()):
                    if given.line not in waiting:
                        continue
                    if given.id == name or (given.line not in places and _fits(given, sentence)):
                        places[given.line] = number, sentence
                    if given.line in places and given.id in (name, None):
                        del waiting[given.line]
            read.add(chunk)
            if not waiting:
                break
        for line, given in waiting.items():
            if line not in places:
                cause = (
                    "the sentence with its id has another translation"
                    if given.id in namesakes
                    else "no sentence has its id or its translation"
                )
                which = f"'{given.text[:40]}'" if given.id is None else given.id
                advice = "Check that it was made on these files, and leave its words as they were"
                raise InputError(
                    f"the correction of {which} matches nothing: {cause}. {advice}",
                    self._path,
                    line,
                )
        self._loose |= waiting.keys()
        found = [self.applied(s, number) for number, s in dict(places.values()).items()]
        return found, chain(read, chunks)

    def applied(self, sentence: Sentence, number: int) -> Sentence:
        """With its correction, if it has one. A token is cut where a corrected span cuts it."""
        same = self._by_text.get(squeezed("".join(sentence.translation)), ())
        own = [given for given in same if given.id == _name(sentence, number)]
        own += [given for given in same if given.line in self._loose and _fits(given, sentence)]
        if not own and sentence.id is None:  # its number may differ from run to run
            own = [given for given in same if _fits(given, sentence)][:1]
        if not own:
            return sentence
        fixes = self._fixes(own, sentence)
        marks = own[0].whole
        spans = [*filter(None, fixes.values()), *(mark[:2] for mark in marks or ())]
        sentence = _cut_at(sentence, {edge for span in spans for edge in span})
        edges = squeezed_edges(sentence.translation)

        def in_tokens(span: Sequence[int]) -> Span:
            """A span of nothing but spaces takes the token beside it."""
            start = min(bisect_right(edges, span[0]) - 1, len(edges) - 2)
            return start, max(bisect_left(edges, span[1]), start + 1)

        correction = Correction(
            {k: span and in_tokens(span) for k, span in fixes.items()},
            marks and [Phrase(*in_tokens(m[:2]), m.label, m.nodes, layer=m.layer) for m in marks],
        )
        return sentence._knowing(correction=correction)

    def _fixes(self, own: Sequence[Given], sentence: Sentence) -> dict[int, Span | None]:
        """By the index of the phrase. Unaligned AMR nodes are numbered after the phrases."""
        fixes: dict[int, tuple[Phrase, Span | None, int]] = {}
        for given in own:
            if sorted(given.whole or ()) != sorted(own[0].whole or ()):
                raise self._contradiction(given.line, own[0].line, "annotates it differently")
            for phrase, span in given.fixes:
                if not (indexes := _indexes(phrase, given, sentence)):
                    raise InputError(
                        f"its sentence has no phrase {phrase.label} at {phrase[0]}-{phrase[1]}. "
                        "Check that the correction was made on these files",
                        self._path,
                        given.line,
                    )
                for k in indexes:
                    if fixes.setdefault(k, (phrase, span, given.line))[1] != span:
                        raise self._contradiction(given.line, fixes[k][2], "gives it another span")
        for (p, x, first), (q, y, line) in combinations(fixes.values(), 2):
            apart = p.layer == q.layer and (p.end <= q.start or q.end <= p.start)
            shared = [n for r, z, _ in fixes.values() if z == x for n in r.nodes] if x == y else ()
            merged = is_connected(shared)
            if x and y and apart and not merged and x[0] < y[1] and y[0] < x[1]:
                raise self._contradiction(line, first, f"gives tokens of {q.label} to {p.label}")
        return {k: span for k, (_, span, _) in fixes.items()}

    def _contradiction(self, line: int, other: int, what: str) -> InputError:
        message = f"this correction contradicts that of line {other}, which {what}. Remove one"
        return InputError(message, self._path, line)


def _name(sentence: Sentence, number: int) -> str:
    return str(number if sentence.id is None else sentence.id)


def _fits(given: Given, sentence: Sentence) -> bool:
    return all(_indexes(phrase, given, sentence) for phrase, _ in given.fixes)


def _counted(sentence: Sentence, tokens: Sequence[str]) -> list[Span]:
    """Each phrase's place among other tokens of the same text."""
    if list(tokens) == list(sentence.tokens):
        return [(phrase.start, phrase.end) for phrase in sentence.phrases]
    ours, theirs = squeezed_edges(sentence.tokens), squeezed_edges(tokens)
    return [
        (bisect_right(theirs, ours[start]) - 1, bisect_left(theirs, ours[end]))
        for start, end, _, _ in sentence.phrases
    ]


def _indexes(phrase: Phrase, given: Given, sentence: Sentence) -> list[int]:
    """The label of an AMR phrase is only its description."""
    unaligned = sentence._context.graph.unaligned if sentence._context.graph else []
    if phrase.start == phrase.end and phrase.nodes[:1] and phrase.nodes[0] in unaligned:
        return [len(sentence.phrases) + unaligned.index(phrase.nodes[0])]
    places = _counted(sentence, given.tokens or sentence._context.released or sentence.tokens)
    return [
        k
        for k, own in enumerate(sentence.phrases)
        if (places[k], own.layer, own.nodes) == (phrase[:2], phrase.layer, phrase.nodes)
        and (own.nodes or own.label == phrase.label)
    ]


def _cut_at(sentence: Sentence, cuts: set[int]) -> Sentence:
    edges = squeezed_edges(sentence.translation)
    tokens: list[str] = []
    moved = []
    for token, (start, end) in zip(sentence.translation, pairwise(edges)):
        moved.append(len(tokens))
        visible = [k for k, char in enumerate(token) if not char.isspace()]
        inner = [visible[cut - start] for cut in range(start + 1, end) if cut in cuts]
        tokens += [token[a:b] for a, b in pairwise([0, *inner, len(token)])]
    links = [[(i, moved[j]) for i, j in own] for own in sentence.link_sets]
    return sentence._replace(
        translation=tokens, links=next(iter(links), None), more_links=links[1:]
    )
