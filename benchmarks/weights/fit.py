"""Fit the networks on the development corpora.

Those that ship go to core/kernels/networks.json. For the benchmarks, they are also fitted
without each language in turn, and written to benchmarks/weights/left_out.
It all takes most of an hour.

Boundaries are counted on a first projection. In use that is of a language that the network has not
seen, so here too it is made by a network fitted without the language, and without such counts.
"""

import argparse
from pathlib import Path

import orjson

from benchmarks.corpora import remember_cosines
from benchmarks.weights.conditions import conditions
from benchmarks.weights.examples import (
    BOUNDARY_SIGNALS,
    LINK_SIGNALS,
    SPAN_SIGNALS,
    Examples,
    link_examples,
    span_examples,
)
from benchmarks.weights.fitting import fit
from benchmarks.weights.networks import LANGUAGES, SHIPPED, left_out_file, use
from phraseproj_cp.core.kernels.network import HIDDEN, Weights

SPAN_NETWORKS = {  # and the aligners whose examples each is fitted to
    "spans": ("statistical", "encoder"),
    "spans by vectors": ("statistical", "vectors"),
}
FIRST_WEIGHT = 0.6  # the first projection's network is fitted on the conditions that weigh more


def all_span_examples(without_source: str | None = None) -> list[Examples]:
    chosen = [condition for condition in conditions() if condition.source != without_source]
    weighty = (
        condition._replace(neural=False) for condition in chosen if condition.weight > FIRST_WEIGHT
    )
    first, found = list(span_examples(weighty)), []
    for language in dict.fromkeys(condition.language for condition in chosen):
        others = [example for example in first if example.language != language]
        use(dict.fromkeys(SPAN_NETWORKS, fit(others, SPAN_SIGNALS, BOUNDARY_SIGNALS)))
        found += span_examples(condition for condition in chosen if condition.language == language)
    return found


def networks(spans: list[Examples], links: list[Examples], left_out: str) -> dict[str, Weights]:
    spans, links = (
        [example for example in kind if example.language != left_out] for kind in (spans, links)
    )
    fitted = {
        name: fit([example for example in spans if example.aligner in aligners], SPAN_SIGNALS)
        for name, aligners in SPAN_NETWORKS.items()
    }
    return fitted | {"links": fit(links, LINK_SIGNALS) if links else plain_links()}


def plain_links() -> Weights:
    """With no gold links: a link is a cell whose two directions average over a half."""
    first = {"bias": -4.3, "forward": 4, "backward": 4}
    return {name: [first.get(name, 0), *[0] * (HIDDEN - 1)] for name in (*LINK_SIGNALS, "output")}


def save(fitted: dict[str, Weights], file: Path) -> None:
    """As JSON, with a line for each signal."""
    parts = []
    for kind, weights in fitted.items():
        lines = (orjson.dumps({name: rows})[1:-1] for name, rows in weights.items())
        parts.append(b'"%s": {\n%s\n}' % (kind.encode(), b",\n".join(lines)))
    file.write_bytes(b"{%s}\n" % b",\n".join(parts))


def main(without_xl_wa: bool) -> None:
    remember_cosines()
    if without_xl_wa:
        use({"links": plain_links()})
    spans = all_span_examples("xl-wa" if without_xl_wa else None)
    links = [] if without_xl_wa else list(link_examples())
    save(networks(spans, links, left_out=""), SHIPPED)
    for language in LANGUAGES:
        save(networks(spans, links, language), left_out_file(language))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--without-xl-wa", action="store_true", help="it is not for commercial use")
    main(parser.parse_args().without_xl_wa)
