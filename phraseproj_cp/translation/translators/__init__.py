"""Translators. A new one is a `Translator` in a file here, and a line in `TRANSLATORS`."""

from collections.abc import Sequence

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.translation.translators.base import Choice, Translator
from phraseproj_cp.translation.translators.command import CommandTranslator
from phraseproj_cp.translation.translators.function import FunctionTranslator
from phraseproj_cp.translation.translators.model import HubModel
from phraseproj_cp.translation.translators.server import ChatServer

# In the order in which they are asked whether a choice is theirs.
TRANSLATORS: tuple[type[Translator], ...] = (
    FunctionTranslator,
    CommandTranslator,
    ChatServer,
    HubModel,
)

_SERVER = "a server's address as --translator"
_NEEDS = {
    "model": f"--translator-model needs {_SERVER}",
    "instruction": f"--instruction needs {_SERVER}",
    "request": f"--request needs {_SERVER}",
    "requests": f"--requests needs {_SERVER}",
    "beams": "--beams needs a model as the translator",
}


def require_options(choice: Choice, options: Sequence[str]) -> None:
    """Refuse a choice that has an option beyond these, which would have no effect."""
    for option, message in _NEEDS.items():
        if getattr(choice, option) is not None and option not in options:
            raise InputError(message)


def translator_for(choice: Choice) -> Translator:
    kind = next(kind for kind in TRANSLATORS if kind.claims(choice))
    require_options(choice, kind.options)
    return kind(choice)
