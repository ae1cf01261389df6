"""The saved lexicon: everything that was learned from a corpus, as one JSON object.

The key `habits` holds the boundary counts, `gauge` the calibration, and `lessons` the correction
weights.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import orjson

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.destination import write_whole
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.kernels.arrays import Table, field_names, table
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.stored import Versioned, decoded
from phraseproj_cp.formats.tokenizers import ALL_CUTS, Tokenizing
from phraseproj_cp.model.align.counts import BOUNDARY_COUNT
from phraseproj_cp.model.align.evidence import Scale
from phraseproj_cp.model.align.hmm import initial_jumps
from phraseproj_cp.model.align.lexicon import BIGRAM, PAIR, WORD, Lexicon, Side
from phraseproj_cp.model.encoders.running import EncoderName
from phraseproj_cp.model.learning import migration
from phraseproj_cp.model.parallel import Calibration, Spread
from phraseproj_cp.model.spans.correction_weights import CUE, CorrectionWeights
from phraseproj_cp.model.spans.model import Model
from phraseproj_cp.model.spans.signal_types import OF_SPAN, OF_TOKEN, ROLES
from phraseproj_cp.settings.groups import EncoderSettings

KIND, FORMAT = "phraseproj-lexicon", 4
_LEAST_WEIGHT = -100  # and the least logarithm


class Saved(NamedTuple):
    model: Model
    settings: Json


def is_saved_lexicon(source: Source) -> bool:
    return source.head.lstrip().startswith("{") and f'"{KIND}"' in source.head


def save(model: Model, settings: Json, path: str) -> None:
    calibration = model.calibration
    document = {
        "kind": KIND,
        "format": FORMAT,
        "settings": settings,
        "tokenizing": model.tokenizing._asdict(),
        "encoder": model.encoder and model.encoder._asdict(),
        "scale": model.scale and list(model.scale),
        "agreement": model.agreement,
        "gauge": calibration
        and {name: list(spread) for name, spread in calibration._asdict().items()},
        "annotated": _side_as_json(model.lexicon.annotated),
        "translation": _side_as_json(model.lexicon.translation),
        "pairs": _columns(model.lexicon.pairs),
        "habits": _columns(model.boundaries),
        "lessons": model.correction_weights and _weights_as_json(model.correction_weights),
    }
    write_whole(path, orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")


def _columns(rows: Table) -> dict[str, Table]:
    return {name: rows[name].copy() for name in field_names(rows.dtype)}


def _side_as_json(side: Side) -> Json:
    return {"words": _columns(side.words), "bigrams": _columns(side.bigrams), "jumps": side.jumps}


def _weights_as_json(weights: CorrectionWeights) -> Json:
    return {
        "cues": _columns(weights.cues),
        "spans": dict(zip(field_names(OF_SPAN), weights.of_spans.tolist())),
        "tokens": dict(zip(field_names(OF_TOKEN), weights.of_tokens.T.tolist())),
        "sharpness": weights.sharpness,
    }


@dataclass(frozen=True)
class _Heading:
    """The part of a lexicon that decides how text is read for it."""

    format: int
    agreement: list[float]
    tokenizing: dict[str, bool] = field(default_factory=dict)

    def cuts(self) -> Tokenizing:
        if self.format < 4:
            return migration.tokenizing(self.format, had_links=bool(self.agreement))
        return Tokenizing(**self.tokenizing)


def tokenizing_of(path: str | None) -> Tokenizing:
    """The cuts of the lexicon at this path. A table of words, or a pipe, has the usual ones."""
    if not (path and os.path.isfile(path)):
        return ALL_CUTS
    with Source(path) as source:
        if not is_saved_lexicon(source):
            return ALL_CUTS
        with _as_input_error(source):
            return _heading(source).cuts()


def _heading(source: Source) -> _Heading:
    version = decoded(source.whole(), Versioned).format
    if version not in range(1, FORMAT + 1):
        raise InputError(
            f"this lexicon has format {version}, and this version reads up to {FORMAT}. "
            "Upgrade phraseproj-cp"
        )
    return decoded(source.whole(), _Heading)


def load(source: Source) -> Saved:
    with _as_input_error(source):
        if not is_saved_lexicon(source):
            raise InputError("this is not a saved lexicon. Give a file that --save-lexicon wrote")
        heading, document = _heading(source), orjson.loads(source.whole())
        if heading.format == 1:
            document = migration.from_format_1(document)
        model = _model(document)._replace(tokenizing=heading.cuts())
        return Saved(model, dict(document["settings"]))


@contextmanager
def _as_input_error(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.at(source.path, 1) from None
    except (ValueError, KeyError, TypeError, IndexError, OverflowError) as error:
        message = f"this lexicon is damaged ({error}). Write it again with --save-lexicon"
        raise InputError(message, source.path, 1) from None


def for_settings(model: Model, settings: EncoderSettings) -> Model:
    """A loaded model, once it is known that the settings ask for its encoder."""
    encoder, is_neural = model.encoder, settings.aligner == "neural"
    if not (encoder or is_neural):
        return model
    if encoder and is_neural:
        if encoder.layer is None:
            encoder = encoder._replace(
                layer=migration.default_layer(encoder.model, settings.device)
            )
        if encoder.model == settings.model and settings.layer in (None, encoder.layer):
            return model._replace(encoder=encoder)
    raise InputError(
        f"this lexicon was learned with {encoder.model if encoder else 'no neural model'}. "
        "Use the same --aligner, --model and --layer, or learn a new one"
    )


def _model(document: Json) -> Model:
    agreement = tuple(map(float, document["agreement"]))
    if not all(0 < share < 1 for share in agreement):
        raise ValueError("an agreement is not a share")
    pairs = _table(PAIR, document["pairs"], least=0)
    return Model(
        lexicon=Lexicon(_side(document["annotated"]), _side(document["translation"]), pairs),
        agreement=agreement,
        boundaries=_table(BOUNDARY_COUNT, document["habits"], least=0),
        scale=document["scale"] and _scale(document["scale"]),
        encoder=document["encoder"] and EncoderName(**document["encoder"]),
        calibration=document["gauge"] and _calibration(document["gauge"]),
        correction_weights=document["lessons"] and _correction_weights(document["lessons"]),
    )


def _scale(stored: list[Any]) -> Scale:
    mean, deviation, *static = stored
    return Scale(float(mean), float(deviation), any(static))


def _calibration(stored: Json) -> Calibration:
    return Calibration(**{name: Spread(*map(float, pair)) for name, pair in stored.items()})


def _side(stored: Json) -> Side:
    _numbers(stored["jumps"], initial_jumps().shape, least=0)
    words = _table(WORD, stored["words"], _LEAST_WEIGHT)
    if (words["believed"] >= 1).any():
        raise ValueError("a number is out of range")
    bigrams = _table(BIGRAM, stored["bigrams"], least=0)
    return Side(words, bigrams, np.array(stored["jumps"], np.float64))


def _correction_weights(stored: Json) -> CorrectionWeights:
    """A signal that was added since has no weight, and that of one that is gone is let go."""
    span_names, token_names = field_names(OF_SPAN), field_names(OF_TOKEN)
    gone = {*stored["spans"], *stored["tokens"]} - {*span_names, *token_names}
    if gone:
        log.info(
            f"what corrections taught this lexicon is kept, but for {len(gone)} signals that are "
            "no longer used. Giving the corrections again learns it afresh"
        )
    of_spans = [stored["spans"].get(name, 0) for name in span_names]
    of_tokens = [stored["tokens"].get(name, [0] * len(ROLES)) for name in token_names]
    return CorrectionWeights(
        _table(CUE, stored["cues"], _LEAST_WEIGHT),
        _numbers(of_spans, (len(of_spans),), _LEAST_WEIGHT),
        _numbers(of_tokens, (len(of_tokens), len(ROLES)), _LEAST_WEIGHT).T.copy(),
        float(stored["sharpness"]),
    )


def _table(dtype: np.dtype[Any], columns: Json, least: float) -> Table:
    """A table from its stored columns, none of whose numbers may be below `least`."""
    keys = np.array(columns["key"], np.int64)
    names = [name for name in field_names(dtype) if name != "key"]
    values = {name: _numbers(columns[name], keys.shape, least) for name in names}
    return table(dtype, len(keys), key=keys, **values)[keys != 0]


def _numbers(values: Any, shape: tuple[int, ...], least: float) -> Any:
    """A checked array of floats. The compiled kernels check no bounds themselves."""
    array = np.array(values, np.float32).reshape(shape)
    if not (np.isfinite(array) & (array >= least)).all():
        raise ValueError("a number is out of range")
    return array
