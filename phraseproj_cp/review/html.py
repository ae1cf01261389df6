"""One self-contained page. The sentences travel as JSON, and the script sets them as text."""

import base64
import os
import re
from collections.abc import Collection, Sequence
from graphlib import TopologicalSorter
from importlib.resources import files
from string import Template
from typing import NamedTuple

import orjson

from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.formats.jsonl import download
from phraseproj_cp.review.cards import PLAINLY, Card, without_spans

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";', re.MULTILINE)
_EXPORT = re.compile(r"^export (const|function) (\w+)", re.MULTILINE)


class Contents(NamedTuple):
    """What a page shows of a report."""

    cards: Sequence[Card]
    total: int
    """How many sentences they are drawn from."""
    queue: Sequence[Card] = ()
    is_sample: bool = False
    """The page hides the report's spans, for a person to label the sentences afresh."""
    labels: Collection[str] = ()
    """Those of the sentences that are not shown."""


def page(report: str, contents: Contents) -> bytes:
    name, cards = os.path.basename(report).encode(errors="replace").decode(), contents.cards
    rows = [row for card in cards for row in card.phrases if row.kind not in ("gold", "shut")]
    labels = {label for row in rows for label in (row.label, row.new_label) if label is not None}
    shown = [without_spans(card) for card in cards] if contents.is_sample else cards
    sentences = [(card.id, card.translation, card.decisions) for card in shown]
    data = {
        "name": name,
        "total": contents.total,
        "is_sample": contents.is_sample,
        # The browser keeps the steps to undo under this.
        "key": hash_of(orjson.dumps([name, contents.is_sample, sentences])),
        "export": {"kind": download.KIND, "format": download.FORMAT},
        "statuses": PLAINLY,
        "labels": sorted(labels.union(contents.labels)),
        "relation_labels": sorted(
            {relation.label for card in cards for relation in card.relations}
        ),
        "first_layer": rows[0].layer if rows else "",
        "queue": [card.number for card in contents.queue],
        "cards": shown,
    }
    script = _script()
    filled = Template(_text("page.html")).substitute(
        style=_text("page.css"),
        script=script,
        script_hash=base64.b64encode(bytes.fromhex(hash_of(script))).decode(),
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),
    )
    return filled.encode()


def _script() -> str:
    """The modules as one script. Each has its own scope, and follows those that it imports."""
    sources: dict[str, str] = {}
    names = ["main"]
    for name in names:  # the list grows
        sources[name] = _text(f"{name}.js")
        names += [other for _, other in _IMPORT.findall(sources[name]) if other not in names]
    imports = {
        name: [other for _, other in _IMPORT.findall(text)] for name, text in sources.items()
    }
    parts = ['"use strict";', "const modules = {};"]
    for name in TopologicalSorter(imports).static_order():
        exported = ", ".join(found for _, found in _EXPORT.findall(sources[name]))
        body = _EXPORT.sub(r"\1 \2", _IMPORT.sub(r"const \1 = modules.\2;", sources[name]))
        parts.append(f"modules.{name} = (() => {{\n{body}\nreturn {{ {exported} }};\n}})();")
    return "\n".join(parts)


def _text(name: str) -> str:
    return files(__package__).joinpath("page").joinpath(name).read_text("utf-8")
