"""An annotated file's spans in terms that any tokenisation shares, and pairing two files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.relation import Relation, side_of
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.corpus.files import reader_options
from phraseproj_cp.formats import recognise, records_of
from phraseproj_cp.formats.annotation import ANCHORS
from phraseproj_cp.formats.characters import squeezed_record
from phraseproj_cp.formats.record import Record
from phraseproj_cp.settings.groups import ReadingSettings


class Mark(NamedTuple):
    start: int
    end: int
    label: str
    """For AMR, a node's address."""
    layer: str = ""
    pieces: tuple[Span, ...] = ()
    """Of a discontinuous span."""


class Marked(NamedTuple):
    line: int
    record: Record
    text: str
    """Without spaces."""
    places: list[Span]
    """Of each phrase, in that text."""
    unit: str
    """`node`, `answer` or `span`."""

    def marks(self, by_characters: bool, layered: bool) -> list[list[Mark]]:
        """Each phrase's marks. A discontinuous span's pieces all have the mark of the whole."""
        phrases = self.record.phrases
        places = self.places if by_characters else [phrase.place for phrase in phrases]
        marks: list[list[Mark]] = []
        for phrase, place in zip(phrases, places):
            if self.unit == "node":
                marks.append([] if phrase.label else [Mark(*place, node) for node in phrase.nodes])
            elif phrase.layer == ANCHORS:
                marks.append([])
            else:
                marks.append([Mark(*place, phrase.label, phrase.layer if layered else "")])
        for group in self.record.annotation.pieces:
            pieces = tuple(sorted(places[k] for k in group))
            (start, _), (_, end) = pieces[0], pieces[-1]
            whole = marks[group[0]][0]._replace(
                start=start, end=end, pieces=pieces if len(pieces) > 1 else ()
            )
            for k in group:
                marks[k] = [whole]
        return marks

    def relations(self, marks: Sequence[list[Mark]]) -> set[tuple[Any, ...]]:
        """Each relation as its label and its arguments' marks, so that two files compare."""
        relations = self.record.annotation.relations

        def described(k: int, depth: int) -> Any:
            if k >= 0:
                return marks[k][0]
            relation = relations[~k]
            arguments = [
                (role, described(j, depth + 1))
                for role, (_, j) in zip(_roles(relation), relation.arguments)
                if j >= 0 or not depth
            ]
            return relation.kind, relation.label, relation.value, frozenset(arguments)

        return {described(~k, 0) for k in range(len(relations))}


def _roles(relation: Relation) -> Sequence[str | int]:
    """What tells its arguments apart: their roles, or their places where roles say no more."""
    roles = [role for role, _ in relation.arguments]
    if relation.kind == "event":
        return roles
    if relation.kind == "attribute" or relation.form:
        return [""] * len(roles)
    sided = len(roles) == 2 and None not in map(side_of, roles)
    return range(len(roles)) if sided or len(set(roles)) < len(roles) else roles


def read_marked(path: str, settings: ReadingSettings) -> Iterator[Marked]:
    options = reader_options(settings)._replace(has_links=True, concepts=False)
    with Source(path) as source:
        reader = recognise(source, settings.annotated_format, options)
        for line, record in records_of(reader, source):
            yield Marked(
                line, record._replace(original=None), *squeezed_record(record), reader.unit
            )


def require_unbiased(gold: Record, path: str, line: int) -> None:
    if gold.chosen_by == "queue":
        raise InputError(
            "this sentence was checked from a suggested queue. A queue is no random sample, so a "
            "score on it does not estimate the whole. Label the page of: phraseproj view REPORT "
            "--sample 150 -o test.html",
            path,
            line,
        )


def comparable(first: Marked, second: Marked) -> bool:
    """Whether two sentences' spans can be compared, by characters or else by tokens."""
    same = first.text == second.text or len(first.record.tokens) == len(second.record.tokens)
    return same and (first.unit == "node") == (second.unit == "node")


def paired(predicted: list[Marked], gold: list[Marked], path: str) -> list[Marked | None]:
    """Each gold sentence's prediction: by position if both have all, else by id, text or number."""
    if len(predicted) == len(gold) and not any(map(_are_others, predicted, gold)):
        return [*predicted]
    by_text, by_id = defaultdict(list), defaultdict(list)
    for k, gold_sentence in enumerate(gold):
        by_text[gold_sentence.text].append(k)
        by_id[str(k + 1 if gold_sentence.record.id is None else gold_sentence.record.id)].append(k)
    partners: list[Marked | None] = [None] * len(gold)
    gold_is_partial, unpaired = len(predicted) > len(gold), []
    for number, sentence in enumerate(predicted, 1):
        name = sentence.record.id
        named = by_id.get(str(number if name is None and gold_is_partial else name), ())
        sure = [k for k in named if gold[k].text == sentence.text]
        if name is not None and sentence.text not in by_text:
            sure = [k for k in named if not gold_is_partial or gold[k].record.id is not None]
        if free := [k for k in sure if not partners[k]]:
            partners[free[0]] = sentence
        else:
            unpaired.append(sentence)
    last, counts = -1, Counter(sentence.text for sentence in predicted)
    for sentence in unpaired:
        free = [k for k in by_text.get(sentence.text, ()) if not partners[k]]
        free = [k for k in free if k > last] or free  # of twins, the next in order
        are_all_there = counts[sentence.text] == len(by_text.get(sentence.text, ()))
        is_clear = are_all_there or len({tuple(gold[k].record.phrases) for k in free}) == 1
        if sentence.record.id is None and not gold_is_partial and not (free and is_clear):
            raise _unpaired(
                predicted,
                gold,
                "this one has no id (--comments writes one) that tells which it is",
                path,
                sentence.line,
            )
        if free:
            last = free[0]
            partners[last] = sentence
    if not any(partners) and predicted:
        raise _unpaired(predicted, gold, "they share no id and no text", path, 1)
    if (
        gold_is_partial
        and None in partners
        and all(sentence.record.id is None for sentence in predicted)
    ):
        cause = f"none is the gold's of line {gold[partners.index(None)].line}"
        raise _unpaired(predicted, gold, cause, path, 1)
    return partners


def _are_others(first: Marked, second: Marked) -> bool:
    """Whether two sentences differ in both their text and their id."""
    names = first.record.id, second.record.id
    return first.text != second.text and None not in names and str(names[0]) != str(names[1])


def _unpaired(
    ours: list[Marked], gold: list[Marked], cause: str, path: str, line: int
) -> InputError:
    sizes = f"the file has {len(ours):,} sentences and the gold has {len(gold):,}"
    return InputError(f"{sizes}, and {cause}. Check that the files belong together", path, line)
