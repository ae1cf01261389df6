"""How well `--time-limit` holds on sentences that are built to be hard, under every solver."""

import logging
from itertools import product

from phraseproj_cp import Phrase, Sentence, Settings, project_stream
from phraseproj_cp.experiments.generator import Recipe, generate
from phraseproj_cp.pipeline.workers.worker import collect_garbage_rarely


def hard_sentences() -> list[Sentence]:
    shapes = [
        (20, 4, 3),
        (160, 4, 3),
        (600, 4, 3),
        (40, 40, 3),
        (5, 100, 100),
        (200, 100, 10),
        (2500, 8, 1),
    ]
    sentences = []
    for shape in shapes:
        record = next(generate(Recipe(*shape, noise=1, sentences=1)))
        phrases = [Phrase(k, k + 1, "X") for k in range(shape[0])]
        sentences.append(
            Sentence(record["tokens"], phrases, record["translation"], record["links"])
        )
    words = [f"w{k % 700}" for k in range(2000)]
    diagonal = [(k, (7 * k) % 2000) for k in range(2000)]
    for width in (3, 1000):  # a paragraph of short phrases, and one of two huge ones
        phrases = [Phrase(k, k + width, "X") for k in range(0, 2001 - width, width)]
        sentences.append(Sentence(words, phrases, words, diagonal))
    return sentences


def time_limits() -> None:
    collect_garbage_rarely()  # as the command does
    sentences = hard_sentences()
    worst = late = unanswered = total = 0
    for objective, solver, limit in product(
        ("links", "logprob"), ("auto", "cpsat", "bfs"), (0.01, 0.1, 1, 4)
    ):
        settings = Settings(
            objective=objective,
            solver=solver,
            time_limit=limit,
            on_infeasible="drop",
            report_times=True,
        )
        for number, projection in enumerate(project_stream(sentences, settings)):
            share = projection.seconds / (1.5 * limit + 0.05)
            if share > 1:
                print(
                    f"late: {objective} {solver} {limit} s, #{number}: {projection.seconds:.3f} s"
                )
            worst, late, total = max(worst, share), late + (share > 1), total + 1
            unanswered += projection.status not in ("optimal", "feasible")
    print(
        f"{total} hard runs: {late} late, {unanswered} without an answer; "
        f"the slowest took {worst:.0%} of 1.5 limit + 50 ms"
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    time_limits()
