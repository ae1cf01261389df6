"""Taggers. A new one is a `Tagger` in a file here, and a line in `TAGGERS`."""

from phraseproj_cp.tagging.base import Tagger, TaggerChoice
from phraseproj_cp.tagging.command import CommandTagger
from phraseproj_cp.tagging.function import FunctionTagger
from phraseproj_cp.tagging.model import TokenClassifier
from phraseproj_cp.tagging.spacy import SpacyPipeline

# In the order in which they are asked whether a choice is theirs.
TAGGERS: tuple[type[Tagger], ...] = (FunctionTagger, CommandTagger, SpacyPipeline, TokenClassifier)


def tagger_for(choice: TaggerChoice) -> Tagger:
    return next(kind for kind in TAGGERS if kind.claims(choice))(choice)
