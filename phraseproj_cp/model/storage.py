"""The saved lexicon: everything that was learned from a corpus, as one JSON object."""

from typing import Any

import numpy as np
import orjson

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.destination import write_whole
from phraseproj_cp.formats.source import Source
from phraseproj_cp.model.evidence import Scale
from phraseproj_cp.model.hmm import initial_jumps
from phraseproj_cp.model.lexicon import NO_PAIR, Lexicon, Side, pair_keys
from phraseproj_cp.model.span_model import EncoderName, SpanModel

FORMAT = 2
_KIND = "phraseproj-lexicon"


def is_saved_lexicon(source: Source) -> bool:
    return source.head.lstrip().startswith("{") and f'"{_KIND}"' in source.head


def save(model: SpanModel, settings: dict[str, Any], path: str) -> None:
    lexicon = model.lexicon
    keys = lexicon.keys[:-1]
    document = {
        "kind": _KIND,
        "format": FORMAT,
        "settings": settings,
        "encoder": model.encoder and model.encoder._asdict(),
        "scale": model.scale and list(model.scale),
        "agreement": model.agreement,
        "annotated": _side_as_json(lexicon.annotated),
        "translation": _side_as_json(lexicon.translation),
        "boundaries": model.boundaries,
        "pairs": [keys >> 32, keys & 0xFFFFFFFF],
        "lifts": [lexicon.forward[:-1], lexicon.backward[:-1]],
    }
    write_whole(path, orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")


def _side_as_json(side: Side) -> dict[str, Any]:
    return side._asdict() | {"ids": list(side.ids)}


def load(source: Source) -> tuple[SpanModel, dict[str, Any]]:
    """The model, and the settings that were saved with it."""
    try:
        if not is_saved_lexicon(source):
            raise InputError("this is not a saved lexicon. Give a file that --save-lexicon wrote")
        document = orjson.loads(source.whole())
        if document["format"] == 1:
            document = _from_format_1(document)
        if document["format"] != FORMAT:
            raise InputError(
                f"this lexicon has format {document['format']}, and this version reads up to "
                f"{FORMAT}. Upgrade phraseproj-cp"
            )
        return _model(document), dict(document["settings"])
    except InputError as error:
        raise error.at(source.path, 1) from None
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        message = f"this lexicon is damaged ({error}). Write it again with --save-lexicon"
        raise InputError(message, source.path, 1) from None


def _from_format_1(document: dict[str, Any]) -> dict[str, Any]:
    if not document["encoder"]:
        return document | {"format": 2, "settings": {}}
    model, _, layer = str(document["encoder"]).partition(", layer ")
    encoder = {"model": model, "layer": int(layer) if layer else None}
    return document | {
        "format": 2,
        "encoder": encoder,
        "settings": {"aligner": "neural", **encoder},
    }


def _model(document: dict[str, Any]) -> SpanModel:
    annotated, translation = _side(document["annotated"]), _side(document["translation"])
    keys = pair_keys(*np.array(document["pairs"], np.int64))
    lifts = np.pad(_numbers(document["lifts"], (2, len(keys)), 0), ((0, 0), (0, 1)))
    agreement = tuple(map(float, document["agreement"]))
    if not all(0 < share < 1 for share in agreement):
        raise ValueError("an agreement is not a share")
    return SpanModel(
        Lexicon(annotated, translation, np.append(keys, NO_PAIR), lifts[0], lifts[1]),
        agreement,
        _numbers(document["boundaries"], (2, len(translation.empty)), -100),
        document["scale"] and Scale(*map(float, document["scale"])),
        document["encoder"] and EncoderName(**document["encoder"]),
    )


def _side(stored: dict[str, Any]) -> Side:
    ids = {name: number for number, name in enumerate(stored["ids"], 1)}
    backoff, empty, commonness = (
        _numbers(stored[name], (len(ids) + 1,), 0) for name in ("backoff", "empty", "commonness")
    )
    _numbers(stored["jumps"], initial_jumps().shape, 0)
    return Side(ids, backoff, empty, commonness, np.array(stored["jumps"], np.float64))


def _numbers(values: Any, shape: tuple[int, ...], least: float) -> Any:
    """The compiled kernels check no bounds, so every array is checked here."""
    array = np.array(values, np.float32).reshape(shape)
    if not (np.isfinite(array) & (array >= least)).all():
        raise ValueError("a number is out of range")
    return array
