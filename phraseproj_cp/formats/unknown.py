"""Saying what a file holds, when it is in no layout that is known."""

import re
from collections.abc import Sequence
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.formats.conll.words import MISC, word_rows
from phraseproj_cp.formats.jsonl.fields import EXAMPLE

RECIPE = 'To project it all the same, follow "Any other layout" in docs/api.md'

_YAML_KEY = re.compile(r"^(\w[\w-]*):(?: |$)", re.MULTILINE)

# In prose, a space follows these signs, unless they stand inside a number.
_CELL_EDGES = [
    re.compile(rf"(?<=\S)(?<!\d(?={sign}\d)){sign}(?=[\w\"¿¡])") for sign in (",", ";", r"\|")
]
_CHINESE_AMR = re.compile(r"(?m)^# ::wid x1_|^[ \t]+:[\w-]+\((?:x\d+\S*)?\) \(x\d+")
_SEMEVAL_2010 = re.compile(r'(?m)^\d+\s+".*<e[12]>.*"\s*\n(?:Other|[\w-]+\(e[12], ?e[12]\))\s*$')


def _listed(keys: Sequence[str]) -> str:
    names = [f'"{key[:30]}"' for key in dict.fromkeys(keys)]
    return ", ".join(names[:8]) + (" and more" if len(names) > 8 else "")


def of_json(records: Sequence[dict[str, Any]]) -> InputError:
    keys = _listed([key for record in records for key in record])
    return InputError(
        f"this is JSON with the keys {keys}. That is no layout of docs/formats.md, such as "
        f'"text" or "tokens" beside "spans" or "ner_tags". Name its fields, as in {EXAMPLE}. '
        f"{RECIPE}"
    )


def of_text(head: str) -> InputError:
    lines = [line for line in head.split("\n", 200)[:200] if line.strip()]
    if rows := word_rows(head):
        keys = [item.partition("=")[0] for row in rows for item in row[MISC].split("|")]
        keys = [key for key in keys if key not in ("_", "SpaceAfter")]
        cause = (
            "there is nothing to project: parts of speech and dependency trees are not projected"
        )
        return InputError(
            "this is CoNLL-U with no entity tags, such as NER=B-PER, in its last column, "
            + (f"which has {_listed(keys)}. {RECIPE}" if keys else f"so {cause}")
        )
    keys = _YAML_KEY.findall(head)
    if keys and all(line[0] in " -#" or _YAML_KEY.match(line) for line in lines):
        description = f"this looks like YAML, with the keys {_listed(keys)}"
    else:
        description = f"this is text that starts '{''.join(lines[:1])[:40]}'"
    return InputError(
        f"{description}. It is not AMR, JSON Lines, CoNLL with a column of tags such as O and "
        "B-PER, or another format of docs/formats.md. Give the annotated file first, or name its "
        f"format with --annotated-format. {RECIPE}"
    )


def refuse_lookalikes(head: str) -> None:
    """Formats that are not read, and that would else be misread as one that is."""
    if head.startswith("#FORMAT=WebAnno TSV"):
        raise InputError(
            "this is WebAnno TSV, which is not read. Export it from INCEpTION or WebAnno as "
            "CoNLL 2002 or as brat"
        )
    if _CHINESE_AMR.search(head, 0, 5000):
        raise InputError(
            "this is Chinese AMR (CAMR), whose numbered concepts and aligned roles are not read. "
            "Convert it to PENMAN, with JAMR's or ISI's alignments"
        )
    if _SEMEVAL_2010.search(head, 0, 5000):
        raise InputError(
            "this is SemEval-2010's format, whose lines of relations are not read. Write it as "
            "TACRED's JSON, as docs/formats.md shows"
        )


def refuse_table(head: str, is_translation: bool) -> None:
    """Refuse lines that have columns. Read as text, an id or another language would join them."""
    lines = [line.strip() for line in head.split("\n", 100)[:100] if line.strip()]
    tabbed = [line for line in lines if "\t" in line]
    are_tokens = is_translation and not any(" " in line for line in tabbed)  # between tabs
    has_tabs = 2 * len(tabbed) > len(lines) and not are_tokens
    has_cells = len(lines) > 1 and any(
        all(edge.search(line) for line in lines) for edge in _CELL_EDGES
    )
    if has_tabs or (has_cells and any(" " in line for line in lines)):
        flag = "--translation-format" if is_translation else "--annotated-format"
        raise InputError(
            "this looks like a table, and not like a text to a line. Cut out the column that "
            f"has the text. If each whole line is the text, pass {flag} text"
        )
