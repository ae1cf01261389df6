"""Cutting a text into subwords that a translation model knows."""

import json
from pathlib import Path
from typing import Any

# The family of a converted folder that does not name its tokenizer, by the first file that it has.
_FAMILIES = {
    "source.spm": "marian",
    "vocab.json": "m2m_100",
    "sentencepiece.bpe.model": "nllb",
    "spiece.model": "t5",
}


def load_tokenizer(name: str) -> Any:
    """CTranslate2's own config.json says nothing of the family, so transformers cannot tell it."""
    from transformers import AutoTokenizer

    folder, family = Path(name), None
    config = folder / "tokenizer_config.json"
    is_named = config.is_file() and "tokenizer_class" in json.loads(config.read_bytes())
    if (folder / "model.bin").is_file() and not is_named:
        family = next((kind for file, kind in _FAMILIES.items() if (folder / file).is_file()), None)
    return AutoTokenizer.from_pretrained(name, tokenizer_type=family, trust_remote_code=False)


class Subwords:
    """M2M100's vocabulary lacks some pieces that its tokenizer makes, and some single letters."""

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._is_spellable: dict[str, bool] = {}
        """By character. A text of such characters alone needs no test of its own."""

    def of(self, text: str) -> list[str]:
        """With the model's marks. A piece that it lacks is cut again, where that helps."""
        tokenizer = self._tokenizer
        subwords: list[str] = tokenizer.convert_ids_to_tokens(tokenizer(text)["input_ids"])
        if tokenizer.unk_token not in subwords:
            return subwords
        lacking = (piece for piece in tokenizer.tokenize(text) if not self._knows(piece))
        return [
            part
            for subword in subwords
            for part in (self._cut(next(lacking)) if subword == tokenizer.unk_token else [subword])
        ]

    def can_spell(self, text: str) -> bool:
        for char in set(text).difference(self._is_spellable):
            # After a letter, since an accent cannot stand alone.
            self._is_spellable[char] = self._has_no_unknown(f"a{char}")
        return all(map(self._is_spellable.get, text)) or self._has_no_unknown(text)

    def _has_no_unknown(self, text: str) -> bool:
        pieces = self._tokenizer.tokenize(text)
        return all(self._tokenizer.unk_token not in self._cut(piece) for piece in pieces)

    def _knows(self, piece: str) -> bool:
        return bool(self._tokenizer.convert_tokens_to_ids(piece) != self._tokenizer.unk_token_id)

    def _cut(self, piece: str) -> list[str]:
        """Known parts, each as long as it can be; or else the unknown token."""
        unknown, parts = self._tokenizer.unk_token, []
        while piece and piece != unknown:
            starts = (piece[:size] for size in range(len(piece), 0, -1))
            if not (known := next(filter(self._knows, starts), None)):
                break
            parts.append(known)
            piece = piece[len(known) :]
        return [unknown] if piece else parts
