"""F1 on the opinion targets from given links, each language left out of the fit."""

import logging

from benchmarks.corpora import f1, labelled
from benchmarks.weights.conditions import pieces
from benchmarks.weights.networks import each_left_out
from phraseproj_cp import Settings, project_stream

PUBLISHED = ("awesome", "simalign", "mgiza", "fast_align")


def figure(name: str, files: tuple[str, ...], size: int, objective: str = "logprob") -> float:
    """The corpus is cut into corpora of that size."""
    corpus, settings = labelled(name, *files), Settings(objective=objective)
    parts = (project_stream((s for s, _ in part), settings) for part in pieces(corpus, size))
    return f1(corpus, [found for part in parts for found in part])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    print("| links | `links` | defaults | in 700s | in 100s |")
    for language in each_left_out(("es", "ru")):
        name = f"opinion-{language}"
        for files in [*zip(PUBLISHED), PUBLISHED[1:], PUBLISHED, ()]:
            row = [
                figure(name, files, 2000, "links"),
                *(figure(name, files, n) for n in (2000, 700, 100)),
            ]
            cells = " | ".join(f"{x:.1f}" for x in row)
            print(f"| {language}, {' + '.join(files) or 'none'} | {cells} |", flush=True)
