"""Project phrase annotation onto translations. The public API is `__all__`; see docs/api.md."""

from phraseproj_cp.api import project, project_stream
from phraseproj_cp.errors import InputError
from phraseproj_cp.projection import Projection
from phraseproj_cp.sentence import Phrase, Sentence
from phraseproj_cp.settings import Settings
from phraseproj_cp.version import __version__

__all__ = [
    "InputError",
    "Phrase",
    "Projection",
    "Sentence",
    "Settings",
    "__version__",
    "project",
    "project_stream",
]
