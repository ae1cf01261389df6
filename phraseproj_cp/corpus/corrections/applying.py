"""Making one `Correction` of the decisions on a sentence.

Until the last step, places count the `letters` of the translation.
"""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from phraseproj_cp.core import letters
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import (
    DISPUTED,
    REJECTED,
    Correction,
    Edit,
    Phrase,
    Sentence,
    Span,
    touched,
    with_context,
)
from phraseproj_cp.corpus.corrections import carrying, disputes, things
from phraseproj_cp.corpus.corrections.decisions import Decision, Value, as_json, standing
from phraseproj_cp.formats.annotation import ANCHORS

_OF_SPANS = (things.PHRASE, things.NODE, things.ADDED)
_NO_PLACE = (0, 0)


class Applied(NamedTuple):
    sentence: Sentence
    """With its `Correction`."""
    teaching: Sentence
    """The same, with only the spans that a person has decided on one by one."""
    stale: list[str]
    disputes: list[str]


def applied(
    decisions: Sequence[Decision], sentence: Sentence, language: str | None, is_own_text: bool
) -> Applied:
    """A rewritten translation is tokenised for `language`.

    In the user's own text, a checked span holds with its label, whatever the tagger now says.
    """
    return _Application(decisions, sentence, is_own_text).result(language)


