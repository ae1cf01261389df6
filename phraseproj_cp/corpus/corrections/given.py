"""What one file of corrections says of one sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from phraseproj_cp.core.relation import Relation
from phraseproj_cp.core.sentence import Edit, Phrase, Span


class Fix(NamedTuple):
    """Of one phrase of the annotated sentence."""

    phrase: Phrase
    span: Span | None
    label: str | None = None
    """A new one."""
    twin: int | None = None
    """Which it is, of the phrases that have the same tokens and label. None is all of them."""
    inherited: bool = False
    """The page showed it as corrected already, and the person left it so."""


class Rewriting(NamedTuple):
    """A person's own translation of a sentence."""

    text: str
    replaces: str
    """The `letters` of the translation that the files have."""
    inherited: bool = False


class Review(NamedTuple):
    """What a download of format 3 says beyond spans and relations."""

    rewriting: Rewriting | None = None
    rejected: bool = False
    rejection_inherited: bool = False
    relabelled: Sequence[Fix] = ()
    """Phrases with a new label whose spans are not checked."""
    inherited_relations: Sequence[Relation] = ()
    """Those of `rewired` that the page showed already."""
    draft: str = ""
    """Shared by the downloads of one person's work on one sentence."""
    serial: int = 0
    """Of a draft's downloads, that with the highest counts."""


@dataclass(frozen=True)
class Given:
    """What one file says of one translation. Spans count the `letters` of its text."""

    path: str
    line: int
    id: str | None
    text: str
    whole: list[Phrase] | None = None
    whole_relations: Sequence[Relation] | None = None
    fixes: Sequence[Fix] = ()
    added: Sequence[tuple[Phrase, bool]] = ()
    """Each, and whether it is inherited."""
    edits: Sequence[tuple[int, Edit, bool]] = ()
    rewired: Sequence[Relation] = ()
    """Arguments count the sentence's phrases, and then `added`."""
    tokens: Sequence[str] | None = None
    """The annotated tokens that `fixes` count. In format 1 they are version 0.2.0's."""
    number: int | None = None
    supersedes: Sequence[str] = ()
    review: Review = field(default_factory=Review)
    fingerprint: str = ""
    """A hash of what it said when it was read, so that a file may be renamed or joined."""

    @property
    def text_in_files(self) -> str:
        """The `letters` of the translation that its sentence had before any person rewrote it."""
        return self.review.rewriting.replaces if self.review.rewriting else self.text

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    def labelled_phrases(self) -> list[Phrase]:
        """The phrases that it gives or relabels, each with the label that it is to have."""
        relabelled = [
            replace(fix.phrase, label=fix.label)
            for fix in (*self.fixes, *self.review.relabelled)
            if fix.label
        ]
        return [*(self.whole or ()), *(phrase for phrase, _ in self.added), *relabelled]
