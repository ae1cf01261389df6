"""A correction's fingerprint. Downloads name earlier corrections by it, so it must never change.

It is a hash of a text that looks like Python's own for some classes, as that is how it began. The
text is written out here, so that those classes are free to change.
"""

from collections.abc import Iterable

from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.corpus.corrections.earlier.lines import Fix, OldLine, Review


def of_download(line: OldLine) -> str:
    return hash_of(_download(line), 12)


def of_whole(
    name: str | None, text: str, marks: Iterable[Phrase], relations: Iterable[Relation] | None
) -> str:
    """Of a whole sentence, from a file of any other format."""
    written = (
        f"Given(path='', line=0, id={name!a}, text={text!a}, whole={_list(map(_phrase, marks))}, "
        f"whole_relations={_as_read(relations) if relations is not None else None}, "
        "fixes=(), added=(), edits=(), rewired=(), tokens=None, number=None, supersedes=())"
    )
    return hash_of(written, 12)


def _as_read(relations: Iterable[Relation]) -> str:
    """A format with no place for relations gave an empty tuple."""
    return "()" if relations == () else _list(map(_relation, relations))


def _download(line: OldLine) -> str:
    added = (f"({_phrase(phrase)}, {inherited})" for phrase, inherited in line.added)
    tokens = None if line.tokens is None else list(line.tokens)
    text = (
        f"Given(path='', line=0, id={line.id!a}, text={line.text!a}, "
        f"whole=None, whole_relations=None, fixes={_list(map(_fix, line.fixes))}, "
        f"added={_list(added)}, edits={list(line.edits)!a}, "
        f"rewired={_list(map(_relation, line.rewired))}, tokens={tokens!a}, "
        f"number={line.number}, supersedes={list(line.supersedes)!a})"
    )
    return text if line.review == Review() else text + _review(line.review)


def _review(review: Review) -> str:
    rewriting = review.rewriting and (
        f"Rewriting(text={review.rewriting.text!a}, replaces={review.rewriting.replaces!a}, "
        f"inherited={review.rewriting.inherited})"
    )
    return (
        f"Review(rewriting={rewriting}, rejected={review.rejected}, "
        f"rejection_inherited={review.rejection_inherited}, "
        f"relabelled={_tuple(map(_fix, review.relabelled))}, "
        f"inherited_relations={_tuple(map(_relation, review.inherited_relations))}, "
        f"draft={review.draft!a}, serial={review.serial})"
    )


def _fix(fix: Fix) -> str:
    return (
        f"Fix(phrase={_phrase(fix.phrase)}, span={fix.span}, label={fix.label!a}, "
        f"twin={fix.twin}, inherited={fix.inherited})"
    )


def _phrase(phrase: Phrase) -> str:
    """The layer has no part in it."""
    return (
        f"Phrase(start={phrase.start}, end={phrase.end}, label={phrase.label!a}, "
        f"nodes={phrase.nodes!a})"
    )


def _relation(relation: Relation) -> str:
    return (
        f"Relation(kind={relation.kind!a}, label={relation.label!a}, "
        f"arguments={relation.arguments!a}, value={relation.value!a}, form={relation.form!a}, "
        f"plain={relation.plain})"
    )


def _list(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def _tuple(items: Iterable[str]) -> str:
    listed = list(items)
    return f"({', '.join(listed)}{',' if len(listed) == 1 else ''})"
