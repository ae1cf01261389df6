"""A language's code, as each family of models spells it."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from phraseproj_cp.core.errors import InputError

_CODE = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,2}")
# What models call a language, where the standard's own aliases do not lead there.
_OTHER_NAMES = {
    "nb": ["no"],
    "no": ["nb"],
    "nso": ["ns"],
    "ps": ["pbt"],
    "ff": ["fuv"],
    "fil": ["tl"],
    "qu": ["quy"],
    "kr": ["knc"],
    "mg": ["plt"],
}
_SAME_SCRIPT = {"Kore": "Hang"}  # Korean is Hangul, with or without Han characters


def is_code(code: str) -> bool:
    import langcodes

    return bool(_CODE.fullmatch(code) and langcodes.tag_is_valid(code))


def require_code(code: str) -> None:
    if not is_code(code):
        raise InputError(
            f"'{code}' is not a language's code. Give one such as de, sw or pt-BR. If it is the "
            f"translator's own, put the usual code before it, as in es={code}"
        )


def english_name(code: str) -> str:
    import langcodes

    return str(langcodes.get(code).display_name("en"))


def language_named(words: str) -> str | None:
    """The code of the language that a heading names, by a code or in English, if it names one."""
    import langcodes

    if is_code(words) and len(re.split("[-_]", words)[0]) == 2:
        return str(langcodes.standardize_tag(words))
    with suppress(LookupError):
        code = str(langcodes.find(words, "en"))
        if english_name(code).lower() == words.lower():
            return code
    # Most words of three letters are some small language's code.
    return base_language(words) if is_code(words) and len(base_language(words)) == 2 else None


def base_language(code: str) -> str:
    """A code without its script and country, in its usual form: `zh` for `cmn-Hans`."""
    return str(_maximized(code).language)


def _maximized(code: str) -> Any:
    """The language with its likeliest script and country."""
    import langcodes

    return langcodes.get(code).prefer_macrolanguage().maximize()


def _written_form(code: str) -> tuple[str, str]:
    language = _maximized(code)
    return language.language, _SAME_SCRIPT.get(language.script, language.script)


def among(code: str, known: Collection[str]) -> str | None:
    """The model's own code for a language, such as `deu_Latn` for `de`. The script must agree."""
    if code in known:
        return code
    if not is_code(code):
        return None
    fitting = [own for own in known if is_code(own) and _written_form(own) == _written_form(code)]
    if fitting:
        return min(fitting, key=lambda own: _distance(code, own))
    for other in _OTHER_NAMES.get(base_language(code), ()):
        for own in sorted(known):
            if own.partition("_")[0] == other or (is_code(own) and base_language(own) == other):
                return own
    return None


def _distance(code: str, own: str) -> tuple[bool, bool, int, str]:
    """Best is a code that names the same country, and then one that names none."""
    import langcodes

    wanted, named = langcodes.get(code).territory, langcodes.get(own).territory
    return named != wanted, named is not None, len(own), own
