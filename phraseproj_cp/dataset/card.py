"""The data set's card, README.md, and the record of the runs from which it is made."""

import glob
import hashlib
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.formats.files.destination import write_whole

KIND, FORMAT = "phraseproj-transfer", 1

Entry = dict[str, Any]  # of one written file

_RECORD = "transfer.json"
_LOADED = ("jsonl", "json", "parquet", "parquet-shards")  # the formats that `datasets` reads
_REASONS = {
    "untranslatable": "no translation",
    "not_parallel": "not a translation",
    "incomplete": "lost a phrase",
    "invalid": "bad record",
    "other": "other",
}


def counts(tally: Counter[str], records: int) -> dict[str, int]:
    """Each translation that is left out counts under one reason."""
    left_out = tally["sentences"] - tally["written"]
    empty = min(tally["empty"], tally["not_parallel"])
    reasons = {
        "untranslatable": empty,
        "not_parallel": tally["not_parallel"] - empty,
        "incomplete": tally["incomplete"] + tally["not_held"],
        "invalid": tally["invalid"],
    }
    sizes = {"records": records, "translations": tally["sentences"], "written": tally["written"]}
    return sizes | reasons | {"other": max(left_out - sum(reasons.values()), 0)}


class Card:
    """Earlier runs' files stay on it, so that languages can be added one at a time."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._record: dict[str, Any] = {"kind": KIND, "format": FORMAT, "card": "", "files": {}}
        if (path := folder / _RECORD).exists():
            try:
                found = json.loads(path.read_bytes())
                if (found["kind"], found["format"]) != (KIND, FORMAT):
                    raise ValueError(f"it is not of format {FORMAT}")
                _text({name: dict(own) for name, own in found["files"].items()})
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                message = f"this record of earlier runs cannot be read ({error}). Move it away"
                raise InputError(message, str(path), 1) from None
            self._record |= found

    def add(self, path: str, entry: Entry) -> None:
        files, place = self._record["files"], (entry["language"], entry["split"])
        files = {
            name: own for name, own in files.items() if (own["language"], own["split"]) != place
        }
        files = {
            name: own
            for name, own in (files | {path: entry}).items()
            if (self._folder / name).exists()
        }
        text, card = _text(dict(sorted(files.items()))).encode(), self._folder / "README.md"
        if card.exists() and _digest(card.read_bytes()) not in (
            self._record["card"],
            _digest(text),
        ):
            card = card.with_name("README.new.md")
            log.info(f"README.md is not as a run left it, so the card is written as {card}")
        else:
            self._record["card"] = _digest(text)
        self._record["files"] = dict(sorted(files.items()))
        write_whole(str(card), text)
        write_whole(
            str(self._folder / _RECORD), json.dumps(self._record, indent=1).encode() + b"\n"
        )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _code(text: object) -> str:
    return "`" + re.sub(r"[`|\s]", " ", str(text)) + "`"


def _text(files: dict[str, Entry]) -> str:
    configs: dict[str, list[dict[str, str]]] = {}
    for name, own in files.items():
        if own["format"] in _LOADED:
            pattern = glob.escape(name) + "/**.parquet" * (own["format"] == "parquet-shards")
            split = re.sub(r"\W", "_", own["split"], flags=re.ASCII)
            configs.setdefault(own["language"], []).append(
                {"split": split, "path": pattern.replace("**.", "**/*.")}
            )
    facts: dict[str, Any] = {
        "language": sorted({re.split("[-_]", own["language"])[0] for own in files.values()}),
        "language_creators": ["machine-generated"],
        "annotations_creators": ["machine-generated"],
        "multilinguality": ["translation"],
    }
    facts |= (
        {"configs": [{"config_name": k, "data_files": v} for k, v in configs.items()]}
        if configs
        else {}
    )
    columns = {
        "records": "records",
        "translations": "translations",
        "written": "written",
        **_REASONS,
    }
    rows = [[_code(name), *(f"{own[key]:,}" for key in columns)] for name, own in files.items()]
    ways = dict.fromkeys(
        f"- {_code(own['language'])}, from {_code(own['from'])}, by {_code(own['translator'])}; "
        f"projected by {_code(own['settings'])}"
        for own in files.values()
    )
    table = [["file", *columns.values()], ["---"] * (len(columns) + 1), *rows]
    return "\n".join([
        "---", yaml.safe_dump(facts, sort_keys=False, allow_unicode=True) + "---", "",
        "# A translated data set", "",
        "The text is machine-translated, unless the translations were given, and its annotation is",
        "projected from the original's by phraseproj-cp. Expect errors in both, and test on data",
        "that people have labelled. The original's licence and the translator's terms apply.", "",
        *ways, "",
        "A record may have several translations. The last five columns count those left out, and",
        "`reports/` explains each one. `labels.txt` lists the labels of all the files.", "",
        *(f"| {' | '.join(row)} |" for row in table), "",
    ])  # fmt: skip
