"""Making decisions of a sentence's old downloads, so that they give what they always gave.

Such a download repeats, as *inherited*, what its page showed as corrected. That copy gives way to
anyone who has seen the same statement, and has changed it or taken it back.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.core.letters import edges, letters
from phraseproj_cp.core.sentence import Sentence, overlap, touched
from phraseproj_cp.corpus.corrections import things
from phraseproj_cp.corpus.corrections.decisions import Decision, Value, id_of
from phraseproj_cp.corpus.corrections.earlier.lines import Fix, OldLine
from phraseproj_cp.corpus.corrections.earlier.tokens import tokens_of_format_1


@dataclass(frozen=True)
class _Statement:
    about: str
    value: Value = field(compare=False)
    id: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", id_of(self.about, self.value))


class _Download(NamedTuple):
    line: OldLine
    place: str
    statements: dict[_Statement, bool]
    """Each, and whether it is inherited."""

    def earlier_drafts(self, downloads: Sequence["_Download"]) -> list["_Download"]:
        """The same person's earlier downloads from the same page."""
        draft, serial = self.line.review.draft, self.line.review.serial
        return [
            other
            for other in downloads
            if draft and other.line.review.draft == draft and other.line.review.serial < serial
        ]

    def seen(self, downloads: Sequence["_Download"]) -> set[str]:
        """The fingerprints of the corrections that its maker had before them."""
        drafts = self.earlier_drafts(downloads)
        return {*self.line.supersedes, *(draft.line.fingerprint for draft in drafts)}


def decisions_of(lines: Sequence[tuple[OldLine, str]], sentence: Sentence) -> list[Decision]:
    """What stands of these lines, each given with its place.

    The last decision has seen them all, so that they do not count again beside a later download.
    """
    downloads = [_Download(line, place, dict(_statements(line, sentence))) for line, place in lines]
    replaced = {name for download in downloads for name in download.seen(downloads)}
    current = [download for download in downloads if download.line.fingerprint not in replaced]
    left = [
        (statement, download)
        for download in current
        for statement in download.statements
        if not any(_undoes(other, statement, download, downloads) for other in current)
    ]
    changed = {
        statement.about for statement, download in left if not download.statements[statement]
    }
    decisions: dict[_Statement, Decision] = {}
    for statement, download in left:
        if not (download.statements[statement] and statement.about in changed):
            earlier = decisions.get(statement)
            seen = {*(earlier.seen if earlier else ()), *_beside(statement, download)}
            decisions[statement] = Decision(
                statement.id,
                statement.about,
                statement.value,
                seen=tuple(sorted(seen)),
                place=download.place,
            )
    fingerprints = replaced | {download.line.fingerprint for download in downloads}
    return [*decisions.values(), replacing(fingerprints)]


def replacing(fingerprints: set[str]) -> Decision:
    """A decision that sets aside old downloads and whole sentences."""
    seen = tuple(sorted(fingerprints))
    return Decision(hash_of(ascii(seen), 12), things.ALL, None, seen=seen)


def _beside(statement: _Statement, download: _Download) -> Iterator[str]:
    """The ids of the download's other spans on the same words."""
    span = statement.value.span
    for other in download.statements:
        if span and other.value.span and other != statement and overlap(span, other.value.span):
            yield other.id


def _undoes(
    other: _Download, statement: _Statement, download: _Download, downloads: Sequence[_Download]
) -> bool:
    """Whether a download only repeats a statement, which the other's maker has since undone."""
    if statement in other.statements:
        return False
    seen, supersedes = other.seen(downloads), set(download.line.supersedes)
    drafts = [
        draft for draft in download.earlier_drafts(downloads) if draft.line.fingerprint in seen
    ]
    if any(statement in draft.statements for draft in drafts):
        return True
    with_it = [earlier for earlier in downloads if statement in earlier.statements]
    was_seen = any(earlier.line.fingerprint in seen for earlier in with_it)
    is_said_since = any(
        earlier.line.fingerprint in supersedes - seen and not earlier.statements[statement]
        for earlier in with_it
    )
    had_same_page = bool(supersedes) and seen >= supersedes
    return download.statements[statement] and (had_same_page or (was_seen and not is_said_since))


def _statements(line: OldLine, sentence: Sentence) -> Iterator[tuple[_Statement, bool]]:
    """All that a line says, and whether each is inherited."""
    on, review, names = tuple(line.translation), line.review, things.of_rows(sentence)
    if letters("".join(on)) == letters("".join(sentence.translation)):
        on = tuple(sentence.translation)  # the line's own are cut at its spans
    if review.rewriting:
        text = Value(text=review.rewriting.text)
        yield _Statement(things.TRANSLATION, text), review.rewriting.inherited
    if review.rejected:
        yield _Statement(things.REJECTION, Value()), review.rejection_inherited
    for fix in (*line.fixes, *review.relabelled):
        was, layer = fix.phrase.label, fix.phrase.layer
        value = Value(None, fix.span, fix.label or was, was, layer, fix.phrase.nodes)
        for name in _names_of(fix, line, sentence, names) or [f"{things.PHRASE} {was}"]:
            yield (
                _Statement(name, replace(value, on=on) if fix in line.fixes else value),
                fix.inherited,
            )
    arguments = names[: len(sentence.phrases)]
    for mark, is_inherited in line.added:
        arguments.append(things.of_added(mark))
        value = Value(on, mark.place, mark.label, None, mark.layer, mark.nodes)
        yield _Statement(arguments[-1], value), is_inherited
    for index, label, is_inherited in line.edits:
        yield _Statement(things.of_relation(index), Value(label=label)), is_inherited
    for relation in line.rewired:
        if all(0 <= index < len(arguments) for _, index in relation.arguments):
            head, tail = (arguments[index] for _, index in relation.arguments)
            value = Value(label=relation.label, ends=(head, tail))
            yield (
                _Statement(things.of_new_relation(head, tail), value),
                relation in review.inherited_relations,
            )


def _names_of(fix: Fix, line: OldLine, sentence: Sentence, names: Sequence[str]) -> list[str]:
    """The things that a fix is about. `names` are those of the sentence's rows."""
    wanted = fix.phrase
    if wanted.start == wanted.end and wanted.nodes:
        return [things.of_node(wanted.nodes[0])]
    tokens = line.tokens or tokens_of_format_1(sentence)
    if letters("".join(tokens)) != letters("".join(sentence.tokens)):
        is_in_range = 0 <= wanted.start < wanted.end <= len(tokens)
        return (
            things.of_phrases(tokens, [wanted], sentence.context.has_answers) if is_in_range else []
        )
    ours, theirs = edges(sentence.tokens), edges(tokens)
    in_place = [
        (name, phrase)
        for name, phrase in zip(names, sentence.phrases)
        if touched((ours[phrase.start], ours[phrase.end]), theirs) == wanted.place
        and (phrase.layer, phrase.nodes) == (wanted.layer, wanted.nodes)
    ]
    # The label tells phrases on the same words apart. That of an AMR phrase only describes it.
    found = [name for name, phrase in in_place if phrase.nodes or phrase.label == wanted.label]
    if not found and len(in_place) == 1 and not sentence.context.has_answers:
        found = [name for name, _ in in_place]
    return found if fix.twin is None else found[fix.twin : fix.twin + 1]
