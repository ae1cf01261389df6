"""Making one correction of all that several files say of a sentence.

Until the last step, spans count the `letters` of the translation, which all the files share.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import combinations, product
from typing import Any, NamedTuple, TypeVar

from phraseproj_cp.core import letters
from phraseproj_cp.core.addresses import is_connected
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import (
    REJECTED,
    Correction,
    Edit,
    Phrase,
    Sentence,
    Span,
    overlap,
    with_context,
)
from phraseproj_cp.corpus.corrections import carrying, migration, rounds
from phraseproj_cp.corpus.corrections.given import Fix, Given


class _PhraseChange(NamedTuple):
    """What one file says of one phrase."""

    given: Given
    inherited: bool
    phrase: Phrase
    span: Span | None
    new_label: str | None

    @property
    def verdict(self) -> object:
        return self.span, self.new_label

    @property
    def label(self) -> str:
        return self.phrase.label if self.new_label is None else self.new_label


class _RelationChange(NamedTuple):
    """What one file says of one relation."""

    given: Given
    inherited: bool
    verdict: Edit


class _Addition(NamedTuple):
    """A span that one file adds."""

    given: Given
    mark: Phrase


Change = TypeVar("Change", _PhraseChange, _RelationChange)


def phrases_of_fix(fix: Fix, given: Given, sentence: Sentence) -> list[int]:
    """The indexes of the phrases that a fix names. Unaligned AMR nodes count after the phrases."""
    wanted, context = fix.phrase, sentence.context
    unaligned = context.graph.unaligned if context.graph else []
    if wanted.start == wanted.end and wanted.nodes and wanted.nodes[0] in unaligned:
        return [len(sentence.phrases) + unaligned.index(wanted.nodes[0])]
    tokens = given.tokens or migration.tokens_of_format_1(sentence)
    places = [phrase.place for phrase in sentence.phrases]
    if list(tokens) != list(sentence.tokens):
        ours, theirs = letters.edges(sentence.tokens), letters.edges(tokens)
        places = [
            (bisect_right(theirs, ours[start]) - 1, bisect_left(theirs, ours[end]))
            for start, end in places
        ]
    indexes = [
        index
        for index, (phrase, place) in enumerate(zip(sentence.phrases, places))
        if (place, phrase.layer, phrase.nodes) == (wanted.place, wanted.layer, wanted.nodes)
        and (phrase.nodes or phrase.label == wanted.label)  # an AMR label only describes the nodes
    ]
    return indexes if fix.twin is None else indexes[fix.twin : fix.twin + 1]


def combined(
    all_given: Sequence[Given], sentence: Sentence, name: str, language: str | None = None
) -> Sentence:
    """The sentence with one `Correction`. Files that contradict each other are an error.

    A rewritten translation is tokenised for `language`.
    """
    sources = sorted({own for given in all_given for own in (given.fingerprint, *given.supersedes)})
    text_in_files = "".join(sentence.translation)
    rewriting, is_rejected = _Referee(sentence, name).of_sentence(all_given)
    if rewriting:
        sentence = carrying.rewritten(sentence, rewriting, language)
        sentence = with_context(sentence, is_vouched_for=True, left_out="")
    if is_rejected:
        sentence = with_context(sentence, left_out=REJECTED)
    text = letters.letters("".join(sentence.translation))
    is_afresh = any(given.text != text for given in rounds.current(all_given))
    sentence, correction = _of_annotation(_standing(all_given, sentence), sentence, name)
    correction = correction._replace(sources=sources, is_afresh=is_afresh)
    if rewriting:
        correction = correction._replace(rewritten=(rewriting, text_in_files))
    return with_context(sentence, correction=correction)


def _standing(all_given: Sequence[Given], sentence: Sentence) -> list[Given]:
    """The corrections that count, on the sentence's translation, with the statements that do."""
    count, text = len(sentence.phrases), letters.letters("".join(sentence.translation))
    carried = [
        carrying.carried(given, sentence) if given.whole is None else given for given in all_given
    ]
    statements_of = partial(rounds.of_annotation, phrase_count=count)
    return [
        rounds.without(given, rounds.outdated(given, carried, statements_of), count)
        for given in rounds.current(carried)
        if given.text == text
    ]


