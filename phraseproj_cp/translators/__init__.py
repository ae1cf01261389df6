"""Translators. A new one is a `Translator` in a file here, and a line in `TRANSLATORS`."""

from phraseproj_cp.translators.base import Choice, Translator
from phraseproj_cp.translators.command import Command
from phraseproj_cp.translators.model import HubModel
from phraseproj_cp.translators.server import ChatServer

# In the order in which they are asked whether a choice is theirs.
TRANSLATORS: tuple[type[Translator], ...] = (Command, ChatServer, HubModel)


def translator_for(choice: Choice) -> Translator:
    return next(kind for kind in TRANSLATORS if kind.claims(choice))(choice)
