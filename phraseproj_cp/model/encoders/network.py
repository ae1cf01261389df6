"""Soft word similarities from a multilingual encoder."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phraseproj_cp.core import hub
from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.kernels.arrays import Matrix
from phraseproj_cp.core.loader import Loader
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.model.align.words import sentence_ends

_LABSE = ("bert", 501_153)  # its kind and vocabulary, by which it is known under any name
_LABSE_LAYER = 6
_LAYERS = 3  # that are averaged: the chosen one and those below it
_NO_FINAL_NORM = ("bert", "distilbert", "roberta", "xlm-roberta")
_LONG = 50  # tokens; a longer text is read sentence by sentence
_WINDOW = 256  # subwords; a longer sentence is read in overlapping windows
_BATCH_SUBWORDS = {"cpu": 768, "cuda": 16_384}


class _Window(NamedTuple):
    """As much of a text as the encoder reads at once."""

    text: int
    subwords: list[int]
    tokens: list[int | None]
    """The token of each subword; None for the encoder's own marks."""


_loading = threading.Lock()
_counting = threading.Lock()
_tokenizing = threading.Lock()  # a tokenizer is not thread-safe
_loaded: dict[tuple[str, int | None, str], "Encoder"] = {}


def encoder(name: str, layer: int | None, device: str) -> "Encoder":
    """The process's one copy of the model, which its threads share."""
    key = (name, layer, device)
    with _loading:
        if key not in _loaded:
            _loaded.clear()
            _loaded[key] = loaded = Encoder(*key)
            _loaded[name, loaded.layer, device] = loaded
        return _loaded[key]


class Encoder:
    def __init__(self, name: str, layer: int | None, device: str) -> None:
        loader = Loader(device, "--aligner neural")
        self._torch, self._device = loader.torch, loader.device
        self._users = self._callers_threads = 0
        advice = "Give --model the name of an encoder on huggingface.co, or a folder that holds one"
        with hub.loading(name, advice):
            self._load(loader, name, layer)

    def _load(self, loader: Loader, name: str, layer: int | None) -> None:
        config, transformers = loader.config(name), loader.transformers
        depth = config.num_hidden_layers
        self.two_thirds = max(1, depth * 2 // 3)
        is_labse = (config.model_type, config.vocab_size) == _LABSE
        self.layer = layer or (min(_LABSE_LAYER, depth) if is_labse else self.two_thirds)
        if self.layer > depth:
            raise InputError(f"--layer is {layer}, and it has only {depth} layers")
        self._window = min(_WINDOW, getattr(config, "max_position_embeddings", 512) - 2)
        self._tokenizer = loader.tokenizer(name)
        # Some models end with a norm, which belongs to their last layer alone. So unless the
        # model is known to have none, one layer more is run, and the states before it are read.
        ends_bare = config.model_type in _NO_FINAL_NORM
        config.num_hidden_layers = min(depth, self.layer + (not ends_bare))
        has_encoder = type(config) in transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
        kind = transformers.AutoModelForTextEncoding if has_encoder else transformers.AutoModel
        model, lacking = loader.model(kind, name, config)
        unused = ("pooler", "decoder", "lm_head")
        if missing := [key for key in lacking if not any(part in key for part in unused)]:
            raise ValueError(f"it lacks {len(missing)} of its weights, such as {min(missing)}.")
        self._model = model.encoder if model.config.is_encoder_decoder else model
        self._vectors([("a",)])  # a model that is no text encoder fails here, with a message

    @contextmanager
    def _one_thread(self) -> Iterator[None]:
        """Run PyTorch on one thread, which gives the same sums for any number of workers."""
        with _counting:
            self._callers_threads = (
                self._callers_threads if self._users else self._torch.get_num_threads()
            )
            self._users += 1
            self._torch.get_num_threads()  # a new thread takes the default when it first asks
            self._torch.set_num_threads(1)
        try:
            yield
        finally:
            with _counting:
                self._users -= 1
                if not self._users:
                    self._torch.set_num_threads(self._callers_threads)

    def similarities(self, sentences: Sequence[Sentence]) -> list[Matrix]:
        """The cosine of every pair of tokens; NaN where one of them has no subwords."""
        pairs = [
            (_passages(s.tokens, s.context.added), _passages(s.translation, 0)) for s in sentences
        ]
        texts = list(dict.fromkeys(text for pair in pairs for side in pair for text in side))
        vectors = dict(zip(texts, self._vectors(texts)))

        def stacked(passages: Sequence[tuple[str, ...]]) -> Matrix:
            return np.vstack([vectors[text] for text in passages])

        return [stacked(annotated) @ stacked(translation).T for annotated, translation in pairs]

    def _vectors(self, texts: Sequence[tuple[str, ...]]) -> list[Matrix]:
        """For each text, a unit vector per token: the mean of its subwords' states, by layer."""
        torch, layers = self._torch, slice(max(self.layer + 1 - _LAYERS, 0), self.layer + 1)
        depth, width = layers.stop - layers.start, self._model.config.hidden_size
        sums = [np.zeros((len(text), depth, width), np.float32) for text in texts]
        for batch in self._batches(self._windows(texts)):
            ids = np.full((len(batch), len(batch[0].subwords)), self._tokenizer.pad_token_id or 0)
            mask = np.zeros_like(ids)
            for row, (_, subwords, _) in enumerate(batch):
                ids[row, : len(subwords)] = subwords
                mask[row, : len(subwords)] = 1
            with self._one_thread(), torch.inference_mode():
                output = self._model(
                    input_ids=torch.as_tensor(ids, device=self._device),
                    attention_mask=torch.as_tensor(mask, device=self._device),
                    output_hidden_states=True,
                )
                stacked = torch.stack(output.hidden_states[layers], dim=2).float().cpu().numpy()
            for states, (text, _, tokens) in zip(stacked, batch):
                for state, token in zip(states, tokens):
                    if token is not None:
                        sums[text][token] += state
        with np.errstate(invalid="ignore"):
            units = (
                vectors / np.linalg.norm(vectors, axis=2, keepdims=True) / depth**0.5
                for vectors in sums
            )
            return [vectors.reshape(-1, depth * width) for vectors in units]

    def _windows(self, texts: Sequence[tuple[str, ...]]) -> list[_Window]:
        filled = [number for number, text in enumerate(texts) if text]
        if not filled:
            return []
        with _tokenizing:
            encoded = self._tokenizer(
                [list(texts[number]) for number in filled],
                is_split_into_words=True,
                truncation=True,
                max_length=self._window,
                stride=self._window // 4,
                return_overflowing_tokens=True,
            )
        return [
            _Window(filled[origin], encoded["input_ids"][row], encoded.word_ids(row))
            for row, origin in enumerate(encoded["overflow_to_sample_mapping"])
        ]

    def _batches(self, windows: list[_Window]) -> Iterator[list[_Window]]:
        """Batches of windows of like length, the longest first."""
        windows = [window for window in windows if window.subwords]
        windows.sort(key=lambda window: -len(window.subwords))
        start = 0
        while start < len(windows):
            size = max(1, _BATCH_SUBWORDS[self._device] // len(windows[start].subwords))
            yield windows[start : start + size]
            start += size


def _passages(tokens: Sequence[str], added: int) -> list[tuple[str, ...]]:
    """The runs of tokens that are read apart: a long text's sentences, and each `added` token."""
    size = len(tokens) - added
    cuts = [0, *(sentence_ends(tokens[:size]) if size > _LONG else ()), size]
    return [
        tuple(tokens[start:end])
        for start, end in pairwise([*cuts, *range(size + 1, len(tokens) + 1)])
    ]