def _of_annotation(
    current: Sequence[Given], sentence: Sentence, name: str
) -> tuple[Sentence, Correction]:
    """The sentence, cut where a span ends inside a token; and what the corrections give it."""
    referee = _Referee(sentence, name)
    whole, changes = referee.whole_sentence(current), referee.phrase_changes(current)
    additions = _distinct_additions(current)
    referee.require_apart(changes.values(), additions)
    if whole:
        referee.require_within(whole, changes.values(), additions)
        changes, marks = {}, whole.whole or []
    else:
        marks = [addition.mark for addition in additions]

    labels = {
        index: fix.label
        for given in current
        for fix in given.review.relabelled
        for index in phrases_of_fix(fix, given, sentence)
        if fix.label and index not in changes
    }
    labels |= {k: c.new_label for k, c in changes.items() if c.new_label is not None}
    places = [change.span for change in changes.values() if change.span]
    places += [mark.place for mark in marks]
    sentence = letters.cut_at(sentence, {edge for place in places for edge in place})
    edges = letters.edges(sentence.translation)
    placed = [Phrase(*_in_tokens(m.place, edges), m.label, m.nodes, layer=m.layer) for m in marks]
    rewired = _rewired(current, len(sentence.phrases), [addition.mark for addition in additions])
    return sentence, Correction(
        spans={k: change.span and _in_tokens(change.span, edges) for k, change in changes.items()},
        whole=placed if whole else None,
        labels={} if whole else labels,
        added=() if whole else placed,
        relations=referee.relation_edits(current),
        whole_relations=whole.whole_relations if whole else None,
        rewired=() if whole else rewired,
    )


def _distinct_additions(all_given: Sequence[Given]) -> list[_Addition]:
    by_mark = {mark: _Addition(given, mark) for given in all_given for mark, _ in given.added}
    return list(by_mark.values())


def _in_tokens(place: Span, token_edges: Sequence[int]) -> Span:
    """A span of letters as one of tokens. One of nothing but spaces takes the next token."""
    start = min(bisect_right(token_edges, place[0]) - 1, len(token_edges) - 2)
    return start, max(bisect_left(token_edges, place[1]), start + 1)


def _rewired(all_given: Sequence[Given], phrase_count: int, added: list[Phrase]) -> list[Relation]:
    """The relations that people have made, with arguments that count the spans of all the files."""

    def renumbered(given: Given, index: int) -> int:

        if index < phrase_count:
            return index
        mark, _ = given.added[index - phrase_count]
        return phrase_count + added.index(mark)

    relations = []
    for given in all_given:
        for relation in given.rewired:
            arguments = tuple(
                (role, renumbered(given, index)) for role, index in relation.arguments
            )
            relations.append(relation._replace(arguments=arguments))
    return list(dict.fromkeys(relations))


