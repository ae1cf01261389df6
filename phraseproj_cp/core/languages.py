"""Languages' codes. `langcodes` is imported late, as most runs need none of its tables."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from phraseproj_cp.core.errors import InputError

_CODE = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,2}")


@cache
def language_of(code: str) -> str:
    """A code without its script and country, as it is written: `pt` for `pt-BR`."""
    if code.isalpha():
        return code.lower()
    import langcodes

    try:
        return langcodes.get(code, normalize=False).language or "und"
    except ValueError:  # it is no code, which is told where it is given
        return code.lower()


def is_code(code: str) -> bool:
    import langcodes

    return bool(_CODE.fullmatch(code) and langcodes.tag_is_valid(code))


def require_code(code: str) -> None:
    if not is_code(code):
        raise InputError(
            f"'{code}' is not a language's code. Give one such as de, sw or pt-BR. If it is the "
            f"translator's own, put the usual code before it, as in es={code}"
        )


def standardized(code: str) -> str:
    """The usual form of a code: `zh` for `cmn`."""
    import langcodes

    return str(langcodes.standardize_tag(code, macro=True))


def english_name(code: str) -> str:
    import langcodes

    return str(langcodes.get(code).display_name("en"))


def language_named(words: str) -> str | None:
    """The code of the language that a heading names, by a code or in English, if it names one."""
    import langcodes

    if is_code(words) and len(language_of(words)) == 2:
        return str(langcodes.standardize_tag(words))
    with suppress(LookupError):
        code = str(langcodes.find(words, "en"))
        if english_name(code).lower() == words.lower():
            return code
    # Most words of three letters are some small language's code.
    return base_language(words) if is_code(words) and len(base_language(words)) == 2 else None


def base_language(code: str) -> str:
    """A code without its script and country, in its usual form: `zh` for `cmn-Hans`."""
    return str(maximized(code).language)


def maximized(code: str) -> Any:
    """The language with its likeliest script and country."""
    import langcodes

    return langcodes.get(code).prefer_macrolanguage().maximize()
