"""Converting a Hugging Face model for CTranslate2, once, into the user's cache."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from phraseproj_cp.core import hub
from phraseproj_cp.core.errors import import_extra, log
from phraseproj_cp.core.hashes import hash_of

ORIGINAL_CONFIG = "original-config.json"  # CTranslate2 has a config.json of its own

_NARROWEST_IN_8_BITS = 256  # the size of its vectors; the published models have 512 or more

# A model's weights, or the list of their shards, in the order of preference.
_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)


def is_converted(folder: str | Path) -> bool:
    return Path(folder, "model.bin").is_file()


def place_in_cache(name: str) -> Path:
    """Where a model's converted copy belongs. A changed model has another place."""
    folder = Path(hub.file(name, "config.json")).parent.resolve()
    identity: list[object] = [str(folder)]  # on the Hub's side, that names the revision
    if os.path.isdir(name):
        files = sorted(path for path in folder.iterdir() if path.is_file())
        identity += [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    digest = hash_of(ascii(identity), 16)
    return user_cache_path("phraseproj-cp") / "translators" / f"{Path(name).name}-{digest}"


def convert(name: str, tokenizer: Any, place: Path) -> None:
    """Make the converted copy, as a rule with 8-bit weights. It appears whole or not at all."""
    import_extra("torch", "translate", "converting a model")
    from phraseproj_cp.translation.translators.converter import Converter

    place.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{place}.lock"):
        if is_converted(place):  # by another run, while this one waited
            return
        original = _downloaded(name)
        log.info(f"converting the model {Path(name).name} for CTranslate2, once, into {place}")
        partial = Path(f"{place}.partial")
        Converter(str(original), tokenizer).convert(
            str(partial), quantization=_weight_type(original), force=True
        )
        tokenizer.save_pretrained(partial)
        shutil.copyfile(original / "config.json", partial / ORIGINAL_CONFIG)
        shutil.rmtree(place, ignore_errors=True)
        partial.rename(place)


def _weight_type(original: Path) -> str:
    """In a narrow model, the errors of rounding do not average out, and it is fast anyway."""
    width = json.loads((original / "config.json").read_bytes()).get("d_model", _NARROWEST_IN_8_BITS)
    return "int8" if width >= _NARROWEST_IN_8_BITS else "float32"


def _downloaded(name: str) -> Path:
    """A folder with the model's weights. Given a name, transformers would fetch a second copy."""
    if os.path.isdir(name):
        return Path(name)
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    cached = [
        filename for filename in _WEIGHTS if isinstance(try_to_load_from_cache(name, filename), str)
    ]
    if not cached:
        hub.announce(name)
    for filename in cached or _WEIGHTS:
        try:
            path = Path(hub.file(name, filename))
        except LocalEntryNotFoundError:  # the Hub cannot be reached
            raise
        except EntryNotFoundError:
            continue
        if path.suffix == ".json":
            for shard in set(json.loads(path.read_bytes())["weight_map"].values()):
                hub.file(name, shard)
        return path.parent
    raise ValueError("it has no weights for PyTorch")
