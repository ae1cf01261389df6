"""The field's tokenisers, imported on first use."""

import re
import threading
from collections.abc import Callable

from phraseproj_cp.errors import import_extra

_CONTROL = re.compile("[\0-\x1f]")
_CLITIC = re.compile(r"(?i)n't|'(?:s|m|d|re|ve|ll)")


def chinese() -> Callable[[str], list[str]]:
    import rjieba

    return lambda text: [token for token in rjieba.cut(text) if not token.isspace()]


def japanese() -> Callable[[str], list[str]]:
    import_extra("unidic_lite", "ja", "--tokenize ja")
    tagger = import_extra("fugashi", "ja", "--tokenize ja").Tagger()
    lock = threading.Lock()  # its nodes point into a buffer that the next call reuses

    def tokenize(text: str) -> list[str]:
        with lock:
            surfaces = [node.surface for node in tagger(_CONTROL.sub(" ", text))]
        return [surface for surface in surfaces if surface.strip()]

    return tokenize


def moses(language: str) -> Callable[[str], list[str]]:
    from sacremoses import MosesTokenizer

    splitter = MosesTokenizer(language)

    def tokenize(text: str) -> list[str]:
        pieces = _CONTROL.sub(" ", text).split()
        # Text with clitics set apart is tokenised already, and Moses would split them again.
        if language == "en" and any(map(_CLITIC.fullmatch, pieces)):
            return pieces
        tokens: list[str] = splitter.tokenize(" ".join(pieces), escape=False)
        # Moses rewrites a few strings that it uses as placeholders; tokens must stay the text's.
        return tokens if "".join(tokens) == "".join(pieces) else pieces

    return tokenize
