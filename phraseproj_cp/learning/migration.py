"""Reading a lexicon of format 1, which numbered its words and kept no counts."""

from typing import Any

import numpy as np

from phraseproj_cp.align.words import key
from phraseproj_cp.data.batch import link_keys
from phraseproj_cp.kernels.hashing import mixed
from phraseproj_cp.spans.habits import CLOSES, OPENS

_SIDES = ("annotated", "translation")


def from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """The same document in format 2. Sightings are recovered from how common each word is."""
    new: dict[str, Any] = old | {"format": 2, "settings": {}, "gauge": None, "lessons": None}
    if old["encoder"]:
        model, _, layer = str(old["encoder"]).partition(", layer ")
        new["encoder"] = {"model": model, "layer": int(layer) if layer else None}
        new["settings"] = {"aligner": "neural", **new["encoder"]}
    keys, sightings = [], []
    for name in _SIDES:
        side = old[name]
        keys.append(np.array([0, *map(key, side["ids"])]))
        rates = np.expm1(side["commonness"])
        seen = np.maximum(rates / rates[rates > 0].min(initial=np.inf), 1)
        sightings.append(np.where(rates > 0, seen, np.inf))  # or else it is of a dictionary
        words = {
            "key": keys[-1],
            "believed": 1 - np.maximum(side["backoff"], 1e-4),
            "log_empty": np.log(np.maximum(side["empty"], 1e-9)),
            "common": side["commonness"],
            "known": (seen - 1) / (seen + 1),
        }
        bigrams: dict[str, Any] = {"key": [], "follows": [], "leads": []}
        new[name] = {"words": words, "bigrams": bigrams, "jumps": side["jumps"]}
    (a, b), (forward, backward) = np.array(old["pairs"], np.int64), np.array(old["lifts"], float)
    held = np.sqrt(forward * backward) * (1 - 1 / np.minimum(sightings[0][a], sightings[1][b]))
    pairs = link_keys(keys[0][a], keys[1][b])
    new["pairs"] = {"key": pairs, "forward": forward, "backward": backward, "held": held}
    odds = np.array(old["boundaries"], float).reshape(2, len(keys[1]))
    edges = mixed(np.array([[OPENS], [CLOSES]]), keys[1])[odds != 0]
    odds = odds[odds != 0]
    inside, outside = np.exp(np.maximum(odds, 0)), np.exp(np.maximum(-odds, 0))
    new["habits"] = {"key": edges, "inside": inside, "outside": outside}
    return new
