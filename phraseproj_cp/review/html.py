"""One self-contained page. The sentences travel as JSON, and the script sets them as text."""

import base64
import os
from collections.abc import Sequence
from importlib.resources import files
from string import Template

import orjson

from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.corpus.corrections import file
from phraseproj_cp.review.cards import PLAINLY, Card

_SCRIPTS = (
    "elements",
    "spans",
    "rules",
    "work",
    "storage",
    "export",
    "finding",
    "picture",
    "table",
    "sentence",
    "decisions",
    "input",
    "controls",
)


def page(report: str, cards: Sequence[Card], total: int, queue: Sequence[Card]) -> bytes:
    name = os.path.basename(report).encode(errors="replace").decode()
    shown = [
        (c.id, c.tokens, c.translation, c.corrections, c.relations,
         [(p.place, p.label, p.span, p.confidence) for p in c.phrases if p.kind != "gold"])
        for c in cards
    ]  # fmt: skip
    data = {
        "name": name,
        "total": total,
        # The browser keeps the steps to undo under this.
        "key": hash_of(orjson.dumps([name, shown])),
        "export": {"kind": file.KIND, "format": file.FORMAT},
        "statuses": PLAINLY,
        "queue": [card.number for card in queue],
        "cards": cards,
    }
    script = '"use strict";\n' + "".join(_text(f"{name}.js") for name in _SCRIPTS)
    filled = Template(_text("page.html")).substitute(
        style=_text("page.css"),
        script=script,
        script_hash=base64.b64encode(bytes.fromhex(hash_of(script))).decode(),
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),
    )
    return filled.encode()


def _text(name: str) -> str:
    return files(__package__).joinpath("page").joinpath(name).read_text("utf-8")
