"""The saved lexicon: everything that was learned from a corpus, as one JSON object."""

from typing import Any

import numpy as np
import orjson

from phraseproj_cp.align.counts import HABIT
from phraseproj_cp.align.evidence import Scale
from phraseproj_cp.align.hmm import initial_jumps
from phraseproj_cp.align.lexicon import BIGRAM, PAIR, WORD, Lexicon, Side
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.doubts.judging import Gauge
from phraseproj_cp.encoders.running import EncoderName
from phraseproj_cp.formats.files.destination import write_whole
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.lexicons import LEXICON_KIND
from phraseproj_cp.kernels.arrays import Table, table
from phraseproj_cp.learning.migration import from_format_1
from phraseproj_cp.spans.lessons import CUE, Lessons
from phraseproj_cp.spans.model import Model
from phraseproj_cp.spans.signals import OF_SPAN, OF_TOKEN, ROLES

FORMAT = 3  # laid out as 2 is; its annotated words may have been cut by their script
_LARGEST = 100  # of a logarithm or a weight


def is_saved_lexicon(source: Source) -> bool:
    return source.head.lstrip().startswith("{") and f'"{LEXICON_KIND}"' in source.head


def save(model: Model, settings: dict[str, Any], path: str) -> None:
    lexicon, lessons = model.lexicon, model.lessons
    document = {
        "kind": LEXICON_KIND,
        "format": FORMAT,
        "settings": settings,
        "encoder": model.encoder and model.encoder._asdict(),
        "scale": model.scale and list(model.scale),
        "agreement": model.agreement,
        "gauge": model.gauge and model.gauge._asdict(),
        **{
            name: {"words": _columns(words), "bigrams": _columns(bigrams), "jumps": jumps}
            for name, (words, bigrams, jumps) in zip(("annotated", "translation"), lexicon[:2])
        },
        "pairs": _columns(lexicon.pairs),
        "habits": _columns(model.habits),
        "lessons": lessons
        and {
            "cues": _columns(lessons.cues),
            "spans": dict(zip(OF_SPAN.names or (), lessons.of_spans.tolist())),
            "tokens": dict(zip(OF_TOKEN.names or (), lessons.of_tokens.T.tolist())),
            "sharpness": lessons.sharpness,
        },
    }
    write_whole(path, orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")


def _columns(rows: Table) -> dict[str, Table]:
    return {name: rows[name].copy() for name in rows.dtype.names or ()}


def load(source: Source) -> tuple[Model, dict[str, Any]]:
    """The model, and the settings that were saved with it."""
    try:
        if not is_saved_lexicon(source):
            raise InputError("this is not a saved lexicon. Give a file that --save-lexicon wrote")
        document = orjson.loads(source.whole())
        if document["format"] == 1:
            document = from_format_1(document)
        if document["format"] not in (2, FORMAT):
            raise InputError(
                f"this lexicon has format {document['format']}, and this version reads up to "
                f"{FORMAT}. Upgrade phraseproj-cp"
            )
        return _model(document), dict(document["settings"])
    except InputError as error:
        raise error.at(source.path, 1) from None
    except (ValueError, KeyError, TypeError, IndexError, OverflowError) as error:
        message = f"this lexicon is damaged ({error}). Write it again with --save-lexicon"
        raise InputError(message, source.path, 1) from None


def _model(document: dict[str, Any]) -> Model:
    agreement = tuple(map(float, document["agreement"]))
    if not all(0 < share < 1 for share in agreement):
        raise ValueError("an agreement is not a share")
    annotated, translation = _side(document["annotated"]), _side(document["translation"])
    gauge = document["gauge"]
    return Model(
        Lexicon(annotated, translation, _table(PAIR, document["pairs"], 0)),
        agreement,
        _table(HABIT, document["habits"], 0),
        document["scale"] and Scale(*map(float, document["scale"][:2]), any(document["scale"][2:])),  # type: ignore[call-arg, arg-type]
        document["encoder"] and EncoderName(**document["encoder"]),
        gauge and Gauge(**{name: (float(a), float(b)) for name, (a, b) in gauge.items()}),
        document["lessons"] and _lessons(document["lessons"]),
    )


def _side(stored: dict[str, Any]) -> Side:
    _numbers(stored["jumps"], initial_jumps().shape, 0)
    words = _table(WORD, stored["words"], -_LARGEST)
    if (words["believed"] >= 1).any():
        raise ValueError("a number is out of range")
    return Side(words, _table(BIGRAM, stored["bigrams"], 0), np.array(stored["jumps"], np.float64))


def _lessons(stored: dict[str, Any]) -> Lessons:
    """A signal that was added since has no lesson, and that of one that is gone is let go."""
    if gone := {*stored["spans"], *stored["tokens"]} - {*OF_SPAN.names, *OF_TOKEN.names}:  # type: ignore[misc]
        log.info(
            f"what corrections taught this lexicon is kept, but for {len(gone)} signals that are "
            "no longer used. Giving the corrections again learns it afresh"
        )
    of_spans = [stored["spans"].get(name, 0) for name in OF_SPAN.names or ()]
    of_tokens = [stored["tokens"].get(name, [0] * len(ROLES)) for name in OF_TOKEN.names or ()]
    return Lessons(
        _table(CUE, stored["cues"], -_LARGEST),
        _numbers(of_spans, (len(of_spans),), -_LARGEST),
        _numbers(of_tokens, (len(of_tokens), len(ROLES)), -_LARGEST).T.copy(),
        float(stored["sharpness"]),
    )


def _table(kind: np.dtype[Any], columns: dict[str, Any], least: float) -> Table:
    keys = np.array(columns["key"], np.int64)
    values = {name: _numbers(columns[name], keys.shape, least) for name in (kind.names or ())[1:]}
    return table(kind, len(keys), key=keys, **values)[keys != 0]


def _numbers(values: Any, shape: tuple[int, ...], least: float) -> Any:
    """The compiled kernels check no bounds, so every array is checked here."""
    array = np.array(values, np.float32).reshape(shape)
    if not (np.isfinite(array) & (array >= least)).all():
        raise ValueError("a number is out of range")
    return array
