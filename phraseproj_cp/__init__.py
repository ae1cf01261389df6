"""Project phrase annotation onto translations. The public API is `__all__`; see docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from phraseproj_cp.version import __version__

if TYPE_CHECKING:
    from phraseproj_cp.api.files import evaluate, read, write
    from phraseproj_cp.api.projector import Projector, project, project_stream
    from phraseproj_cp.core.errors import InputError
    from phraseproj_cp.core.sentence import Phrase, Sentence
    from phraseproj_cp.dataset.annotate import annotate
    from phraseproj_cp.dataset.train import train
    from phraseproj_cp.dataset.transfer import transfer
    from phraseproj_cp.pipeline.projection.projection import Projection
    from phraseproj_cp.settings import Settings

__all__ = [
    "InputError",
    "Phrase",
    "Projection",
    "Projector",
    "Sentence",
    "Settings",
    "__version__",
    "annotate",
    "evaluate",
    "project",
    "project_stream",
    "read",
    "train",
    "transfer",
    "write",
]

# A name is imported when it is first used, as the kernels take most of a second to load.
_HOMES = (
    "core.errors",
    "core.sentence",
    "settings",
    "api.projector",
    "api.files",
    "dataset.transfer",
    "dataset.annotate",
    "dataset.train",
)


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{home}"), name, None):
            return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__]
