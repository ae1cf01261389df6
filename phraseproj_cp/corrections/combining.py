"""Making one correction of all that several files say of a sentence."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import combinations, product
from typing import Any, NamedTuple

from phraseproj_cp.corrections import letters
from phraseproj_cp.corrections.file import Fix, Given
from phraseproj_cp.data.addresses import is_connected
from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Correction, Phrase, Sentence, Span


class _Said(NamedTuple):
    """One thing that a file says."""

    given: Given
    inherited: bool
    what: Any
    phrase: Phrase | None = None


def indexes(fix: Fix, given: Given, sentence: Sentence) -> list[int]:
    """Of its phrases. Unaligned AMR nodes come after those, and an AMR label is a description."""
    phrase, context = fix.phrase, sentence._context
    unaligned = context.graph.unaligned if context.graph else []
    if phrase.start == phrase.end and phrase.nodes[:1] and phrase.nodes[0] in unaligned:
        return [len(sentence.phrases) + unaligned.index(phrase.nodes[0])]
    tokens = given.tokens or context.released or sentence.tokens
    places = [own[:2] for own in sentence.phrases]
    if list(tokens) != list(sentence.tokens):
        ours, theirs = letters.edges(sentence.tokens), letters.edges(tokens)
        places = [
            (bisect_right(theirs, ours[a]) - 1, bisect_left(theirs, ours[b])) for a, b in places
        ]
    found = [
        k
        for k, own in enumerate(sentence.phrases)
        if (places[k], own.layer, own.nodes) == (phrase[:2], phrase.layer, phrase.nodes)
        and (own.nodes or own.label == phrase.label)
    ]
    return found if fix.twin is None else found[fix.twin : fix.twin + 1]


def combined(given: Sequence[Given], sentence: Sentence, name: str) -> Sentence:
    replaced = {fingerprint for own in given for fingerprint in own.supersedes}
    sources = sorted({*replaced, *(own.fingerprint for own in given)})
    given = [own for own in given if own.fingerprint not in replaced]
    joining = _Joining(sentence, name)
    whole, fixes = joining.whole(given), joining.fixes(given)
    added = [_Said(own, old, mark[:2], mark) for own in given for mark, old in own.added]
    added = [*{(said.phrase, said.phrase and said.phrase.layer): said for said in added}.values()]
    joining.require_apart(fixes, added)
    spans = {k: said.what[0] for k, said in fixes.items()}
    labels = {k: said.what[1] for k, said in fixes.items() if said.what[1] is not None}
    marks = [said.phrase for said in added if said.phrase]
    if whole and whole.whole is not None:
        joining.require_within(whole, fixes, added)
        spans, labels, marks = {}, {}, whole.whole
    cuts = {edge for span in (*spans.values(), *marks) if span for edge in span[:2]}
    sentence = letters.cut_at(sentence, cuts)
    edges = letters.edges(sentence.translation)

    def in_tokens(span: Sequence[Any]) -> Span:
        """A span of nothing but spaces takes the token beside it."""
        start = min(bisect_right(edges, span[0]) - 1, len(edges) - 2)
        return start, max(bisect_left(edges, span[1]), start + 1)

    def argument(own: Given, k: int) -> int:
        size = len(sentence.phrases)
        if not 0 <= k < size + len(own.added):
            raise InputError(f"a relation names span {k}, which it lacks", own.path, own.line)
        return (
            k if k < size else size + [said.phrase for said in added].index(own.added[k - size][0])
        )

    placed = [Phrase(*in_tokens(m), m.label, m.nodes, layer=m.layer) for m in marks]
    rewired = dict.fromkeys(
        relation._replace(
            arguments=tuple((role, argument(own, k)) for role, k in relation.arguments)
        )
        for own in given
        for relation in own.rewired
    )
    return sentence._knowing(
        correction=Correction(
            {k: span and in_tokens(span) for k, span in spans.items()}, placed if whole else None,
            labels, () if whole else placed, joining.edits(given),
            whole.whole_relations if whole else None, sources, () if whole else [*rewired],
        )
    )  # fmt: skip


class _Joining:
    def __init__(self, sentence: Sentence, name: str) -> None:
        self._sentence, self._name = sentence, name

    def whole(self, given: Sequence[Given]) -> Given | None:
        wholes = [own for own in given if own.whole is not None]
        for first, other in product(wholes, wholes):
            ours, theirs = set(first.whole or ()), set(other.whole or ())
            if ours != theirs:
                said = (
                    ", ".join(map(self._shown, sorted(own)))
                    for own in (ours - theirs, theirs - ours)
                )
                raise self._conflict(first, other, *(own or "no such span" for own in said))
            told = first.whole_relations is not None and other.whole_relations is not None
            if told and _relations(first) != _relations(other):
                raise self._conflict(first, other, "some relations", "others")
        return min(wholes, key=lambda own: own.whole_relations is None, default=None)

    def fixes(self, given: Sequence[Given]) -> dict[int, _Said]:
        """By the index of the phrase: its span, and its new label."""
        found: dict[int, list[_Said]] = {}
        for own in given:
            for fix in own.fixes:
                if not (phrases := indexes(fix, own, self._sentence)):
                    start, end, label, _ = fix.phrase
                    raise InputError(
                        f"its sentence has no phrase {label} at {start}-{end}. "
                        "Check that the correction was made on these files",
                        own.path,
                        own.line,
                    )
                for k in phrases:
                    found.setdefault(k, []).append(_Said(own, fix.inherited, fix[1:3], fix.phrase))
        return {k: self._agreed(own) for k, own in found.items()}

    def edits(self, given: Sequence[Given]) -> dict[int, str | None]:
        found: dict[int, list[_Said]] = {}
        for own in given:
            for k, label, inherited in own.edits:
                found.setdefault(k, []).append(_Said(own, inherited, label))
        return {k: self._agreed(own).what for k, own in found.items()}

    def _agreed(self, all_said: Sequence[_Said]) -> _Said:
        """What a person has changed prevails over what another has only left as it was."""
        first, *others = [said for said in all_said if not said.inherited] or all_said
        for other in others:
            if other.what != first.what:
                raise self._conflict(first.given, other.given, *map(self._told, (first, other)))
        return first

    def require_apart(self, fixes: dict[int, _Said], added: Sequence[_Said]) -> None:
        """An added span may lie in one that its maker saw, but not on another person's."""
        for one, other in combinations(fixes.values(), 2):
            p, q, x, y = one.phrase, other.phrase, one.what[0], other.what[0]
            assert p and q
            sharing = (own.phrase for own in fixes.values() if own.what[0] == x == y)
            merged = is_connected(node for own in sharing if own for node in own.nodes)
            apart = p.layer == q.layer and (p.end <= q.start or q.end <= p.start)
            if apart and not merged and _meet(x, y):
                raise self._conflict(one.given, other.given, *map(self._told, (one, other)))
        for one, other in product(added, [*added, *fixes.values()]):
            assert one.phrase and other.phrase
            span = other.what if other in added else other.what[0]
            seen = _knows(one.given, span) or _knows(other.given, one.what)
            if one.what == span:  # under two labels, unless one person gave both
                seen = one.phrase in dict(other.given.added) or other.phrase in dict(
                    one.given.added
                )
            if not seen and one.phrase.layer == other.phrase.layer and _meet(one.what, span):
                theirs = self._shown(other.phrase) if other in added else self._told(other)
                raise self._conflict(one.given, other.given, self._shown(one.phrase), theirs)

    def require_within(self, whole: Given, fixes: dict[int, _Said], added: Sequence[_Said]) -> None:
        """A whole sentence stands, if it has all that the others say."""
        marks = whole.whole or []
        for said in added:
            if said.phrase and said.phrase not in marks:
                raise self._conflict(whole, said.given, "no such span", self._shown(said.phrase))
        for said in fixes.values():
            assert said.phrase
            (span, label), nodes = said.what, set(said.phrase.nodes)
            label = said.phrase.label if label is None else label
            own = [m for m in marks if (nodes <= set(m.nodes) if nodes else m.label == label)]
            rivals = 1 if nodes else sum(p.label == label for p in self._sentence.phrases)
            if span not in [m[:2] for m in own] if span else len(own) >= max(rivals, 1):
                theirs = ", ".join(map(self._shown, own)) or f"no {label}"
                raise self._conflict(whole, said.given, theirs, self._told(said))

    def _shown(self, mark: Phrase) -> str:
        text = letters.letters("".join(self._sentence.translation))
        return f"{mark.label} on '{unicodedata.normalize('NFC', text[mark.start : mark.end])[:60]}'"

    def _told(self, said: _Said) -> str:
        if not said.phrase:
            return "the relation removed" if said.what is None else f"the relation {said.what}"
        span, label = said.what
        label = said.phrase.label if label is None else label
        return self._shown(Phrase(span[0], span[1], label)) if span else f"{label} with no span"

    def _conflict(self, first: Given, second: Given, *said: str) -> InputError:
        return InputError(
            f"this correction of sentence {self._name} contradicts that of {first.place}: it has "
            f"{said[1]}, and the other has {said[0]}. Remove one, or settle it on a page that "
            "shows the other",
            second.path,
            second.line,
        )


def _knows(given: Given, span: Span | None) -> bool:
    return span in [*(fix.span for fix in given.fixes), *(mark[:2] for mark, _ in given.added)]


def _meet(a: Span | None, b: Span | None) -> bool:
    return bool(a and b and a[0] < b[1] and b[0] < a[1])


def _relations(given: Given) -> set[tuple[Any, ...]]:
    marks, pairs = given.whole or [], [own for own in given.whole_relations or () if own.is_pair]
    return {(own.label, *(marks[k] for _, k in own.arguments)) for own in pairs}
