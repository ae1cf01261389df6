"""A Hugging Face token classifier, by name or from a folder."""

import os
from functools import cached_property

from phraseproj_cp.core import facts, hub
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.loader import Loader
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.tagging.base import Tagger, TaggerChoice, Tagging
from phraseproj_cp.tagging.classifier import Classifier, is_classifier, require_word_numbers

_PURPOSE = "tagging with a model"
_ADVICE = "Give --tagger a token classifier on huggingface.co, or a folder that holds one"


class TokenClassifier(Tagger):
    rounds_unevenly = True

    @classmethod
    def claims(cls, choice: TaggerChoice) -> bool:
        return True

    def __init__(self, choice: TaggerChoice) -> None:
        """This loads the config alone. The weights wait until the store lacks something."""
        self._name, self._loader = choice.name or "", Loader(choice.device, _PURPOSE)
        with hub.loading(self._name, _ADVICE):
            self._config = self._loader.config(self._name)
            if not is_classifier(self._config):
                raise ValueError("it is no token classifier")
            self._tokenizer = self._loader.tokenizer(self._name)
            require_word_numbers(self._tokenizer)
            self._facts = facts.of_model(self._name)
        if "O" not in map(str.upper, self._config.id2label.values()):
            raise InputError(
                f"{self.name} has no tag O, so it would label every word. Give it the tags' names "
                "as id2label in its config.json"
            )

    @property
    def name(self) -> str:
        return f"the model {hub.public_name(self._name)}"

    def facts(self) -> Facts:
        return self._facts

    def is_unchanged_since(self, time: float) -> bool:
        return not os.path.isdir(self._name)

    @cached_property
    def _classifier(self) -> Classifier:
        kind = self._loader.transformers.AutoModelForTokenClassification
        with hub.loading(self._name, _ADVICE):
            model, _ = self._loader.model(kind, self._name, self._config)
        return Classifier(self._loader, model, self._tokenizer)

    def tag(self, texts: list[str]) -> list[Tagging]:
        return self._classifier.tag(texts)

    def require_working(self, sample: str) -> None:
        classifier = self._classifier
        with hub.loading(self._name, _ADVICE):
            classifier.tag([sample])
