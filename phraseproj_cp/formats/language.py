"""Fields that name the record's language, which is no longer true of its translation."""

import re
from typing import Any

from phraseproj_cp.core.languages import language_of
from phraseproj_cp.formats.record import Translation

_KEY = re.compile(r"(?i)locale|lang(?:uage)?(?:[-_]?(?:code|id|tag))?")
_VALUE = re.compile(r"(?i)[a-z]{2,3}(?:[-_][a-z0-9]{2,8}){0,2}|english")


def names_language(key: str, value: Any) -> bool:
    return isinstance(value, str) and bool(_KEY.fullmatch(key) and _VALUE.fullmatch(value))


def translated(fields: dict[str, Any], translation: Translation, notes: set[str]) -> dict[str, Any]:
    """The fields, in which one that names a language names the translation's, or is removed."""
    new_fields, language = dict(fields), translation.language
    if translation.is_as_read:
        return new_fields
    for key in [key for key, value in fields.items() if names_language(key, value)]:
        if language is None:
            del new_fields[key]
            notes.add(
                f'the field "{key}" names the annotated language: removed. '
                "With --tokenize LANG it names the translation's"
            )
        elif language_of(fields[key]) != language.lower():
            new_fields[key] = language
    return new_fields
