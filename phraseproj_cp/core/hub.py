"""Models by name or folder: fetching their files, and saying so first."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from phraseproj_cp.core.errors import InputError, log

_WEIGHTS = ("model.safetensors", "pytorch_model.bin")


@contextmanager
def loading(name: str, advice: str) -> Iterator[None]:
    """Turn any failure to load a model into one clear error."""
    try:
        yield
    except Exception as error:  # each loader and file format has its own kinds of error
        reason = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"cannot load the model '{name}': {reason}. {advice}") from None


def announce(name: str) -> None:
    """Say that a model is about to be downloaded, unless it is a folder or was fetched before."""
    import huggingface_hub as hub

    if os.path.isdir(name):
        return
    if any(isinstance(hub.try_to_load_from_cache(name, filename), str) for filename in _WEIGHTS):
        return
    size = None
    for filename in _WEIGHTS:
        with suppress(hub.errors.EntryNotFoundError):  # larger models come in several files
            size = size or hub.get_hf_file_metadata(hub.hf_hub_url(name, filename)).size
    amount = f"{size / 1e9:.2f} GB" if size else "several GB"
    log.info(f"downloading the model {name} ({amount}) from the Hugging Face Hub, once")


def file(name: str, filename: str) -> str:
    """The path of one of a model's files, which is downloaded if need be."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if os.path.isdir(name):
        return os.path.join(name, filename)
    cached = try_to_load_from_cache(name, filename)
    return cached if isinstance(cached, str) else hf_hub_download(name, filename)


def public_name(name: str) -> str:
    """A model's name without the path to its folder."""
    return os.path.basename(os.path.abspath(name)) if os.path.isdir(name) else name
