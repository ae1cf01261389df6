"""Reading a translation of lines that has each record's questions after it."""

from collections.abc import Iterator
from itertools import islice

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw
from phraseproj_cp.formats.reader import Reader


def grouped(
    reader: Reader, records: list[Raw], lines: list[Raw], path: str
) -> Iterator[Raw] | None:
    """The lines of each record, as one text; or None if there is only one to a record."""
    last_filled = max((number for number, text in lines if text.strip()), default=0)
    if last_filled <= len(records):
        return None
    counts = [1 + _question_count(reader, text) for _, text in records]
    if not last_filled <= sum(counts) <= len(lines):
        raise InputError(
            f"the file has {last_filled:,} lines, for {len(records):,} records with "
            f"{sum(counts) - len(records):,} questions. Give a line for each record, alone or "
            "followed by one for each of its questions, as 'phraseproj text' writes them",
            path,
            min(last_filled, sum(counts) + 1),
        )
    rest = iter(lines)
    groups = ([*islice(rest, count)] for count in counts)
    return ((group[0][0], "\n".join(text for _, text in group)) for group in groups)


def _question_count(reader: Reader, text: str) -> int:
    try:
        return len(reader.read(text).questions)
    except InputError:  # reported when the record is parsed
        return 0
