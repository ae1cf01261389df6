"""A language's code, as each family of models spells it."""

from collections.abc import Collection

from phraseproj_cp.core.languages import base_language, is_code, maximized, standardized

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
_REGIONAL = {"pt-BR": "pob"}  # codes of OPUS-MT that are in no standard
_SAME_SCRIPT = {"Kore": "Hang"}  # Korean is Hangul, with or without Han characters


def _written_form(code: str) -> tuple[str, str]:
    language = maximized(code)
    return language.language, _SAME_SCRIPT.get(language.script, language.script)


def among(code: str, known: Collection[str]) -> str | None:
    """The model's own code for a language, such as `deu_Latn` for `de`. The script must agree."""
    if code in known:
        return code
    if not is_code(code):
        return None
    if (regional := _REGIONAL.get(standardized(code))) in known:
        return regional
    fitting = [
        spelling
        for spelling in known
        if is_code(spelling) and _written_form(spelling) == _written_form(code)
    ]
    if fitting:
        return min(fitting, key=lambda spelling: _distance(code, spelling))
    for other in _OTHER_NAMES.get(base_language(code), ()):
        for spelling in sorted(known):
            if spelling.partition("_")[0] == other or (
                is_code(spelling) and base_language(spelling) == other
            ):
                return spelling
    return None


def _distance(code: str, spelling: str) -> tuple[bool, bool, int, str]:
    """Best is a code that names the same country, and then one that names none."""
    import langcodes

    wanted, named = langcodes.get(code).territory, langcodes.get(spelling).territory
    return named != wanted, named is not None, len(spelling), spelling