class _Referee:
    """Decides between the files that correct one sentence, or raises an error that names both."""

    def __init__(self, sentence: Sentence, name: str) -> None:
        self._sentence = sentence
        self._name = name

    def of_sentence(self, all_given: Sequence[Given]) -> tuple[str | None, bool]:
        """The translation that a person has written, if any; and whether it is rejected."""
        writers: dict[str, Given] = {}
        is_rejected = False
        for given in rounds.current(all_given):
            outdated = rounds.outdated(given, all_given, rounds.of_sentence)
            is_rejected |= given.review.rejected and "rejected" not in outdated
            if (own := given.review.rewriting) and ("text", own.text) not in outdated:
                writers[own.text] = given
        if len(writers) > 1:
            (first_text, first), (second_text, second), *_ = writers.items()
            raise self._conflict(first, second, f"'{first_text[:80]}'", f"'{second_text[:80]}'")
        return next(iter(writers), None), is_rejected

    def whole_sentence(self, all_given: Sequence[Given]) -> Given | None:
        """The correction that gives all of the annotation, if any; by preference with relations."""
        wholes = [given for given in all_given if given.whole is not None]
        for first, second in product(wholes, wholes):
            first_marks, second_marks = set(first.whole or ()), set(second.whole or ())
            if first_marks != second_marks:
                only_first = self._show_marks(sorted(first_marks - second_marks)) or "no such span"
                only_second = self._show_marks(sorted(second_marks - first_marks)) or "no such span"
                raise self._conflict(first, second, only_first, only_second)
            have_relations = (
                first.whole_relations is not None and second.whole_relations is not None
            )
            if have_relations and _relations(first) != _relations(second):
                raise self._conflict(first, second, "some relations", "others")
        return min(wholes, key=lambda given: given.whole_relations is None, default=None)

    def phrase_changes(self, all_given: Sequence[Given]) -> dict[int, _PhraseChange]:
        """The change that stands for each corrected phrase, by its index."""
        changes: dict[int, list[_PhraseChange]] = {}
        for given in all_given:
            for fix in given.fixes:
                indexes = phrases_of_fix(fix, given, self._sentence)
                if not indexes:
                    (start, end), label = fix.phrase.place, fix.phrase.label
                    raise InputError(
                        f"its sentence has no phrase {label} at {start}-{end}. "
                        "Check that the correction was made on these files",
                        given.path,
                        given.line,
                    )
                change = _PhraseChange(given, fix.inherited, fix.phrase, fix.span, fix.label)
                for index in indexes:
                    changes.setdefault(index, []).append(change)
        return {index: self._agreed(rivals) for index, rivals in changes.items()}

    def relation_edits(self, all_given: Sequence[Given]) -> dict[int, Edit]:
        changes: dict[int, list[_RelationChange]] = {}
        for given in all_given:
            for index, label, inherited in given.edits:
                changes.setdefault(index, []).append(_RelationChange(given, inherited, label))
        return {index: self._agreed(rivals).verdict for index, rivals in changes.items()}

    def _agreed(self, changes: Sequence[Change]) -> Change:
        """What a person has changed prevails over what another has only left as it was."""
        first, *others = [change for change in changes if not change.inherited] or changes
        for other in others:
            if other.verdict != first.verdict:
                raise self._conflict(first.given, other.given, self._show(first), self._show(other))
        return first

    def require_apart(
        self, changes: Iterable[_PhraseChange], additions: Sequence[_Addition]
    ) -> None:
        """Refuse spans that collide. An added one may lie in a span that its maker saw."""
        if self._sentence.context.has_answers:  # two questions may share theirs
            return
        placed = [change for change in changes if change.span]
        for first, second in combinations(placed, 2):
            if _collide(first, second, placed):
                raise self._conflict(
                    first.given, second.given, self._show(first), self._show(second)
                )
        for addition in additions:
            shown = self._show_marks([addition.mark])
            for other in additions:
                if _lies_on(addition, other.given, other.mark, other.mark.place):
                    raise self._conflict(
                        addition.given, other.given, shown, self._show_marks([other.mark])
                    )
            for change in placed:
                if change.span and _lies_on(addition, change.given, change.phrase, change.span):
                    raise self._conflict(addition.given, change.given, shown, self._show(change))

    def require_within(
        self, whole: Given, changes: Iterable[_PhraseChange], additions: Sequence[_Addition]
    ) -> None:
        """Refuse a whole sentence that lacks something which the other files say."""
        marks = whole.whole or []
        for given, mark in additions:
            if mark not in marks:
                raise self._conflict(whole, given, "no such span", self._show_marks([mark]))
        for change in changes:
            if nodes := set(change.phrase.nodes):
                counterparts, phrase_count = [mark for mark in marks if nodes <= set(mark.nodes)], 1
            else:
                counterparts = [mark for mark in marks if mark.label == change.label]
                phrase_count = sum(
                    phrase.label == change.label for phrase in self._sentence.phrases
                )
            if change.span:
                agrees = change.span in [mark.place for mark in counterparts]
            else:
                agrees = len(counterparts) < max(phrase_count, 1)
            if not agrees:
                shown = self._show_marks(counterparts) or f"no {change.label}"
                raise self._conflict(whole, change.given, shown, self._show(change))

    def _show_marks(self, marks: Iterable[Phrase]) -> str:
        text = letters.letters("".join(self._sentence.translation))
        return ", ".join(
            f"{mark.label} on '{unicodedata.normalize('NFC', text[mark.start : mark.end])[:60]}'"
            for mark in marks
        )

    def _show(self, change: _PhraseChange | _RelationChange) -> str:
        if isinstance(change, _RelationChange):
            return f"the relation {'removed' if change.verdict is None else change.verdict}"
        if change.span:
            return self._show_marks([Phrase(*change.span, change.label)])
        return f"{change.label} with no span"

    def _conflict(self, first: Given, second: Given, first_has: str, second_has: str) -> InputError:
        return InputError(
            f"this correction of sentence {self._name} contradicts that of {first.place}: it has "
            f"{second_has}, and the other has {first_has}. Remove one, or settle it on a page that "
            "shows the other",
            second.path,
            second.line,
        )


def _collide(
    first: _PhraseChange, second: _PhraseChange, all_placed: Sequence[_PhraseChange]
) -> bool:
    """Whether two phrases that must stay apart share a token, without being merged AMR phrases."""
    if first.phrase.layer != second.phrase.layer or overlap(
        first.phrase.place, second.phrase.place
    ):
        return False
    if not (first.span and second.span and overlap(first.span, second.span)):
        return False
    sharing = [change.phrase for change in all_placed if change.span == first.span == second.span]
    return not is_connected(node for phrase in sharing for node in phrase.nodes)


def _lies_on(addition: _Addition, other: Given, phrase: Phrase, span: Span) -> bool:
    """Whether an added span meets the `span` that another file gives a phrase, unknown to both."""
    mark = addition.mark
    if mark.layer != phrase.layer or not overlap(mark.place, span):
        return False
    if mark.place == span:  # under two labels, unless one person gave both
        return mark not in dict(other.added) and phrase not in dict(addition.given.added)
    return not (_has_span(addition.given, span) or _has_span(other, mark.place))


def _has_span(given: Given, span: Span) -> bool:
    return any(fix.span == span for fix in given.fixes) or any(
        mark.place == span for mark, _ in given.added
    )


def _relations(given: Given) -> set[tuple[Any, ...]]:
    """A whole correction's relations between two spans, each as its label and its marks."""
    marks = given.whole or []
    return {
        (relation.label, *(marks[index] for _, index in relation.arguments))
        for relation in given.whole_relations or ()
        if relation.is_pair
    }
