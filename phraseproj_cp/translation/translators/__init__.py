"""Translators. A new one is a `Translator` in a file here, and a line in `TRANSLATORS`."""

from collections.abc import Sequence

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.translators.base import Machine, Translator
from phraseproj_cp.translation.translators.command import CommandTranslator
from phraseproj_cp.translation.translators.function import FunctionTranslator
from phraseproj_cp.translation.translators.model import HubModel
from phraseproj_cp.translation.translators.server import ChatServer

# In the order in which they are asked whether the options name them.
TRANSLATORS: tuple[type[Translator], ...] = (
    FunctionTranslator,
    CommandTranslator,
    ChatServer,
    HubModel,
)

_SERVER = "a server's address as --translator"
_NEEDS = {
    "translator_model": f"--translator-model needs {_SERVER}",
    "instruction": f"--instruction needs {_SERVER}",
    "request": f"--request needs {_SERVER}",
    "requests": f"--requests needs {_SERVER}",
    "beams": "--beams needs a model as the translator",
}


def require_only(options: TranslationOptions, usable: Sequence[str]) -> None:
    """Refuse an option of some kind of translator, beyond these, as it would have no effect."""
    for name, message in _NEEDS.items():
        if getattr(options, name) is not None and name not in usable:
            raise InputError(message)


def translator_for(options: TranslationOptions, machine: Machine) -> Translator:
    kind = next(kind for kind in TRANSLATORS if kind.claims(options))
    require_only(options, kind.own_options)
    return kind(options, machine)
