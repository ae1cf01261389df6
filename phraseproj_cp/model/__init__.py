"""What is learned from a corpus: the aligners, and the span model behind `logprob`."""

import re

from phraseproj_cp.formats.source import Source

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
SYMMETRIZATIONS = ("learned", "grow-diag-final-and", "intersection", "union")

LEXICON_KIND = "phraseproj-lexicon"


def storage_format(source: Source) -> int | None:
    """Of a saved lexicon, from its start alone."""
    head = source.head
    found = re.search(r'"format"\s*:\s*([0-9]{1,9})', head)
    return int(found[1]) if found and f'"{LEXICON_KIND}"' in head else None
