"""Word similarities from an encoder's table of embeddings alone. No network is run."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, pairwise

import numpy as np

from phraseproj_cp.core import hub
from phraseproj_cp.core.errors import InputError, import_extra
from phraseproj_cp.core.kernels.arrays import Matrix, offsets_of
from phraseproj_cp.core.sentence import Sentence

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
        """The mean vector of each side's distinct words, in a sample of the sentences."""
        sample = sentences[:: 1 + len(sentences) // _CENTRED_ON]
        centres = []
        for texts in _sides(sample):
            words = list(dict.fromkeys(chain(*texts)))
            mean = np.nan_to_num(self._vectors(words)).sum(axis=0) / max(len(words), 1)
            centres.append(mean.astype(float).round(5).tolist())
        return centres

    def similarities(self, sentences: Sequence[Sentence], centres: Centres) -> list[Matrix]:
        """The cosine of every pair of tokens; NaN where one of them has no subwords."""
        sides = []
        for texts, centre in zip(_sides(sentences), centres):
            rows: dict[str, int] = {}
            ids = np.array([rows.setdefault(word, len(rows)) for word in chain(*texts)], np.int64)
            vectors = _unit(self._vectors([*rows]) - np.array(centre, np.float32))
            sides.append(map(vectors.__getitem__, np.split(ids, offsets_of(texts)[1:-1])))
        return [annotated @ translation.T for annotated, translation in zip(*sides)]

    def _vectors(self, words: Sequence[str]) -> Matrix:
        """A word's vector is the sum of its subwords'."""
        shortened = [word[:_LONGEST] for word in words]
        encodings = self._tokenizer.encode_batch(shortened, add_special_tokens=False)
        ids = [
            [
                number
                for number, subword in zip(encoding.ids, encoding.tokens)
                if subword != self._unknown
            ]
            for encoding in encodings
        ]
        rows = self._table[[*chain(*ids)]].astype(np.float32, copy=False)
        sums = [rows[start:end].sum(axis=0) for start, end in pairwise(offsets_of(ids).tolist())]
        return _unit(np.reshape(sums, (-1, rows.shape[1])).astype(np.float32))


def _sides(sentences: Sequence[Sentence]) -> list[list[Sequence[str]]]:
    """The annotated texts, and the translations."""
    return [[s.tokens for s in sentences], [s.translation for s in sentences]]


def _unit(vectors: Matrix) -> Matrix:
    """Each row, scaled to the length 1."""
    with np.errstate(invalid="ignore"):
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _table(path: str) -> Matrix:
    """The table of embeddings, mapped from the file so that only the rows in use are read.

    A safetensors file is the length of its header, that header as JSON, and the tensors.
    """
    with open(path, "rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(size, os.path.getsize(path))))
    entry = next((tensor for key, tensor in header.items() if key.endswith(_TABLES)), None)
    if entry is None or entry["dtype"] not in _TYPES:
        raise InputError("it has no table of embeddings in 16-bit or 32-bit floats")
    start = 8 + size + entry["data_offsets"][0]
    return np.asarray(np.memmap(path, _TYPES[entry["dtype"]], "r", start, tuple(entry["shape"])))
