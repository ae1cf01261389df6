"""CTranslate2's converter, for models that are not laid out exactly as the published ones are."""

from types import SimpleNamespace
from typing import Any

from ctranslate2.converters import TransformersConverter

_DROPPED = "<pad>"  # the last token of a Marian model, which the converter takes out


class Converter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, folder: str, tokenizer: Any) -> None:
        super().__init__(folder)
        self._tokenizer = tokenizer
        self._tokens: list[str] = []
        self._start_token: str | None = None

    def load_model(self, *given: Any, **named: Any) -> Any:
        model = super().load_model(*given, **named)
        size, start = model.config.vocab_size, model.config.decoder_start_token_id
        self._tokens = _tokens_by_number(self._tokenizer, size)
        if model.config.model_type == "marian":
            # The converter takes the start for the last token, with zeros. Training changes that.
            start_embedding = model.get_input_embeddings().weight[start]
            if start != size - 1 or start_embedding.any():
                model.resize_token_embeddings(size + 1, mean_resizing=False)
                self._tokens = [
                    *("<start>" if token == _DROPPED else token for token in self._tokens),
                    _DROPPED,
                ]
                self._start_token = self._tokens[start]
        return model

    def load_tokenizer(self, *given: Any, **named: Any) -> Any:
        """What the converter asks of a tokenizer, with a token for each row of the model."""
        special = ("bos_token", "eos_token", "unk_token", "pad_token")
        return SimpleNamespace(
            get_vocab=lambda: {token: number for number, token in enumerate(self._tokens)},
            convert_ids_to_tokens=self._tokens.__getitem__,
            special_tokens_map={},
            **{name: getattr(self._tokenizer, name) for name in special},
        )

    def _load(self) -> Any:
        spec = super()._load()
        if self._start_token:
            spec.decoder.start_from_zero_embedding = False
            spec.config.decoder_start_token = self._start_token
        return spec


def _tokens_by_number(tokenizer: Any, size: int) -> list[str]:
    """A model may have rows that no token uses. M2M100 keeps its languages' tokens apart."""
    numbers = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    tokens = {number: token for token, number in numbers.items()}
    return [tokens.get(number, f"<unused {number}>") for number in range(size)]