class _Application:
    def __init__(
        self, decisions: Sequence[Decision], sentence: Sentence, is_own_text: bool
    ) -> None:
        self._decisions, self._standing = decisions, standing(decisions)
        self._sentence = with_context(sentence, is_of_tagger=is_own_text)
        self._is_own_text = is_own_text
        self._indexes = {name: index for index, name in enumerate(things.of_rows(sentence))}
        self._changes: dict[Sequence[str], carrying.TextChange] = {}
        self._disputes: list[str] = []
        self._carried: dict[str, Span] = {}
        """By id, the spans that were checked on another translation, and are still there."""
        self._lapsed: list[Decision] = []
        """Those whose words are not."""
        self._orphans: list[Decision] = []
        """Those whose phrase is gone."""

    def result(self, language: str | None) -> Applied:
        in_files = "".join(self._sentence.translation)
        rewriting = self._agreed(things.TRANSLATION, lambda value: f"'{value.text}'")
        if rewriting and rewriting.text:
            rewritten = carrying.rewritten(self._sentence, rewriting.text, language)
            self._sentence = with_context(rewritten, is_vouched_for=True, left_out="")
        checked, labels = self._spans()
        whole = self._whole(checked.values())
        teaching = self._correction(checked, labels, whole)
        is_complete = self._is_complete()
        anchors = [k for k, phrase in enumerate(self._sentence.phrases) if phrase.layer == ANCHORS]
        undecided = [
            index
            for name, index in self._indexes.items()
            if is_complete and not whole and name not in self._standing
            if index not in anchors
        ]
        correction = teaching._replace(
            spans=dict.fromkeys(undecided) | teaching.spans,
            rewritten=(rewriting.text, in_files) if rewriting and rewriting.text else None,
            is_afresh=bool(self._lapsed or (rewriting and not is_complete)),
            review=self._for_report(),
        )
        sentence = self._with_fate(is_complete)
        return Applied(
            with_context(sentence, correction=correction),
            with_context(sentence, correction=teaching),
            self._on_stale(bool(rewriting)),
            self._disputes,
        )

    def _with_fate(self, is_complete: bool) -> Sentence:
        if self._standing.get(things.REJECTION):
            return with_context(self._sentence, left_out=REJECTED)
        if self._disputes:
            return with_context(self._sentence, left_out=DISPUTED)
        if not is_complete:
            return self._sentence
        left_out = "" if self._is_own_text else self._sentence.context.left_out
        return with_context(self._sentence, is_vouched_for=True, left_out=left_out)

    def _is_complete(self) -> bool:
        """Whether someone has checked all of this very translation."""
        rivals = self._standing.get(things.COMPLETENESS, ())
        return any(value.is_on(self._sentence.translation) for _, value in rivals)

    def _agreed(self, thing: str, describe: Callable[[Value], str]) -> Value | None:
        """What stands of a thing, unless that is disputed."""
        rivals = self._standing.get(thing, ())
        if self._differ([(decision, describe(value)) for decision, value in rivals]):
            return None
        return rivals[0][1] if rivals else None

    def _differ(
        self, opinions: Sequence[tuple[Decision, str]], keys: Sequence[Hashable] = ()
    ) -> bool:
        """Whether these differ, by their `keys` or else by their words. That is a dispute."""
        distinct = list(dict(zip(keys or [words for _, words in opinions], opinions)).values())
        if len(distinct) > 1:
            told = (f"{decision.source} has {words[:200]}" for decision, words in distinct)
            self._disputes.append(", and ".join(told))
        return len(distinct) > 1

    def _spans(self) -> tuple[dict[str, disputes.Checked], dict[int, str]]:
        """The undisputed spans by their names, and the new labels by the index of the phrase."""
        checked: dict[str, disputes.Checked] = {}
        labels: dict[int, str] = {}
        for thing, rivals in self._standing.items():
            if things.kind_of(thing) not in _OF_SPANS or not rivals:
                continue
            phrase, kind = self._phrase(thing), things.kind_of(thing)
            if not (
                phrase or kind == things.ADDED or (kind == things.PHRASE and self._is_own_text)
            ):
                self._orphans += [decision for decision, _ in rivals if kind == things.PHRASE]
                continue
            rows = [row for rival in rivals if (row := self._as_checked(*rival, phrase))]
            if self._differ(
                [(row.decisions[0], self._told(row)) for row in rows], [row.as_mark for row in rows]
            ):
                continue
            if rows:
                checked[thing] = rows[0]._replace(decisions=[row.decisions[0] for row in rows])
            if phrase and not phrase.nodes:
                relabelled = [value.label for _, value in rivals if value.label != value.was]
                label = rows[0].mark.label if rows else next(iter(relabelled), None)
                if label is not None and label != phrase.label:
                    labels[self._indexes[thing]] = label
        if not self._sentence.context.has_answers:  # two questions may share theirs
            for pair in list(disputes.colliding(list(checked.values()))):
                self._differ([(row.decisions[0], self._told(row)) for row in pair], range(2))
                checked = {thing: row for thing, row in checked.items() if row not in pair}
        return checked, labels

    def _phrase(self, thing: str) -> Phrase | None:
        index, phrases = self._indexes.get(thing), self._sentence.phrases
        if index is None:
            return None
        return (
            phrases[index] if index < len(phrases) else Phrase(*_NO_PLACE, "", (thing.split()[1],))
        )

    def _as_checked(
        self, decision: Decision, value: Value, phrase: Phrase | None
    ) -> disputes.Checked | None:
        """A decision on today's translation. None if it has nothing to say of the span."""
        if value.on is None:
            return None
        span = value.span
        if span and not value.is_on(self._sentence.translation):
            if value.on not in self._changes:
                self._changes[value.on] = carrying.TextChange(value.on, self._sentence.translation)
            if not (span := self._changes[value.on].moved(span)):
                self._lapsed.append(decision)
                return None
            self._carried[decision.id] = span
        mark = Phrase(*_NO_PLACE, value.label or "", value.nodes, layer=value.layer)
        keeps_its_label = value.label != value.was or self._is_own_text
        if phrase and (phrase.nodes or not keeps_its_label):
            mark = phrase
        return disputes.Checked([decision], phrase, span, mark)

    def _whole(self, checked: Iterable[disputes.Checked]) -> Value | None:
        """All of the annotation, if a file gives that; by preference with its relations."""
        rivals = self._standing.get(things.ALL, ())
        current = [rival for rival in rivals if rival[1].is_on(self._sentence.translation)]
        self._lapsed += [rival[0] for rival in rivals if rival not in current]
        opinions = [(decision, self._told_marks(value.marks)) for decision, value in current]
        if not current or self._differ(opinions, [frozenset(value.marks) for _, value in current]):
            return None
        related = [rival for rival in current if rival[1].relations is not None]
        told = [(decision, f"{len(_pairs(value))} relations") for decision, value in related]
        if self._differ(told, [_pairs(value) for _, value in related]):
            return None
        _, whole = (related or current)[0]
        for row in checked:
            if disputes.contradicts(whole.marks, row, self._sentence.phrases):
                self._differ([opinions[0], (row.decisions[0], self._told(row))], range(2))
                return None
        return whole

    def _correction(
        self, checked: dict[str, disputes.Checked], labels: dict[int, str], whole: Value | None
    ) -> Correction:
        """This also cuts the translation's tokens where a span ends inside one."""
        rows = {} if whole else checked
        added = {name: row.as_mark for name, row in rows.items() if row.as_mark and not row.phrase}
        marks = list(whole.marks if whole else dict.fromkeys(filter(None, added.values())))
        places = [*(row.span for row in rows.values() if row.span), *(mark.place for mark in marks)]
        self._sentence = letters.cut_at(
            self._sentence, {edge for place in places for edge in place}
        )
        edges, count = letters.edges(self._sentence.translation), len(self._sentence.phrases)
        placed = [
            Phrase(*_in_tokens(mark.place, edges), mark.label, mark.nodes, layer=mark.layer)
            for mark in marks
        ]
        if whole:
            return Correction(
                {}, placed, relations=self._relation_edits(), whole_relations=whole.relations
            )
        arguments = {name: index for name, index in self._indexes.items() if index < count}
        arguments |= {name: count + marks.index(mark) for name, mark in added.items() if mark}
        spans = {
            self._indexes[name]: row.span and _in_tokens(row.span, edges)
            for name, row in rows.items()
            if row.phrase
        }
        return Correction(
            spans,
            None,
            labels,
            placed,
            self._relation_edits(),
            rewired=self._new_relations(arguments),
        )

    def _relations_of_kind(self, kind: str) -> dict[str, Value]:
        names = [thing for thing in self._standing if things.kind_of(thing) == kind]
        found = {thing: self._agreed(thing, _told_relation) for thing in names}
        return {thing: value for thing, value in found.items() if value}

    def _relation_edits(self) -> dict[int, Edit]:
        edits = self._relations_of_kind(things.RELATION)
        return {int(thing.split()[1]): value.label for thing, value in edits.items()}

    def _new_relations(self, arguments: dict[str, int]) -> list[Relation]:
        """Those whose arguments are there. `arguments` has the index of each, by its name."""
        return [
            Relation(
                "relation",
                value.label,
                tuple(zip(("head", "tail"), map(arguments.__getitem__, value.ends))),
                plain=True,
            )
            for value in self._relations_of_kind(things.NEW_RELATION).values()
            if value.label is not None
            and len(value.ends) == 2
            and arguments.keys() >= set(value.ends)
        ]

    def _for_report(self) -> Json:
        """All that a page needs, to show the decisions and to add to them."""
        shown = [
            replace(
                decision, value=Value(text=f"{decision.place} has {self._told_marks(value.marks)}")
            )
            if (value := decision.value) and decision.about == things.ALL
            else decision
            for decision in self._decisions
            if decision not in self._lapsed or decision.about != things.ALL
        ]
        return as_json(shown) | {"carried": self._carried, "disputes": self._disputes}

    def _on_stale(self, is_rewritten: bool) -> list[str]:
        """A person who has rewritten a translation expects its spans to lapse."""
        lapsed = [
            decision
            for decision in self._lapsed
            if not is_rewritten or things.kind_of(decision.about) in (things.ADDED, things.ALL)
        ]
        return [
            f"{found[0].place}: stale corrections are set aside, as {cause}: {len(found)}"
            for found, cause in (
                (lapsed, "the translation no longer has their words"),
                (self._orphans, "their phrases are gone"),
            )
            if found
        ]

    def _told(self, row: disputes.Checked) -> str:
        if row.as_mark:
            return self._told_marks([row.as_mark])
        return f"no span for {row.mark.label or '+'.join(row.mark.nodes)}"

    def _told_marks(self, marks: Iterable[Phrase]) -> str:
        """Each mark's words, with their spaces."""
        text = unicodedata.normalize("NFD", " ".join(self._sentence.translation))
        places = [at for at, char in enumerate(text) if not char.isspace()]
        told = []
        for mark in marks:
            if mark.start < mark.end <= len(places):
                words = text[places[mark.start] : places[mark.end - 1] + 1]
                told.append(f"{mark.label or '+'.join(mark.nodes)} on '{words}'")
        return unicodedata.normalize("NFC", ", ".join(told)) or "no span"


def _told_relation(value: Value) -> str:
    return "the relation removed" if value.label is None else f"the relation {value.label}"


def _pairs(whole: Value) -> frozenset[tuple[object, ...]]:
    """A whole sentence's relations between two spans, each as its label and its marks."""
    return frozenset(
        (relation.label, *(whole.marks[index] for _, index in relation.arguments))
        for relation in whole.relations or ()
        if relation.is_pair
    )


def _in_tokens(place: Span, token_edges: Sequence[int]) -> Span:
    """A span of letters as one of tokens. One of nothing but spaces takes the next token."""
    start, end = touched(place, token_edges)
    start = min(start, len(token_edges) - 2)
    return start, max(end, start + 1)
