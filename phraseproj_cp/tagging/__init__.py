"""Taggers. A new one is a `Tagger` in a file here, and a line in `TAGGERS`."""

from phraseproj_cp.tagging.base import Choice, Tagger
from phraseproj_cp.tagging.command import Command
from phraseproj_cp.tagging.function import Function
from phraseproj_cp.tagging.model import TokenClassifier
from phraseproj_cp.tagging.spacy import SpacyPipeline

# In the order in which they are asked whether a choice is theirs.
TAGGERS: tuple[type[Tagger], ...] = (Function, Command, SpacyPipeline, TokenClassifier)


def tagger_for(choice: Choice) -> Tagger:
    return next(kind for kind in TAGGERS if kind.claims(choice))(choice)
