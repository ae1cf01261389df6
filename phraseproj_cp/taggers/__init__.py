"""Taggers. A new one is a `Tagger` in a file here, and a line in `TAGGERS`."""

from phraseproj_cp.taggers.base import Choice, Tagger
from phraseproj_cp.taggers.command import Command
from phraseproj_cp.taggers.function import Function
from phraseproj_cp.taggers.model import TokenClassifier
from phraseproj_cp.taggers.spacy import SpacyPipeline

# In the order in which they are asked whether a choice is theirs.
TAGGERS: tuple[type[Tagger], ...] = (Function, Command, SpacyPipeline, TokenClassifier)


def tagger_for(choice: Choice) -> Tagger:
    return next(kind for kind in TAGGERS if kind.claims(choice))(choice)
