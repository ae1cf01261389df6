"""A language's code, as each family of models spells it."""

import re
from collections.abc import Collection

from phraseproj_cp.data.errors import InputError

_CODE = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,2}")


def require_code(code: str) -> None:
    import langcodes

    if not (_CODE.fullmatch(code) and langcodes.tag_is_valid(code)):
        raise InputError(f"'{code}' is not a language's code. Give one such as de, sw or pt-BR")


def english_name(code: str) -> str:
    import langcodes

    require_code(code)
    return str(langcodes.get(code).display_name("en"))


def among(code: str, known: Collection[str]) -> str | None:
    """The model's own code for it, such as `deu_Latn` for `de`. Another script is no match."""
    import langcodes

    if code in known:
        return code
    wanted = langcodes.get(code).prefer_macrolanguage().maximize()
    fits = []
    for own in filter(langcodes.tag_is_valid, sorted(known)):
        theirs = langcodes.get(own).prefer_macrolanguage().maximize()
        if (theirs.language, theirs.script) == (wanted.language, wanted.script):
            fits.append((theirs.territory != wanted.territory, len(own), own))
    return min(fits)[2] if fits else None
