"""A spaCy pipeline: a folder, or an installed package such as `en_core_web_sm`."""

import os
import re
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from phraseproj_cp.core import facts, hub
from phraseproj_cp.core.errors import InputError, import_extra
from phraseproj_cp.core.languages import base_language
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.tagging.base import Tagger, TaggerChoice, Tagging, span

_PUBLISHED = re.compile(r"[a-z]{2,3}_(?:core|ent)_\w+")
_USUAL_KEY = "sc"  # of a span group
_ANY_LANGUAGE = ("xx", "mul")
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
        keys = (getattr(component, "key", None) for _, component in self._pipeline.pipeline)
        self._keys = {_USUAL_KEY, *(key for key in keys if isinstance(key, str))}
        assigned = [
            self._pipeline.get_pipe_meta(name).assigns for name in self._pipeline.pipe_names
        ]
        if all(told and {"doc.ents", "doc.spans"}.isdisjoint(told) for told in assigned):
            raise InputError(
                f"{self.name} has no component that finds entities or spans. {_ADVICE}"
            )

    @property
    def name(self) -> str:
        return f"the spaCy pipeline {os.path.basename(os.path.abspath(self._name))}"

    def facts(self) -> Facts:
        return self._facts

    def require_language(self, code: str) -> None:
        stated = self._pipeline.lang
        if stated not in _ANY_LANGUAGE and base_language(stated) != base_language(code):
            raise InputError(
                f"{self.name} is for '{stated}', and would be given text in '{code}'. "
                f"Pass --from {stated}"
            )

    def tag(self, texts: list[str]) -> list[Tagging]:
        annotations = []
        for text, document in zip(texts, self._pipeline.pipe(texts)):
            groups = [document.ents, *(document.spans.get(key, ()) for key in self._keys)]
            found = (one for group in groups for one in group if one.label_ and one.text.strip())
            places = sorted({(one.start_char, one.end_char, one.label_) for one in found})
            annotations.append({"text": text, "spans": [span(*place) for place in places]})
        return annotations
