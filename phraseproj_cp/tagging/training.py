"""Fine-tuning an encoder as a tagger, a stage at a time. docs/train.md has the recipe's reasons."""

import math
import random
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phraseproj_cp.core import hub
from phraseproj_cp.core.loader import Loader
from phraseproj_cp.core.progress import Progress
from phraseproj_cp.formats import tags
from phraseproj_cp.tagging.base import Tagging
from phraseproj_cp.tagging.classifier import (
    Classifier,
    Window,
    in_batches,
    is_classifier,
    phrases_of,
    require_word_numbers,
    usual_tag,
    words_of,
)
from phraseproj_cp.tagging.labelled import Labelled

_ADVICE = (
    "Give --base an encoder or a token classifier on huggingface.co, or a folder that holds one"
)
_RATE = 5e-5
# A small stage is gone through again until so many windows are seen: with new labels, and without.
_WINDOWS_TO_START, _WINDOWS_TO_GO_ON = 3_000, 1_000
_MOST_PASSES = 5
# The F1 of a model on a stage, before it: up to the first, the stage has much to teach; from the
# second on, most of what differs may be the stage's own errors.
_LOW_F1, _HIGH_F1 = 0.4, 0.7
_USUAL_SHARE, _LEAST_SHARE = 0.75, 0.3  # of the new weights
_PROBES = 200  # sentences
_NO_TAG = -100  # of a subword that the loss passes over


