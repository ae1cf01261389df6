"""Loading a network for PyTorch, on the device and in the precision that suit this machine."""

import os
from typing import Any

from phraseproj_cp.core import hub
from phraseproj_cp.core.errors import InputError, import_extra, nearest

PRECISION = "PHRASEPROJ_PRECISION"  # the variable that overrides the choice
_PRECISIONS = ("float32", "bfloat16")


class Loader:
    """It serves the aligner, taggers and training. No model's own code is ever run."""

    def __init__(self, device: str, purpose: str) -> None:
        """`purpose` starts the message if the extra is missing."""
        self.torch = torch = import_extra("torch", "neural", purpose)
        self.transformers = import_extra("transformers", "neural", purpose)
        self.transformers.logging.set_verbosity_error()
        self.transformers.logging.disable_progress_bar()
        os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # a second download
        if device == "cuda" and not torch.cuda.is_available():
            raise InputError("--device cuda: PyTorch finds no GPU here. Use --device cpu")
        self.device = "cuda" if device != "cpu" and torch.cuda.is_available() else "cpu"
        self.precision = os.environ.get(PRECISION) or self._fastest_precision()
        if self.precision not in _PRECISIONS:
            raise InputError(
                f"{PRECISION} is '{self.precision}'. {nearest(self.precision, _PRECISIONS)}"
            )

    def _fastest_precision(self) -> str:
        """Eight bits would be faster still, but lose points in some languages."""
        if self.device == "cuda":
            has_it = self.torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            has_it = _processor_has_bfloat16()
        return "bfloat16" if has_it else "float32"

    def config(self, name: str) -> Any:
        return self.transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)

    def tokenizer(self, name: str) -> Any:
        return self.transformers.AutoTokenizer.from_pretrained(
            name, add_prefix_space=True, trust_remote_code=False
        )

    def model(
        self, kind: Any, name: str, config: Any, for_training: bool = False
    ) -> tuple[Any, list[str]]:
        """The model of one of transformers' `Auto` classes, and the weights that its files lack.

        One `for_training` has float32 weights, as small steps would vanish in others.
        """
        hub.announce(name)
        is_eager = for_training and self.device == "cpu"  # faster there, under bfloat16
        model, loaded = kind.from_pretrained(
            name,
            config=config,
            dtype="float32" if for_training else self.precision,
            attn_implementation="eager" if is_eager else None,
            output_loading_info=True,
            trust_remote_code=False,
        )
        return model.to(self.device).eval(), sorted(loaded["missing_keys"])

    def computing(self) -> Any:
        """A context in which a model `for_training` computes in the chosen precision."""
        is_reduced = self.precision == "bfloat16"
        return self.torch.autocast(self.device, self.torch.bfloat16, enabled=is_reduced)


def _processor_has_bfloat16() -> bool:
    """Where it only emulates that, float32 is faster."""
    from llvmlite.binding import get_host_cpu_features

    try:
        return bool(get_host_cpu_features().get("avx512bf16"))
    except RuntimeError:  # LLVM cannot tell on this system
        return False
