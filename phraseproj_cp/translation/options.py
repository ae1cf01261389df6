"""The options of translating. The flags, the keywords and a config's keys are made from these."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.options import Option, option, options_of
from phraseproj_cp.core.plain_data import Json

PathLike = str | os.PathLike[str]
TranslatorFunction = Callable[[list[str], str, str], Sequence[str]]

WAYS = ("translator", "translator_command", "translations")  # of which a run takes one


@dataclass(frozen=True, kw_only=True)
class TranslationOptions:
    """How `transfer` and `annotate` get their translations."""

    translator: PathLike | TranslatorFunction | None = option(
        None,
        str,
        "a Hugging Face model (default: M2M100), or a chat server",
        "NAME|FOLDER|URL",
        in_config=False,
    )
    translator_model: str | None = option(None, str, "the server's model", "NAME", in_config=False)
    translator_command: str | None = option(
        None,
        str,
        "a program that translates lines; it may hold {from} and {to}",
        "COMMAND",
        in_config=False,
    )
    translations: str | None = option(
        None, Path, "files that are translated already; it may hold {name} and {to}", "PATTERN"
    )
    glossary: str | None = option(
        None, Path, "terms, each with its translation or with none, which keeps it as it is"
    )
    instruction: str | None = option(
        None, str, "tell a chat model more, such as the domain or the formality", "TEXT"
    )
    request: Any = option(
        None, str, "fields to merge into each request to a server", "JSON", in_config=False
    )
    requests: int | None = option(
        None,
        int,
        "how many requests a server gets at once (default: 4)",
        "N",
        least=1,
        most=256,
        in_config=False,
    )
    beams: int | None = option(
        None, int, "of a model's search; more are slower (default: 2)", "N", least=1, most=64
    )
    per_sentence: int = option(
        1, int, "get up to N translations of each training sentence", "N", least=1, most=32
    )

    def __post_init__(self) -> None:
        if sum(getattr(self, way) is not None for way in WAYS) > 1:
            raise InputError(
                "give only one of --translator, --translator-command and --translations"
            )
        if not (callable(self.translator) or isinstance(self.translator, str | os.PathLike | None)):
            raise InputError("a translator is a name, a folder, an address or a function. Give one")
        if self.glossary is not None and self.translations is not None:
            raise InputError("--glossary steers a translator, and --translations needs none")
        values = {
            name: declared.checked(name, getattr(self, name))
            for name, declared in TRANSLATING.items()
            if declared.kind is not str
        }
        values["instruction"] = (self.instruction or "").strip() or None
        values["request"] = None if self.request is None else _json_object(self.request)
        for name, value in values.items():
            object.__setattr__(self, name, value)

    @property
    def names_a_translator(self) -> bool:
        return any(getattr(self, way) is not None for way in WAYS)

    @property
    def translator_name(self) -> str:
        """A model's name or folder, or a server's address. It is empty if none is given."""
        return os.fspath(self.translator) if isinstance(self.translator, str | os.PathLike) else ""

    def for_config(self) -> dict[str, Any]:
        """Those that are given, and that a config may hold."""
        return {
            name: getattr(self, name)
            for name, declared in TRANSLATING.items()
            if declared.in_config and getattr(self, name) != declared.default
        }


TRANSLATING: Mapping[str, Option] = options_of(TranslationOptions)


def _json_object(given: str | Mapping[str, Any]) -> Json:
    try:
        fields = json.loads(given if isinstance(given, str) else json.dumps(given))
    except (ValueError, TypeError, RecursionError) as error:
        fields = error
    if not isinstance(fields, dict):
        raise InputError(f'--request is no JSON object ({fields}). Give one such as {{"top_p": 1}}')
    return fields
