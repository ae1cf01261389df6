"""Where an answer stands in its context, from its text and its start."""

import re

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats import characters

_NEAR = 5  # characters; among several places with an answer's text, one this near settles it


def ends_inclusive(answer: Json) -> bool:
    return int(answer["answer_end"]) == int(answer["answer_start"]) + len(answer["text"]) - 1


def located(answer: Json, context: str, name: str, lenient: bool, notes: set[str]) -> Span | None:
    """The place of an answer to the question `name`. If `lenient`, a bad answer gives None."""
    try:
        return _place(answer, context, notes)
    except InputError as error:
        if not lenient:
            advice = "With --skip-invalid, only this answer is left out"
            raise InputError(f"question {name}: {error.message}. {advice}") from None
        notes.add(f"an answer to question {name} is left out: {error.message}")
        return None


def _place(answer: Json, context: str, notes: set[str]) -> Span:
    try:
        start, text = int(answer["answer_start"]), answer["text"] + ""
        if "answer_end" in answer:
            ends_inclusive(answer)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        advice = 'An answer needs a "text" and an "answer_start"'
        raise InputError(f"something is missing or misshapen ({error!r}). {advice}") from None
    if text.strip() and (start < 0 or not context.startswith(text, start)):
        starts = _likely_starts(text, start, context)
        if len(starts) == 1:
            notes.add("an answer_start that was off is mended, where the answer's text settles it")
            return starts[0], starts[0] + len(text)
    characters.require_inside(context, start, start + len(text))
    characters.require_text(text, context, start, start + len(text))
    return start, start + len(text)


def _likely_starts(text: str, stated_start: int, context: str) -> list[int]:
    """Where an answer may be meant to start, given that its text is not at the stated place."""
    stated = stated_start, stated_start + len(text)
    starts = [match.start() for match in re.finditer(f"(?={re.escape(text)})", context)]
    [(recounted_start, _)] = characters.recounted(context, [stated], [text])
    if recounted_start in starts:
        return [recounted_start]
    near = [start for start in starts if abs(start - stated_start) <= _NEAR]
    is_nearly_right = stated_start >= 0 and characters.says(text, context[slice(*stated)])
    return near if near or is_nearly_right else starts
