"""How each family of translation models is told its languages."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.languages import is_code
from phraseproj_cp.translation.translators.base import Direction
from phraseproj_cp.translation.translators.languages import among

# A language's token in the vocabulary. The group is its code.
_FIRST_TOKENS = (
    re.compile(r"__([a-z]{2,3})__"),  # M2M100
    re.compile(r"([a-z]{3}_[A-Z][a-z]{3})"),  # NLLB
    re.compile(r"([a-z]{2}_[A-Z]{2})"),  # mBART
)
_PREFIX_TOKENS = (
    re.compile(r">>(\w+)<<"),  # Marian
    re.compile(r"<2([a-z]{2,3}(?:_\w+)?)>"),  # MADLAD
)
# The tasks of the original T5, for a converted folder, which does not list them.
_T5_TASKS = {
    f"translation_en_to_{code}": {"prefix": f"translate English to {name}: "}
    for code, name in (("de", "German"), ("fr", "French"), ("ro", "Romanian"))
}


class LanguageMarkers(NamedTuple):
    """What tells a model to translate in one direction."""

    prefix: str = ""
    """Goes before the text."""
    origin: str | None = None
    """The tokenizer's `src_lang`."""
    first_token: str | None = None
    """Of the translation."""


def steering_for(
    direction: Direction, tokenizer: Any, config: Mapping[str, Any] | None
) -> LanguageMarkers:
    """Raises InputError, whose message goes after the model's name, if it lacks a language."""
    origin, to = direction.told
    vocabulary = [*tokenizer.get_vocab(), *getattr(tokenizer, "lang_token_to_id", ())]
    if hasattr(tokenizer, "src_lang") and (tokens := _tokens_by_code(vocabulary, _FIRST_TOKENS)):
        return LanguageMarkers("", _own_code(origin, tokens), tokens[_own_code(to, tokens)])
    is_marian = hasattr(tokenizer, "source_lang")
    if is_marian:
        _require_stated(origin, tokenizer.source_lang)
    if tokens := _tokens_by_code(vocabulary, _PREFIX_TOKENS):
        return LanguageMarkers(f"{tokens[_own_code(to, tokens)]} ")
    if is_marian:
        _require_stated(to, tokenizer.target_lang)
        return LanguageMarkers()
    tasks = _T5_TASKS if config is None else config.get("task_specific_params") or {}
    return LanguageMarkers(_task_prefix(origin, to, tasks))


def _tokens_by_code(
    vocabulary: Collection[str], patterns: Collection[re.Pattern[str]]
) -> dict[str, str]:
    for pattern in patterns:
        if matches := [*filter(None, map(pattern.fullmatch, vocabulary))]:
            return {match[1]: match[0] for match in matches}
    return {}


def _own_code(code: str, known: Collection[str]) -> str:
    if found := among(code, known):
        return found
    some = ", ".join(sorted(known)[:12]) + (" and more" if len(known) > 12 else "")
    raise InputError(f"lacks the language '{code}' there. It has: {some}")


def _require_stated(code: str, stated: str | None) -> None:
    """Check a side of a Marian model. One that names a family of languages cannot be checked."""
    import langcodes

    codes = (stated or "").split("+")
    if all(map(is_code, codes)):
        names = [langcodes.get(side).display_name("en") for side in codes]
        if not any("language" in name.lower() for name in names):  # as "Romance languages"
            _own_code(code, codes)


def _task_prefix(origin: str, to: str, tasks: Mapping[str, Any]) -> str:
    prefixes: dict[str, dict[str, str]] = {}
    for name, task in tasks.items():
        if languages := re.fullmatch(r"translation_(\w+)_to_(\w+)", name):
            prefixes.setdefault(languages[1], {})[languages[2]] = task["prefix"]
    if not prefixes:
        raise InputError("does not say how its language is chosen. Give a translation model")
    from_origin = prefixes[_own_code(origin, prefixes)]
    return from_origin[_own_code(to, from_origin)]
