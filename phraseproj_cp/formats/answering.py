"""Where an answer stands in its context, from its text and its start."""

import re
from typing import Any

from phraseproj_cp.data.errors import InputError
from phraseproj_cp.data.sentence import Span
from phraseproj_cp.formats import characters

Json = dict[str, Any]

_NEAR = 5  # characters; among several places with an answer's text, one this near settles it


def ends_inclusive(answer: Json) -> bool:
    return int(answer["answer_end"]) == int(answer["answer_start"]) + len(answer["text"]) - 1


def located(answer: Json, context: str, name: str, lenient: bool, notes: set[str]) -> Span | None:
    """Of the question `name`. If it is `lenient`, a bad answer is left out, and the rest stay."""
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
        start, said = int(answer["answer_start"]), answer["text"] + ""
        if "answer_end" in answer:
            ends_inclusive(answer)
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        advice = 'An answer needs a "text" and an "answer_start"'
        raise InputError(f"something is missing or misshapen ({error!r}). {advice}") from None
    place = start, start + len(said)
    if said.strip() and (start < 0 or not context.startswith(said, start)):
        found = [own.start() for own in re.finditer(f"(?={re.escape(said)})", context)]
        counted = characters.recounted(context, [place], [said])[0][0]
        near = [at for at in found if abs(at - start) <= _NEAR]
        agrees = start >= 0 and characters.says(said, context[slice(*place)])
        choices = [at for at in found if at == counted] or near or ([] if agrees else found)
        if len(choices) == 1:
            notes.add("an answer_start that was off is mended, where the answer's text settles it")
            return choices[0], choices[0] + len(said)
    characters.require_inside(context, *place)
    characters.require_text(said, context, *place)
    return place
