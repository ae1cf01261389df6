"""Word links as `i-j` pairs, a sentence to a line."""

import re
from collections.abc import Iterable
from functools import lru_cache

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Link

_LINK = re.compile(r"([0-9]{1,9})[-?pP]([0-9]{1,9})")


@lru_cache(maxsize=1 << 14)
def _link(item: str) -> Link:
    found = _LINK.fullmatch(item)
    if not found:
        raise InputError(
            f"'{item[:40]}' is not a link. Write pairs such as 0-1, annotated index first, "
            "a sentence to a line, with no title or header"
        )
    return int(found[1]), int(found[2])


def parse(text: str) -> list[Link]:
    """Possible links (`i?j`, `ipj`) count as links."""
    return list(map(_link, text.replace(",", " ").replace(";", " ").split()))


def render(links: Iterable[Link]) -> str:
    return " ".join(f"{i}-{j}" for i, j in links) + "\n"
