"""Which networks a benchmark uses: those that ship, or those that have not seen a language."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from benchmarks.corpora import GOLD, Labelled, labelled, remember_cosines
from phraseproj_cp.core.kernels import network
from phraseproj_cp.model.spans.probabilities import span_weights

LANGUAGES = ("es", "ru", "de", "zh", "da", "tr", "th", "hu")
SHIPPED = Path(network.__file__).with_name("networks.json")


def left_out_file(language: str) -> Path:
    return Path(__file__).with_name("left_out") / f"{language}.json"


def use(fitted: dict[str, network.Weights]) -> None:
    """In this process, from now on."""
    network.fitted().update(fitted)
    span_weights.cache_clear()


def each_left_out(languages: Iterable[str] = LANGUAGES, shipped: bool = False) -> Iterator[str]:
    """While a language is out, the networks in use have not seen it, unless they are `shipped`."""
    remember_cosines()
    for language in languages:
        use(orjson.loads((SHIPPED if shipped else left_out_file(language)).read_bytes()))
        yield language


def each_gold_corpus() -> Iterator[tuple[str, Labelled]]:
    """Each by its name, while its language is left out."""
    for language in each_left_out():
        yield from ((name, labelled(name)) for name in GOLD if name.endswith(language))
