"""A translation model from the Hugging Face Hub, or from a folder."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from phraseproj_cp.data import hub
from phraseproj_cp.data.errors import InputError, import_extra
from phraseproj_cp.translators.base import Choice, Direction, Fault, Reply, Translator
from phraseproj_cp.translators.languages import among

DEFAULT_TRANSLATOR = "facebook/m2m100_418M"  # 100 languages in any direction, under the MIT licence

_PURPOSE = "translating with a model"
_ADVICE = "Give --translator a translation model on huggingface.co, or a folder that holds one"
_BEAMS = 4
# How each family names a language in its vocabulary, and tells it to translate into that.
_PREFIXES = (re.compile(r">>(\w+)<<"), re.compile(r"<2([a-z]{2,3}(?:_\w+)?)>"))  # Marian, MADLAD
_FORCED = re.compile(r"__([a-z]{2,3})__|([a-z]{3}_[A-Z][a-z]{3})|([a-z]{2}_[A-Z]{2})")


class _Steering(NamedTuple):
    prefix: str = ""
    origin: str | None = None
    """The tokenizer's `src_lang`."""
    forced: int | None = None
    """The first token of the translation."""


class HubModel(Translator):
    @classmethod
    def claims(cls, choice: Choice) -> bool:
        return True

    def __init__(self, choice: Choice) -> None:
        if choice.model:
            raise InputError("--translator-model is for a server. Give a model as --translator")
        self._name, self._device = choice.name or DEFAULT_TRANSLATOR, choice.device
        self._torch = import_extra("torch", "translate", _PURPOSE)
        self._library = import_extra("transformers", "translate", _PURPOSE)
        import_extra("sentencepiece", "translate", _PURPOSE)
        self._library.logging.set_verbosity_error()
        if self._device == "cuda" and not self._torch.cuda.is_available():
            raise InputError("--device cuda: PyTorch finds no GPU here. Use --device cpu")
        with hub.loading(self._name, _ADVICE):
            self._config = self._library.AutoConfig.from_pretrained(
                self._name, trust_remote_code=False
            )
            if not self._config.is_encoder_decoder:
                raise ValueError("it is no translation model; a chat model needs a server")
            self._tokenizer = self._library.AutoTokenizer.from_pretrained(self._name)
        self._steerings: dict[Direction, _Steering] = {}

    @property
    def name(self) -> str:
        is_folder = os.path.isdir(self._name)
        name = os.path.basename(os.path.abspath(self._name)) if is_folder else self._name
        return f"the model {name}"

    @cached_property
    def _model(self) -> Any:
        """Loaded only if the store lacks something."""
        with hub.loading(self._name, _ADVICE):
            hub.announce(self._name)
            self._library.logging.disable_progress_bar()
            model = self._library.AutoModelForSeq2SeqLM.from_pretrained(self._name)
        on_gpu = self._device != "cpu" and self._torch.cuda.is_available()
        return model.to("cuda" if on_gpu else "cpu").eval()

    def require(self, direction: Direction) -> None:
        self._steerings[direction] = self._steering(direction)

    def _steering(self, direction: Direction) -> _Steering:
        def own(code: str, known: Any) -> str:
            if found := among(code, known):
                return found
            some = ", ".join(sorted(known)[:12]) + " and more" * (len(known) > 12)
            raise InputError(f"{self.name} lacks the language '{code}' there. It has: {some}")

        vocabulary = self._tokenizer.get_vocab() | getattr(self._tokenizer, "lang_token_to_id", {})
        matches = [*filter(None, map(_FORCED.fullmatch, vocabulary))]
        if matches and hasattr(self._tokenizer, "src_lang"):
            tokens = {found[found.lastindex or 0]: found[0] for found in matches}
            first = tokens[own(direction.to, tokens)]
            return _Steering("", own(direction.origin, tokens), vocabulary[first])
        pair = [getattr(self._tokenizer, f"{side}_lang", None) for side in ("source", "target")]
        for pattern in _PREFIXES:
            if tokens := {m[1]: m[0] for m in filter(None, map(pattern.fullmatch, vocabulary))}:
                if pair[0] and len(pair[0]) == 2:
                    own(direction.origin, pair[:1])
                return _Steering(f"{tokens[own(direction.to, tokens)]} ")
        if self._config.model_type == "marian":
            for code, stated in zip(direction, pair):
                if stated and len(stated) == 2:  # a longer one may name a family of languages
                    own(code, [stated])
            return _Steering()
        tasks = (getattr(self._config, "task_specific_params", None) or {}).items()
        prefixes = {
            m.groups(): task["prefix"]
            for key, task in tasks
            if (m := re.fullmatch(r"translation_(\w+)_to_(\w+)", key))
        }
        if not prefixes:
            raise InputError(f"{self.name} does not say how its language is chosen. {_ADVICE}")
        origin = own(direction.origin, {a for a, _ in prefixes})
        return _Steering(
            prefixes[origin, own(direction.to, {b for a, b in prefixes if a == origin})]
        )

    def translate(
        self, texts: Sequence[str], direction: Direction, count: int, again: int
    ) -> list[Reply]:
        """The best beams. When it is tried again, it may repeat nothing, and has more room."""
        steering, tokenizer = self._steerings[direction], self._tokenizer
        if steering.origin:
            tokenizer.src_lang = steering.origin
        given = tokenizer(
            [steering.prefix + text for text in texts], return_tensors="pt", padding=True
        )
        size, most = (
            given["input_ids"].shape[1],
            getattr(self._config, "max_position_embeddings", 1024),
        )
        if size > most:
            return [Fault("too long for the model")] * len(texts)
        with self._torch.inference_mode():
            made = self._model.generate(
                **given.to(self._model.device), do_sample=False, num_beams=max(_BEAMS, count),
                num_return_sequences=count, max_length=None, early_stopping=True,
                max_new_tokens=min((2 + again) * size + 16, most - 2), forced_eos_token_id=None,
                forced_bos_token_id=steering.forced, no_repeat_ngram_size=4 - again if again else 0,
            )  # fmt: skip
        ended = (made[:, 1:] == tokenizer.eos_token_id).any(dim=1).tolist()
        said = tokenizer.batch_decode(
            made[:, 1 + bool(steering.forced) :], skip_special_tokens=True
        )
        return [
            [said[k] for k in range(first, first + count) if ended[k]] or Fault("cut short")
            for first in range(0, len(said), count)
        ]
