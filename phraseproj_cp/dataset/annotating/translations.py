"""The user's texts in the tagger's language."""

from typing import NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import FILTERED, UNTRANSLATED
from phraseproj_cp.dataset.annotating.texts import OwnFile
from phraseproj_cp.dataset.annotating.tidying import on_one_line
from phraseproj_cp.dataset.names import filled
from phraseproj_cp.dataset.plan import Plan
from phraseproj_cp.settings import Settings
from phraseproj_cp.translation.given import Screen, read_translations
from phraseproj_cp.translation.translators.base import Direction
from phraseproj_cp.translation.work import Work


class Translated(NamedTuple):
    """Of one file."""

    versions: list[list[str]]
    """For each text, its translations. One that failed has none."""
    reasons: list[str]
    """For each text, why it would have none."""
    facts: Json
    """What the card is to say of them."""


def translations_of(plan: Plan, direction: Direction, index: int, file: OwnFile) -> Translated:
    """For the file with this index among the plan's."""
    part, pattern = plan.parts[direction][index], plan.translation.pattern
    if not plan.translation.is_needed:
        texts = [[text.written] for text in file.texts]
        translated = Translated(texts, [FILTERED] * len(texts), {})
    elif pattern:
        path = filled(pattern, direction.to, part.names)
        translated = _given(file, path, part.settings, direction)
    else:
        translated = _made(plan.work(direction, index), plan.translation_count(index))
    distinct = [
        [*{on_one_line(text): text for text in of_text if text.strip()}.values()]
        for of_text in translated.versions
    ]
    return translated._replace(versions=distinct)


def _made(work: Work, count: int) -> Translated:
    made = work.run()
    versions = [
        [] if of_text.left_out else [of_text.version(number)[0] for number in range(count)]
        for of_text in made
    ]
    reasons = [of_text.left_out or UNTRANSLATED for of_text in made]
    edited = sum(of_text.is_edited for of_text in made)
    return Translated(versions, reasons, work.counts() | {"edited": edited})


def _given(file: OwnFile, path: str, settings: Settings, direction: Direction) -> Translated:
    lines, screen = (
        _given_lines(file, path, settings, direction.to),
        Screen(direction, path, "--from"),
    )
    if settings.believes_files:
        texts = [text for _, text in lines]
    else:
        texts = screen.lines(file.originals, lines)
    reason = UNTRANSLATED if settings.min_parallel is None else FILTERED
    return Translated([[text] for text in texts], [reason] * len(texts), screen.counts())


def _given_lines(
    file: OwnFile, path: str, settings: Settings, language: str
) -> list[tuple[int, str]]:
    """A given translation for each text. Empty lines may stand where the text has them, or not."""
    lines = read_translations(path, settings.translation_format, language)
    while len(lines) > file.line_count and not lines[-1][1].strip():
        lines.pop()
    if len(file.originals) < file.line_count == len(lines):
        return [lines[original.raw[0] - 1] for original in file.originals]
    if len(lines) != len(file.originals):
        raise InputError(
            f"this has {len(lines):,} translations, and {file.path} has {len(file.originals):,} "
            "texts. Give a line for each",
            path,
        )
    return lines
