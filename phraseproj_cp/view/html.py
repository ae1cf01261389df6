"""One self-contained page. The sentences travel as JSON, and the script sets them as text."""

import base64
import hashlib
import os
import random
from importlib.resources import files
from string import Template

import orjson

from phraseproj_cp.errors import log
from phraseproj_cp.formats.destination import require_writable, write_whole
from phraseproj_cp.view.cards import Card, read_cards

MAX_SENTENCES = 20_000


def write_page(report: str, gold: str | None, output: str) -> None:
    require_writable([output], [report, *filter(None, [gold])])
    rng = random.Random(0)
    cards: list[Card] = []
    total = 0
    for total, card in enumerate(read_cards(report, gold), 1):
        if total <= MAX_SENTENCES:
            cards.append(card)
        elif (slot := rng.randrange(total)) < MAX_SENTENCES:
            cards[slot] = card
    if total > MAX_SENTENCES:
        log.info(f"the page shows a random {MAX_SENTENCES:,} of the {total:,} sentences")
    cards.sort(key=lambda card: card.number)
    name = os.path.basename(report).encode(errors="replace").decode()
    data = {"name": name, "total": total, "gold": bool(gold), "cards": cards}
    packed = orjson.dumps(data, default=lambda named: named._asdict()).decode()
    page, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    filled = Template(page).substitute(
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        data=packed.replace("<", "\\u003c"),
    )
    write_whole(output, filled.encode())
