"""What a saved lexicon's start says about how text must be read for it."""

import os
import re

from phraseproj_cp.core.files.source import Source

LEXICON_KIND = "phraseproj-lexicon"

_OLD_FORMAT = re.compile(r'"format"\s*:\s*[12]\b')


def predates_script_cuts(path: str | None) -> bool:
    """Whether this is a lexicon of format 1 or 2, whose annotated words no script has cut."""
    if not (path and os.path.isfile(path)):
        return False
    with Source(path) as source:
        return f'"{LEXICON_KIND}"' in source.head and bool(_OLD_FORMAT.search(source.head))
