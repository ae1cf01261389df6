"""What one file of corrections says of one sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from phraseproj_cp.corpus.corrections import things
from phraseproj_cp.corpus.corrections.decisions import Decision, standing
from phraseproj_cp.corpus.corrections.earlier.lines import OldLine


@dataclass(frozen=True)
class Given:
    """Its texts are `letters`, by which its sentence is found."""

    path: str
    line: int
    id: str | None
    text: str
    """The translation that it shows."""
    text_in_files: str
    """The translation that its sentence had before any person rewrote it."""
    annotated: str | None = None
    number: int | None = None
    decisions: Sequence[Decision] = ()
    old: OldLine | None = None
    """A download of an earlier format becomes decisions only once its sentence is known."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def is_whole(self) -> bool:
        """Whether it is a record of another format than the page's."""
        return self.annotated is None and self.old is None

    @property
    def rewrites(self) -> bool:
        if self.old:
            return self.old.review.rewriting is not None
        return bool(standing(self.decisions).get(things.TRANSLATION))

    def labels(self, also_unchanged: bool) -> Iterator[tuple[str, str]]:
        """The layer and the label of each span that it adds or relabels."""
        if self.old:
            yield from ((mark.layer, mark.label) for mark, _ in self.old.added)
            fixes = [*self.old.fixes, *self.old.review.relabelled]
            yield from ((fix.phrase.layer, fix.label) for fix in fixes if fix.label)
        for thing, rivals in standing(self.decisions).items():
            for _, value in rivals:
                yield from ((mark.layer, mark.label) for mark in value.marks)
                is_of_span = things.kind_of(thing) in (things.PHRASE, things.ADDED)
                if is_of_span and value.label and (also_unchanged or value.label != value.was):
                    yield value.layer, value.label
