"""Soft word similarities from a multilingual encoder."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from phraseproj_cp.aligners.hmm import Matrix
from phraseproj_cp.errors import InputError, import_extra
from phraseproj_cp.sentence import Sentence
from phraseproj_cp.settings import DEFAULT_MODEL, Settings

_DEFAULT_MODEL_LAYER = 4
_WINDOW = 256  # subwords; a longer sentence is read in overlapping windows
_BATCH_SUBWORDS = {"cpu": 768, "cuda": 16_384}

_Window = tuple[int, list[int], list[int | None]]  # its text, its subwords, and their tokens

_loading = threading.Lock()
_tokenizing = threading.Lock()  # a tokenizer is not thread-safe
_loaded: dict[tuple[str, int | None, str], "Encoder"] = {}


def encoder(settings: Settings) -> "Encoder":
    """The process's one copy of the model, which its threads share."""
    key = (settings.model, settings.layer, settings.device)
    with _loading:
        if key not in _loaded:
            _loaded.clear()
            _loaded[key] = Encoder(*key)
        return _loaded[key]


class Encoder:
    def __init__(self, name: str, layer: int | None, device: str) -> None:
        self._torch = torch = import_extra("torch", "neural", "--aligner neural")
        transformers = import_extra("transformers", "neural", "--aligner neural")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if device == "cuda" and not torch.cuda.is_available():
            raise InputError("--device cuda: PyTorch finds no GPU here. Use --device cpu")
        self._device = "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
        try:
            self._load(transformers, name, layer)
        except InputError:
            raise
        except Exception as error:  # each loader and file format has its own kinds of error
            reason = " ".join(str(error).split())
            raise InputError(
                f"cannot load the model '{name}': {reason} "
                "Give --model the name of an encoder on huggingface.co, or a folder that holds one"
            ) from None

    def _load(self, transformers: Any, name: str, layer: int | None) -> None:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        depth = config.num_hidden_layers
        if layer is None:
            layer = _DEFAULT_MODEL_LAYER if name == DEFAULT_MODEL else max(1, depth * 2 // 3)
        if layer > depth:
            raise InputError(f"--layer {layer}: the model '{name}' has only {depth} layers")
        config.num_hidden_layers = layer  # the layers above it are neither loaded nor run
        self._window = min(_WINDOW, getattr(config, "max_position_embeddings", 512) - 2)
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        model = transformers.AutoModel.from_pretrained(name, config=config, dtype="float32")
        self._model = (model.encoder if config.is_encoder_decoder else model).to(self._device)
        self._vectors([("a",)])  # a model that is no text encoder fails here, with a message

    def similarities(self, sentences: Sequence[Sentence]) -> list[Matrix]:
        """The cosine of every pair of tokens; NaN where one of them has no subwords."""
        sides = [(tuple(s.tokens), tuple(s.translation)) for s in sentences]
        texts = list(dict.fromkeys(text for pair in sides for text in pair))
        vectors = dict(zip(texts, self._vectors(texts)))
        return [vectors[annotated] @ vectors[translation].T for annotated, translation in sides]

    def _vectors(self, texts: Sequence[tuple[str, ...]]) -> list[Matrix]:
        """For each text, a unit vector per token: the mean of its subwords' states."""
        torch = self._torch
        # Workers are the threads. One thread to a batch gives the same sums for any worker count.
        torch.set_num_threads(1)
        sums = [np.zeros((len(text), self._model.config.hidden_size), np.float32) for text in texts]
        for batch in self._batches(self._windows(texts)):
            ids = np.full((len(batch), len(batch[0][1])), self._tokenizer.pad_token_id or 0)
            mask = np.zeros_like(ids)
            for row, (_, subwords, _) in enumerate(batch):
                ids[row, : len(subwords)] = subwords
                mask[row, : len(subwords)] = 1
            with torch.inference_mode():
                output = self._model(
                    input_ids=torch.as_tensor(ids, device=self._device),
                    attention_mask=torch.as_tensor(mask, device=self._device),
                )
            for states, (text, _, tokens) in zip(output.last_hidden_state.cpu().numpy(), batch):
                for state, token in zip(states, tokens):
                    if token is not None:
                        sums[text][token] += state
        with np.errstate(invalid="ignore"):
            return [vectors / np.linalg.norm(vectors, axis=1, keepdims=True) for vectors in sums]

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
            (filled[origin], encoded["input_ids"][row], encoded.word_ids(row))
            for row, origin in enumerate(encoded["overflow_to_sample_mapping"])
        ]

    def _batches(self, windows: list[_Window]) -> Iterator[list[_Window]]:
        """Windows of like length, the longest first."""
        windows = sorted((w for w in windows if w[1]), key=lambda window: -len(window[1]))
        start = 0
        while start < len(windows):
            size = max(1, _BATCH_SUBWORDS[self._device] // len(windows[start][1]))
            yield windows[start : start + size]
            start += size
