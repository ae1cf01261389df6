"""An annotated file's spans in terms that any tokenisation shares, and pairing two files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.relation import Relation, side_of
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.characters import squeezed_record
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.record import ANCHORS, Record
from phraseproj_cp.pairing.files import reader_options
from phraseproj_cp.settings import Settings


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
        """For each phrase. The pieces of a span all have the mark of the whole."""
        phrases = self.record.phrases
        places = self.places if by_characters else [phrase[:2] for phrase in phrases]
        found = [
            [Mark(*place, node) for node in p.nodes if not p.label]
            if self.unit == "node"
            else [Mark(*place, p.label, p.layer * layered)] * (p.layer != ANCHORS)
            for place, p in zip(places, phrases)
        ]
        for group in self.record.pieces:
            pieces = tuple(sorted(places[k] for k in group))
            whole = Mark(pieces[0][0], pieces[-1][1], *found[group[0]][0][2:4])
            for k in group:
                found[k] = [whole._replace(pieces=pieces * (len(pieces) > 1))]
        return found

    def relations(self, marks: Sequence[list[Mark]]) -> set[tuple[Any, ...]]:
        """Each by its label and its arguments. One that is an argument counts by its spans."""
        relations = self.record.relations

        def described(k: int, depth: int) -> Any:
            if k >= 0:
                return marks[k][0]
            relation = relations[~k]
            own = [
                (role, described(j, depth + 1))
                for role, (_, j) in zip(_roles(relation), relation.arguments)
                if j >= 0 or not depth
            ]
            return relation.kind, relation.label, relation.value, frozenset(own)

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


def read_marked(path: str, settings: Settings) -> Iterator[Marked]:
    options = reader_options(settings)._replace(has_links=True, concepts=False)
    with Source(path) as source:
        form = recognise(source, settings.annotated_format, options)
        unit = "node" if form.holds == ("graphs",) else "answer" if form.has_questions else "span"
        for line, text in form.records(source):
            try:
                record = form.read(text)
            except InputError as error:
                raise error.at(path, line) from None
            record.rest = None
            yield Marked(line, record, *squeezed_record(record), unit)


def comparable(a: Marked, b: Marked) -> bool:
    same = a.text == b.text or len(a.record.tokens) == len(b.record.tokens)
    return same and (a.unit == "node") == (b.unit == "node")


def paired(predicted: list[Marked], gold: list[Marked], path: str) -> list[Marked | None]:
    """For each gold sentence: by position if both files have all, or else by id, text or number."""
    if len(predicted) == len(gold) and not any(map(_are_others, predicted, gold)):
        return [*predicted]
    by_text, by_id = defaultdict(list), defaultdict(list)
    for k, theirs in enumerate(gold):
        by_text[theirs.text].append(k)
        by_id[str(k + 1 if theirs.record.id is None else theirs.record.id)].append(k)
    found: list[Marked | None] = [None] * len(gold)
    partial, left = len(predicted) > len(gold), []
    for number, ours in enumerate(predicted, 1):
        name = ours.record.id
        named = by_id.get(str(number if name is None and partial else name), ())
        sure = [k for k in named if gold[k].text == ours.text]
        if name is not None and ours.text not in by_text:
            sure = [k for k in named if not partial or gold[k].record.id is not None]
        if free := [k for k in sure if not found[k]]:
            found[free[0]] = ours
        else:
            left.append(ours)
    for ours in left:
        free = [k for k in by_text.get(ours.text, ()) if not found[k]]
        if ours.record.id is None and not partial and len(free) != 1:
            raise _unpaired(
                predicted, gold, "this one has no id that tells which it is", path, ours.line
            )
        if free:
            found[free[0]] = ours
    if not any(found) and predicted:
        raise _unpaired(predicted, gold, "they share no id and no text", path, 1)
    if partial and None in found and all(ours.record.id is None for ours in predicted):
        cause = f"none is the gold's of line {gold[found.index(None)].line}"
        raise _unpaired(predicted, gold, cause, path, 1)
    return found


def _are_others(a: Marked, b: Marked) -> bool:
    names = a.record.id, b.record.id
    return a.text != b.text and None not in names and str(names[0]) != str(names[1])


def _unpaired(
    ours: list[Marked], gold: list[Marked], cause: str, path: str, line: int
) -> InputError:
    sizes = f"the file has {len(ours):,} sentences and the gold has {len(gold):,}"
    return InputError(f"{sizes}, and {cause}. Check that the files belong together", path, line)
