"""Annotated records beside the translations that a translator has made, as pairs to project."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, require_readable
from phraseproj_cp.corpus.pairing import Pairing
from phraseproj_cp.corpus.pairs import Pair
from phraseproj_cp.dataset.inputs import InputFile
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.formats.record import Translation
from phraseproj_cp.formats.words import Words
from phraseproj_cp.translation.originals import Original, Versions


@dataclass(frozen=True)
class Renaming:
    """Gives the ids of a further translation, which no record has.

    The second translation of `a` is `a-2`. A number stays one: that of 7 is 2007, in a file whose
    ids have up to three digits.
    """

    suffix: str
    summand: int

    @classmethod
    def beside(cls, ids: set[str | int | None], number: int) -> Self:
        """For the translation of that number, counted from 1."""
        texts = {name for name in ids if isinstance(name, str)}
        suffix = f"-{number}"
        while any(name + suffix in texts for name in texts):
            suffix = f"-{suffix}"
        digits = max((len(str(name)) for name in ids if isinstance(name, int)), default=0)
        return cls(suffix, number * 10**digits)

    def __call__(self, name: str | int) -> str | int:
        return name + self.suffix if isinstance(name, str) else name + self.summand


class MadeRow(NamedTuple):
    raw: Raw
    """The annotated record, which is parsed in a worker."""
    translation: Translation
    renaming: Renaming | None


@dataclass(frozen=True)
class MadePairing(Pairing):
    """A fault in a translation is told at its record."""

    schema: Reader
    path: str

    def __str__(self) -> str:
        return f"{self.schema}; translation: text"

    def pair(self, row: MadeRow) -> Pair:
        (line, text), translation, renaming = row
        place = self.path, line
        try:
            record = self.schema.read(text)
            require_readable("".join([translation.words.written, *translation.questions]))
        except InputError as error:
            raise error.at(*place) from None
        if renaming:
            record = self.schema.renamed(record, renaming)
        return Pair(record, translation, place, place)

    def id_in(self, row: MadeRow) -> str | int | None:
        _, text = row.raw
        name = self.schema.id_in(text.encode(errors="replace").decode())
        return row.renaming(name) if row.renaming and name is not None else name


def rows(file: InputFile, versions: Sequence[Versions], count: int) -> Iterator[MadeRow]:
    """Every record's first translation, then the second of those that have one, and so on.

    A record with a sentence that failed has an empty translation, so that it is reported.
    """
    ids = {_id_of(file.reader, original) for original in file.originals} if count > 1 else set()
    for number in range(count):
        renaming = Renaming.beside(ids, number + 1) if number else None
        for original, of_record in zip(file.originals, versions):
            text, *questions = texts = of_record.version(number)
            if all(texts != of_record.version(earlier) for earlier in range(number)):
                translation = Translation(
                    Words.raw(text),
                    questions,
                    left_out=of_record.left_out,
                    is_vouched_for=of_record.is_edited,
                )
                yield MadeRow(original.raw, translation, renaming)


def _id_of(reader: Reader, original: Original) -> str | int | None:
    _, text = original.raw
    name = reader.id_in(text)
    return reader.read(text).id if name is None and original.texts else name