class Trainee:
    """A model that learns."""

    def __init__(self, base: str, device: str, seed: int) -> None:
        self._loader, self._seed = Loader(device, "train"), seed
        self._loader.transformers.set_seed(seed)
        kind = self._loader.transformers.AutoModelForTokenClassification
        with hub.loading(base, _ADVICE):
            config, self._tokenizer = self._loader.config(base), self._loader.tokenizer(base)
            require_word_numbers(self._tokenizer)
            self.is_tagger = is_classifier(config)
            """Whether it has learned to tag, here or before."""
            self._model, _ = self._loader.model(kind, base, config, for_training=True)
            if not hasattr(self._model, "classifier"):
                raise ValueError("it has no layer called classifier")
        self._tags: list[str] = []
        if self.is_tagger:
            self._tags = [usual_tag(config.id2label[number]) for number in range(config.num_labels)]
        self._model.get_input_embeddings().requires_grad_(False)  # two thirds of all the weights
        self._classifier = Classifier(self._loader, self._model, self._tokenizer)

    @property
    def labels(self) -> set[str]:
        return {phrase.label for tag in self._tags for phrase in phrases_of([tag])}

    def tag(self, texts: Sequence[str]) -> list[Tagging]:
        with self._loader.computing():
            return self._classifier.tag(texts)

    def save(self, folder: str) -> None:
        self._model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
        for weights in Path(folder).glob("*.safetensors"):  # which only their owner could read
            shutil.copymode(Path(folder, "config.json"), weights)

    def learn(self, sentences: Sequence[Labelled], name: str, is_projected: bool) -> None:
        """One stage. The model ends between what it was and what it becomes."""
        self._loader.transformers.set_seed(self._seed)
        labels = {mark.label for sentence in sentences for mark in sentence.marks}
        # A model that lacks a label has learned to call its spans `O`, and must change all the way.
        knows_labels = labels <= self.labels
        share = self._share_of_new(sentences, is_projected) if knows_labels else 1
        earlier = [weights.detach().clone() for weights in self._weights() if share < 1]
        self._add_tags(labels)
        self._fit(sentences, name, _WINDOWS_TO_GO_ON if knows_labels else _WINDOWS_TO_START)
        with self._loader.torch.no_grad():
            for before, weights in zip(earlier, self._weights()):
                weights[: len(before)].lerp_(before, 1 - share)  # new tags' rows stay
        self.is_tagger = True

    def _share_of_new(self, sentences: Sequence[Labelled], is_projected: bool) -> float:
        """The better the model tags a projected stage already, the less it takes from it."""
        if not is_projected:
            return _USUAL_SHARE
        probes = random.Random(self._seed).sample(sentences, min(len(sentences), _PROBES))
        taggings = self.tag([probe.text for probe in probes])
        pairs = [
            ({*Labelled.of(found).marks}, {*probe.marks}) for found, probe in zip(taggings, probes)
        ]
        agreed = sum(len(found & given) for found, given in pairs)
        f1 = 2 * agreed / max(sum(len(found) + len(given) for found, given in pairs), 1)
        return float(np.interp(f1, (_LOW_F1, _HIGH_F1), (_USUAL_SHARE, _LEAST_SHARE)))

    def _weights(self) -> list[Any]:
        return [weights for weights in self._model.parameters() if weights.requires_grad]

    def _add_tags(self, labels: set[str]) -> None:
        """Give the last layer a row for each new tag."""
        torch, known_count = self._loader.torch, len(self._tags)
        wanted = ["O", *(tag for label in sorted(labels) for tag in _tags_of(label))]
        self._tags = [*dict.fromkeys([*self._tags, *wanted])]
        old, config = self._model.classifier, self._model.config
        new = torch.nn.Linear(old.in_features, len(self._tags), device=old.weight.device)
        with torch.no_grad():
            new.weight.normal_(std=0.02)[:known_count] = old.weight[:known_count]
            new.bias.zero_()[:known_count] = old.bias[:known_count]
        self._model.classifier, self._model.num_labels = new, len(self._tags)
        config.id2label = dict(enumerate(self._tags))
        config.label2id = {tag: number for number, tag in enumerate(self._tags)}

    def _fit(self, sentences: Sequence[Labelled], name: str, wanted: int) -> None:
        torch, transformers = self._loader.torch, self._loader.transformers
        words, word_tags = zip(
            *(sentence.tagged(words_of(sentence.text)) for sentence in sentences)
        )
        batches = self._batches(self._classifier.windows(words), wanted)
        collator = transformers.DataCollatorForTokenClassification(self._tokenizer)
        optimizer = torch.optim.AdamW(self._weights(), _RATE, fused=True)
        schedule = transformers.get_linear_schedule_with_warmup(
            optimizer, len(batches) // 10, len(batches)
        )
        self._model.train()
        with Progress(f"steps on {name}", 0, len(batches)) as progress:
            for batch in batches:
                rows = [self._row(window, word_tags[window.text]) for window in batch]
                with self._loader.computing():
                    loss = self._model(**collator(rows).to(self._model.device)).loss
                loss.backward()
                torch.nn.utils.clip_grad_norm_(self._weights(), 1.0)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
                progress.add(1)
        self._model.eval()

    def _batches(self, windows: list[Window], wanted: int) -> list[list[Window]]:
        """The batches of all the passes, each pass in a random order."""
        rng, batches = random.Random(self._seed), []
        for _ in range(min(math.ceil(wanted / len(windows)), _MOST_PASSES)):
            of_pass = list(in_batches(rng.sample(windows, len(windows))))
            batches += rng.sample(of_pass, len(of_pass))
        return batches

    def _row(self, window: Window, word_tags: Sequence[str]) -> dict[str, list[int]]:
        """Every subword is taught its tag, so that transformers' own pipeline can join them."""
        numbers, number_of = [], self._model.config.label2id
        for place, word in enumerate(window.words):
            if word is None:
                numbers.append(_NO_TAG)
            elif window.starts_word(place) or word_tags[word] == "O":
                numbers.append(number_of[word_tags[word]])
            else:
                numbers.append(number_of["I" + word_tags[word][1:]])
        return {"input_ids": window.subwords, "labels": numbers}


def _tags_of(label: str) -> list[str]:
    """The tag that begins a span, and the one that continues it."""
    return tags.encode([((0, 2), label)], 2, "IOB2", set())
