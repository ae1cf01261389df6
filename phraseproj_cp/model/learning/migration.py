"""Reading lexicons of earlier formats. Format 1 numbered its words, and kept no counts."""

from typing import Any, NamedTuple

import numpy as np

from phraseproj_cp.core.batch import link_keys
from phraseproj_cp.core.kernels.arrays import Doubles, Ids
from phraseproj_cp.core.kernels.hashing import joint_keys
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.formats.tokenizers import Tokenizing
from phraseproj_cp.model.align.words import word_key
from phraseproj_cp.model.encoders.network import encoder
from phraseproj_cp.model.spans.boundaries import CLOSES, OPENS
from phraseproj_cp.settings.groups import DEFAULT_ENCODER

_LABSE_LAYER = 4


class _NumberedWords(NamedTuple):
    """One language's words, by their old numbers. Number 0 is for an unknown word."""

    keys: Ids
    sightings: Doubles
    """Infinite for a word that only a dictionary had."""
    stored: Json
    """The side, as format 2 has it."""


def default_layer(model: str, device: str) -> int:
    """The encoder's layer, where a lexicon of format 1 names none."""
    return _LABSE_LAYER if model == DEFAULT_ENCODER else encoder(model, None, device).two_thirds


def tokenizing(version: int, had_links: bool) -> Tokenizing:
    """The cuts of formats 1 to 3, which do not record them. Format 3 brought both kinds."""
    return Tokenizing(by_script=version == 3, enclitics_apart=version == 3 and not had_links)


def from_format_1(old: Json) -> Json:
    """The same document in format 2."""
    new: Json = old | {"format": 2, "settings": {}, "gauge": None, "lessons": None}
    if old["encoder"]:
        model, _, layer = str(old["encoder"]).partition(", layer ")
        new["encoder"] = {"model": model, "layer": int(layer) if layer else None}
        new["settings"] = {"aligner": "neural", **new["encoder"]}
    annotated, translation = _words(old["annotated"]), _words(old["translation"])
    return new | {
        "annotated": annotated.stored,
        "translation": translation.stored,
        "pairs": _pairs(old, annotated, translation),
        "habits": _boundaries(old["boundaries"], translation.keys),
    }


def _words(side: Json) -> _NumberedWords:
    """Sightings are recovered from how common each word is: the rarest was seen once."""
    keys = np.array([0, *map(word_key, side["ids"])])
    rates = np.expm1(side["commonness"])
    sightings = np.maximum(rates / rates[rates > 0].min(initial=np.inf), 1)
    words = {
        "key": keys,
        "believed": 1 - np.maximum(side["backoff"], 1e-4),
        "log_empty": np.log(np.maximum(side["empty"], 1e-9)),
        "common": side["commonness"],
        "known": (sightings - 1) / (sightings + 1),
    }
    no_bigrams: Json = {"key": [], "follows": [], "leads": []}
    stored = {"words": words, "bigrams": no_bigrams, "jumps": side["jumps"]}
    return _NumberedWords(keys, np.where(rates > 0, sightings, np.inf), stored)


def _pairs(old: Json, annotated: _NumberedWords, translation: _NumberedWords) -> Json:
    first_words, second_words = np.array(old["pairs"], np.int64)
    forward, backward = np.array(old["lifts"], float)
    sightings = np.minimum(annotated.sightings[first_words], translation.sightings[second_words])
    return {
        "key": link_keys(annotated.keys[first_words], translation.keys[second_words]),
        "forward": forward,
        "backward": backward,
        "held": np.sqrt(forward * backward) * (1 - 1 / sightings),
    }


def _boundaries(stored_log_odds: Any, word_keys: Ids) -> Json:
    """Counts that give the stored odds: a row for opening a span, and one for closing it."""
    log_odds = np.array(stored_log_odds, float).reshape(2, len(word_keys))
    keys = joint_keys(np.array([[OPENS], [CLOSES]]), word_keys)[log_odds != 0]
    log_odds = log_odds[log_odds != 0]
    inside, outside = np.exp(np.maximum(log_odds, 0)), np.exp(np.maximum(-log_odds, 0))
    return {"key": keys, "inside": inside, "outside": outside}
