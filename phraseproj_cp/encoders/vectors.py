"""Word similarities from an encoder's table of embeddings alone. No network is run."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from phraseproj_cp.data import hub
from phraseproj_cp.data.errors import InputError, import_extra
from phraseproj_cp.data.sentence import Sentence
from phraseproj_cp.kernels.arrays import Matrix, offsets_of

Centres = Sequence[Sequence[float]]  # the mean vector of each language's words

_TABLES = ("word_embeddings.weight", "embed_tokens.weight", "shared.weight", "embeddings")
_TYPES = {"F32": "<f4", "F16": "<f2"}
_PURPOSE = "--layer 0"
_CENTRED_ON = 2_000  # sentences
_LONGEST = 100  # characters of a word


@lru_cache(maxsize=1)
def word_vectors(name: str) -> "WordVectors":
    return WordVectors(name)


class WordVectors:
    def __init__(self, name: str) -> None:
        tokenizers = import_extra("tokenizers", "vectors", _PURPOSE)
        import_extra("huggingface_hub", "vectors", _PURPOSE)
        with hub.loading(name, "Give --model an encoder with tokenizer.json and model.safetensors"):
            hub.announce(name)
            self._tokenizer = tokenizers.Tokenizer.from_file(hub.file(name, "tokenizer.json"))
            self._table = _table(hub.file(name, "model.safetensors"))
        self._tokenizer.no_padding()
        self._unknown = getattr(self._tokenizer.model, "unk_token", None)

    def centres(self, sentences: Sequence[Sentence]) -> Centres:
        some = sentences[:: 1 + len(sentences) // _CENTRED_ON]
        words = ([*dict.fromkeys(chain(*texts))] for texts in _sides(some))
        means = (np.nan_to_num(self._of(own)).sum(axis=0) / max(len(own), 1) for own in words)
        return [own.astype(float).round(5).tolist() for own in means]

    def similarities(self, sentences: Sequence[Sentence], centres: Centres) -> list[Matrix]:
        """The cosine of every pair of tokens; NaN where one of them has no subwords."""
        sides = []
        for texts, centre in zip(_sides(sentences), centres):
            rows: dict[str, int] = {}
            ids = np.array([rows.setdefault(w, len(rows)) for w in chain(*texts)], np.int64)
            vectors = _unit(self._of([*rows]) - np.array(centre, np.float32))
            sides.append(map(vectors.__getitem__, np.split(ids, offsets_of(texts)[1:-1])))
        return [annotated @ translation.T for annotated, translation in zip(*sides)]

    def _of(self, words: Sequence[str]) -> Matrix:
        """A word's vector is the sum of its subwords'."""
        cut = [word[:_LONGEST] for word in words]
        found = self._tokenizer.encode_batch(cut, add_special_tokens=False)
        ids = [[k for k, t in zip(own.ids, own.tokens) if t != self._unknown] for own in found]
        rows = self._table[[*chain(*ids)]].astype(np.float32, copy=False)
        sums = [rows[a:b].sum(axis=0) for a, b in pairwise(offsets_of(ids).tolist())]
        return _unit(np.reshape(sums, (-1, rows.shape[1])).astype(np.float32))


def _sides(sentences: Sequence[Sentence]) -> list[list[Sequence[str]]]:
    return [[s.tokens for s in sentences], [s.translation for s in sentences]]


def _unit(vectors: Matrix) -> Matrix:
    with np.errstate(invalid="ignore"):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _table(path: str) -> Matrix:
    """Mapped from the file, so that only the rows in use are read.

    A safetensors file is the length of its header, that header as JSON, and the tensors.
    """
    with open(path, "rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(size, os.path.getsize(path))))
    entry = next((own for key, own in header.items() if key.endswith(_TABLES)), None)
    if entry is None or entry["dtype"] not in _TYPES:
        raise InputError("it has no table of embeddings in 16-bit or 32-bit floats")
    start = 8 + size + entry["data_offsets"][0]
    return np.asarray(np.memmap(path, _TYPES[entry["dtype"]], "r", start, tuple(entry["shape"])))
