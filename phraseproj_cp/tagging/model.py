"""A Hugging Face token classifier, by name or from a folder."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from phraseproj_cp.core import facts, hub
from phraseproj_cp.core.errors import InputError, import_extra
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.characters import words_and_marks
from phraseproj_cp.formats.tokenizers import offsets
from phraseproj_cp.tagging.base import Tagger, TaggerChoice, Tagging, span

_PURPOSE = "tagging with a model"
_ADVICE = "Give --tagger a token classifier on huggingface.co, or a folder that holds one"
_WINDOWS_AT_ONCE = 16
_LONGEST_WINDOW = 510  # subwords; some models' positions start at 2


class _Guess(NamedTuple):
    """What one window says of a word."""

    margin: int
    """The subwords between the word and the window's nearer end. A wider margin is trusted."""
    tag: str
    probability: float


class TokenClassifier(Tagger):
    rounds_unevenly = True

    @classmethod
    def claims(cls, choice: TaggerChoice) -> bool:
        return True

    def __init__(self, choice: TaggerChoice) -> None:
        """This loads the config alone. The weights wait until the store lacks something."""
        self._name, self._device = choice.name or "", choice.device
        self._torch = import_extra("torch", "neural", _PURPOSE)
        self._library = import_extra("transformers", "neural", _PURPOSE)
        self._library.logging.set_verbosity_error()
        self._library.logging.disable_progress_bar()
        if self._device == "cuda" and not self._torch.cuda.is_available():
            raise InputError("--device cuda: PyTorch finds no GPU here. Use --device cpu")
        with hub.loading(self._name, _ADVICE):
            self._config = self._library.AutoConfig.from_pretrained(
                self._name, trust_remote_code=False
            )
            if not any("TokenClassification" in own for own in self._config.architectures or ()):
                raise ValueError("it is no token classifier")
            self._tokenizer = self._library.AutoTokenizer.from_pretrained(
                self._name, add_prefix_space=True, trust_remote_code=False
            )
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
    def _model(self) -> Any:
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # a second download
        with hub.loading(self._name, _ADVICE):
            hub.announce(self._name)
            model = self._library.AutoModelForTokenClassification.from_pretrained(self._name)
        on_gpu = self._device != "cpu" and self._torch.cuda.is_available()
        return model.to("cuda" if on_gpu else "cpu").eval()

    def tag(self, texts: list[str]) -> list[Tagging]:
        word_lists = [list(words_and_marks(text, by_script=True)) for text in texts]
        guesses = [[_Guess(-1, "O", 1.0)] * len(words) for words in word_lists]
        for text_index, word_index, guess in self._guesses(word_lists):
            guesses[text_index][word_index] = max(guess, guesses[text_index][word_index])
        return [_annotation(*parts) for parts in zip(texts, word_lists, guesses)]

    def _guesses(self, word_lists: list[list[str]]) -> Iterator[tuple[int, int, _Guess]]:
        """For each word, by its first subword. A long text is read in windows that overlap."""
        positions = getattr(self._config, "max_position_embeddings", _LONGEST_WINDOW + 2)
        size = min(positions - 2, _LONGEST_WINDOW)
        windows = self._tokenizer(
            word_lists,
            is_split_into_words=True,
            truncation=True,
            max_length=size,
            stride=size // 4,
            return_overflowing_tokens=True,
        )
        subwords = windows["input_ids"]
        by_length = sorted(range(len(subwords)), key=lambda window: len(subwords[window]))
        for start in range(0, len(by_length), _WINDOWS_AT_ONCE):
            batch = by_length[start : start + _WINDOWS_AT_ONCE]
            for window, best in zip(batch, self._best_tags([subwords[own] for own in batch])):
                words = windows.word_ids(window)
                for place, word in enumerate(words):
                    if word is not None and (place == 0 or words[place - 1] != word):
                        margin = min(place, len(words) - place)
                        yield (
                            windows["overflow_to_sample_mapping"][window],
                            word,
                            _Guess(margin, *best[place]),
                        )

    def _best_tags(self, windows: list[list[int]]) -> list[list[tuple[str, float]]]:
        """The likeliest tag of each subword, and its probability."""
        padded = self._tokenizer.pad(
            {"input_ids": windows}, return_tensors="pt", padding_side="right"
        )
        with self._torch.inference_mode():
            best = self._model(**padded.to(self._model.device)).logits.softmax(-1).max(-1)
        return [
            [(self._config.id2label[number], probability) for number, probability in zip(*row)]
            for row in zip(best.indices.tolist(), best.values.tolist())
        ]


def _annotation(text: str, words: Sequence[str], guesses: Sequence[_Guess]) -> Tagging:
    """A span is as probable as its least probable word. A tag with no prefix is a bare label."""
    places = offsets(words, text)
    names = [own.tag if tags.TAG.fullmatch(own.tag) else f"I-{own.tag}" for own in guesses]
    spans = []
    for phrase in tags.decode(names):
        probability = min(guess.probability for guess in guesses[phrase.start : phrase.end])
        start, end = places[phrase.start][0], places[phrase.end - 1][1]
        spans.append(span(start, end, phrase.label, probability))
    return {"text": text, "spans": spans}
