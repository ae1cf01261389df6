"""A spaCy pipeline: a folder, or an installed package such as `en_core_web_sm`."""

import os
import re
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from phraseproj_cp.core import facts, hub
from phraseproj_cp.core.errors import import_extra
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.tagging.base import Tagger, TaggerChoice, Tagging, span

_PUBLISHED = re.compile(r"[a-z]{2,3}_(?:core|ent)_\w+")
_SPAN_CATEGORISER = "sc"  # the key under which that puts its spans
_ADVICE = "Give --tagger the folder of a spaCy pipeline, or install the pipeline's package"


class SpacyPipeline(Tagger):
    @classmethod
    def claims(cls, choice: TaggerChoice) -> bool:
        name = choice.name or ""
        is_installed = name in entry_points(group="spacy_models").names
        return (
            is_installed or Path(name, "config.cfg").is_file() or bool(_PUBLISHED.fullmatch(name))
        )

    def __init__(self, choice: TaggerChoice) -> None:
        self._name = choice.name or ""
        spacy = import_extra("spacy", "spacy", "tagging with spaCy")
        with hub.loading(self._name, _ADVICE):
            self._pipeline: Any = spacy.load(self._name)
        self._facts = facts.of_model(str(self._pipeline.path))

    @property
    def name(self) -> str:
        return f"the spaCy pipeline {os.path.basename(os.path.abspath(self._name))}"

    def facts(self) -> Facts:
        return self._facts

    def tag(self, texts: list[str]) -> list[Tagging]:
        annotations = []
        for text, document in zip(texts, self._pipeline.pipe(texts)):
            found = [*document.ents, *document.spans.get(_SPAN_CATEGORISER, ())]
            places = sorted({(own.start_char, own.end_char, own.label_) for own in found})
            annotations.append({"text": text, "spans": [span(*place) for place in places]})
        return annotations
