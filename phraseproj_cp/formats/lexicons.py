"""Knowing a saved lexicon from its start alone. `learning/storage.py` reads and writes the rest."""

import re

from phraseproj_cp.formats.files.source import Source

LEXICON_KIND = "phraseproj-lexicon"


def storage_format(source: Source) -> int | None:
    head = source.head
    found = re.search(r'"format"\s*:\s*([0-9]{1,9})', head)
    return int(found[1]) if found and f'"{LEXICON_KIND}"' in head else None
