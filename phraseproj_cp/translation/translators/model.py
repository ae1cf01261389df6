"""A translation model from the Hugging Face Hub or from a folder, run by CTranslate2."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from phraseproj_cp.core import facts, hub
from phraseproj_cp.core.errors import InputError, import_extra, log
from phraseproj_cp.core.makers import Facts
from phraseproj_cp.translation.options import TranslationOptions
from phraseproj_cp.translation.translators import converting
from phraseproj_cp.translation.translators.base import (
    Direction,
    Fault,
    Machine,
    Reply,
    Request,
    Translator,
)
from phraseproj_cp.translation.translators.default import DEFAULT_TRANSLATOR
from phraseproj_cp.translation.translators.families import LanguageMarkers, steering_for
from phraseproj_cp.translation.translators.subwords import Subwords, load_tokenizer

DEFAULT_BEAMS = 2  # as in CTranslate2; docs/results.md has what they cost and gain

_PURPOSE = "translating with a model"
_ADVICE = "Give --translator a translation model on huggingface.co, or a folder that holds one"
TEXTS_PER_CORE = 32  # in one step of the model
_STEPS_PER_BATCH = 2  # so that a core that ends early finds more to do
_PENALTY_STEP = 0.15  # on repeated subwords, for each try that has failed
_MOST_SUBWORDS = 512  # that every family takes


class HubModel(Translator):
    own_options = ("beams",)
    rounds_unevenly = True
    may_chat = False

    @classmethod
    def claims(cls, options: TranslationOptions) -> bool:
        return True

    def __init__(self, options: TranslationOptions, machine: Machine) -> None:
        """This loads the tokenizer alone. The weights wait until the store lacks something."""
        self._name = options.translator_name or DEFAULT_TRANSLATOR
        self._options, self._machine = options, machine
        self.batch_size = TEXTS_PER_CORE * _STEPS_PER_BATCH * machine.cores
        os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")  # that PyTorch is missing
        transformers = import_extra("transformers", "translate", _PURPOSE)
        import_extra("sentencepiece", "translate", _PURPOSE)
        self._runtime = import_extra("ctranslate2", "translate", _PURPOSE)
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if machine.device == "cuda" and not self._runtime.get_cuda_device_count():
            raise InputError("--device cuda: CTranslate2 finds no GPU here. Use --device cpu")
        with hub.loading(self._name, _ADVICE):
            is_given_converted = converting.is_converted(self._name)
            self._folder = (
                Path(self._name) if is_given_converted else converting.place_in_cache(self._name)
            )
            self._config = self._original_config()
            source = self._folder if converting.is_converted(self._folder) else self._name
            self._tokenizer = load_tokenizer(str(source))
        self._steerings: dict[Direction, LanguageMarkers] = {}
        self._subwords = Subwords(self._tokenizer)

    def _original_config(self) -> dict[str, Any] | None:
        """The model's config for transformers. A folder that others have converted has none."""
        if converting.is_converted(self._folder):
            path = self._folder / converting.ORIGINAL_CONFIG
            return json.loads(path.read_bytes()) if path.exists() else None
        from transformers import AutoConfig

        config = AutoConfig.from_pretrained(
            hub.file(self._name, "config.json"), trust_remote_code=False
        )
        if not config.is_encoder_decoder:
            raise ValueError("it is no translation model; a chat model needs a server")
        return dict(config.to_dict())

    @property
    def name(self) -> str:
        return f"the model {hub.public_name(self._name)}"

    def facts(self, direction: Direction) -> Facts:
        return self._facts

    @cached_property
    def _facts(self) -> Facts:
        return facts.of_model(self._name) | {"beams": str(self._options.beams or "usual")}

    def is_unchanged_since(self, time: float) -> bool:
        return not os.path.isdir(self._name)

    def require(self, direction: Direction) -> None:
        try:
            self._steerings[direction] = steering_for(direction, self._tokenizer, self._config)
        except InputError as error:
            raise InputError(f"{self.name} {error.message}") from None

    def can_spell(self, text: str) -> bool:
        return self._subwords.can_spell(text)

    @cached_property
    def _engine(self) -> Any:
        with hub.loading(self._name, _ADVICE):
            if not converting.is_converted(self._folder):
                converting.convert(self._name, self._tokenizer, self._folder)
            if self._machine.device != "cpu" and self._runtime.get_cuda_device_count():
                try:
                    return self._engine_on_gpu()
                except RuntimeError as error:
                    if self._machine.device == "cuda":
                        raise
                    log.info(f"the GPU cannot be used ({error}), so the CPU translates")
            return self._runtime.Translator(
                str(self._folder),
                "cpu",
                inter_threads=self._machine.cores,
                intra_threads=1,
            )

    def _engine_on_gpu(self) -> Any:
        """CUDA's libraries are loaded at the first translation, so try one."""
        engine = self._runtime.Translator(str(self._folder), "cuda", compute_type="int8_float32")
        engine.translate_batch([[self._tokenizer.eos_token]], max_decoding_length=2)
        return engine

    def translate(
        self, requests: Sequence[Request], direction: Direction, count: int, failures: int
    ) -> list[Reply]:
        """The best beams. Tried again, it has more beams and room, and repeats less."""
        steering, tokenizer = self._steerings[direction], self._tokenizer
        if steering.origin:
            tokenizer.src_lang = steering.origin
        texts = [self._subwords.of(steering.prefix + request.text) for request in requests]
        fitting = [subwords for subwords in texts if len(subwords) <= _MOST_SUBWORDS]
        results = iter(self._results(fitting, steering, count, failures) if fitting else ())
        return [
            self._reply(next(results), steering)
            if len(subwords) <= _MOST_SUBWORDS
            else Fault("too long for the model")
            for subwords in texts
        ]

    def _results(
        self, subwords: list[list[str]], steering: LanguageMarkers, count: int, failures: int
    ) -> Any:
        room = (2 + failures) * max(map(len, subwords)) + 16
        return self._engine.translate_batch(
            subwords,
            target_prefix=[[steering.first_token]] * len(subwords)
            if steering.first_token
            else None,
            max_batch_size=TEXTS_PER_CORE,
            beam_size=max((self._options.beams or DEFAULT_BEAMS) + 2 * failures, count),
            num_hypotheses=count,
            repetition_penalty=1 + _PENALTY_STEP * failures,  # a ban would hit a name said twice
            max_input_length=0,  # it would cut a long text silently
            max_decoding_length=min(room, _MOST_SUBWORDS - 2),
            return_end_token=True,
        )

    def _reply(self, result: Any, steering: LanguageMarkers) -> Reply:
        """The translations that came to their end. Decoding would hide an unknown token."""
        tokenizer = self._tokenizer
        start = 1 if steering.first_token else 0
        ended = [
            tokens[start:-1] for tokens in result.hypotheses if tokens[-1:] == [tokenizer.eos_token]
        ]
        if not ended:
            return Fault("cut short")
        numbers = [tokenizer.convert_tokens_to_ids(tokens) for tokens in ended]
        spelt = [hypothesis for hypothesis in numbers if tokenizer.unk_token_id not in hypothesis]
        texts = [tokenizer.decode(hypothesis, skip_special_tokens=True) for hypothesis in spelt]
        return texts or Fault("spelt with unknown tokens")
