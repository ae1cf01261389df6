"""What projected data teaches `train`'s tagger, beyond English, on text that people wrote.

A *cell* is one language, one kind of data and one seed. It goes on from that seed's English model,
which is the same as giving `train` both stages. Finished cells are kept in the folder, so the
benchmark can be stopped and started again, and several processes can share its cells.
It needs the neural extra.
"""

import argparse
import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from filelock import FileLock, Timeout

from benchmarks.corpora import path
from phraseproj_cp import Settings, annotate, train, transfer
from phraseproj_cp.core.errors import print_messages
from phraseproj_cp.dataset.training.stages import read_stage, read_test

ENGLISH_TAGGER = "dslim/bert-base-NER"
ENGLISH = {
    "entities": "own-text/entities/en.train.conll.gz",
    "opinions": "own-text/opinions/en.train.conll.gz",
}
ALONE, PAPER, PEOPLE = "English alone", "the paper's rule", "people's labels"


class Task(NamedTuple):
    group: str
    english: str
    """A key of `ENGLISH`."""
    language: str
    stem: str
    """Of its files' paths."""
    rows: tuple[str, ...]

    @property
    def test(self) -> str:
        return path(f"{self.stem}.test.conll.gz")


TASKS = [
    *(
        Task("African news", "entities", code, f"african/{code}", ("annotate", PAPER, PEOPLE))
        for code in ("hau", "yor", "zul")
    ),
    Task("Spanish news", "entities", "es", "own-text/entities/es", ("annotate",)),
    *(
        Task("reviews", "opinions", code, f"own-text/opinions/{code}", ("transfer",))
        for code in ("es", "ru")
    ),
]


def english_model(folder: Path, name: str, seed: int) -> Path:
    """It serves several languages, so the test sentences of all are removed first."""
    model, data = folder / f"english-{name}-{seed}", folder / f"english-{name}-{seed}.conll"
    if not model.exists():
        tests = [task.test for task in TASKS if task.english == name]
        tested = [sentence for test in tests for sentence in read_test(test, Settings())]
        with data.open("w", encoding="utf-8") as file:
            for sentence in read_stage(path(ENGLISH[name]), tested, Settings()).sentences:
                file.writelines(map("{}\t{}\n".format, *sentence.tagged(sentence.text.split())))
                file.write("\n")
        train(data, model, seed=seed)
    return model


def training_data(folder: Path, task: Task, row: str) -> Path:
    if row == PEOPLE:
        return Path(path(f"{task.stem}.train.conll.gz"))
    data, settings = folder / "data" / task.english / row, Settings(workers=1)
    if row == "transfer":
        translations = path(f"own-text/opinions/en.train.{task.language}.txt.gz")
        transfer(
            path(ENGLISH[task.english]), task.language, data, settings, translations=translations
        )
        return data / task.language
    if row == PAPER:
        settings = Settings(objective="links", on_infeasible="skip", min_parallel=0, workers=1)
        tagged = data.with_name("annotate") / "tagged"
        if tagged.exists():  # so that nothing is tagged twice
            shutil.copytree(tagged, data / "tagged", dirs_exist_ok=True)
    is_parallel = task.group == "African news"
    text, english = ("parallel.txt", "parallel.en") if is_parallel else ("train.conll", "train.en")
    annotate(
        path(f"{task.stem}.{text}.gz"),
        task.language,
        data,
        settings,
        tagger=ENGLISH_TAGGER,
        translations=path(f"{task.stem}.{english}.txt.gz"),
        agreement=row != PAPER,
        replace_labels=True,
    )
    return data / task.language


def cell_file(folder: Path, task: Task, row: str, seed: int) -> Path:
    return folder / f"{task.english}-{task.language}-{row}-{seed}.json"


def run_cell(folder: Path, task: Task, row: str, seed: int) -> None:
    with FileLock(folder / f"english-{task.english}-{seed}.lock"):
        base = english_model(folder, task.english, seed)
    model = cell_file(folder, task, row, seed).with_suffix("")
    with FileLock(folder / "data.lock"):
        data = training_data(folder, task, row)
    results = train(data, model, base=base, test=task.test, seed=seed)
    cell_file(folder, task, row, seed).write_text(json.dumps(results), "utf-8")
    shutil.rmtree(model)


def f1(scores: dict) -> float:
    """Over the labels that the test has. MasakhaNER has no MISC."""
    labels = [counts for counts in scores["labels"].values() if counts["gold"]]
    spans = sum(counts["predicted"] + counts["gold"] for counts in labels)
    return 200 * sum(counts["correct"] for counts in labels) / spans


def figure(folder: Path, task: Task, row: str, seed: int) -> float | None:
    """None if its cell is not finished. A cell scores the English model first."""
    file = cell_file(folder, task, task.rows[0] if row == ALONE else row, seed)
    if not file.exists():
        return None
    stages = json.loads(file.read_bytes())
    return f1(stages[0 if row == ALONE else -1]["scores"])


def table(folder: Path, seeds: list[int]) -> Iterator[str]:
    heads = " | ".join(f"seed {seed}" for seed in seeds)
    yield f"| text | language | training data | {heads} | mean |"
    for task in TASKS:
        for row in (ALONE, *task.rows):
            found = [figure(folder, task, row, seed) for seed in seeds]
            mean = None if None in found else fmean(found)
            cells = " | ".join("" if score is None else f"{score:.1f}" for score in (*found, mean))
            yield f"| {task.group} | {task.language} | {row} | {cells} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it keeps the data, models and finished cells")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--table", action="store_true", help="only print what is finished")
    arguments = parser.parse_args()
    folder, seeds = arguments.folder, arguments.seeds
    folder.mkdir(exist_ok=True)
    print_messages()
    cells = [(task, row, seed) for seed in seeds for task in TASKS for row in task.rows]
    cells.sort(key=lambda cell: cell[1] in (PAPER, PEOPLE))  # the rows of comparison come last
    for task, row, seed in [] if arguments.table else cells:
        file = cell_file(folder, task, row, seed)
        with suppress(Timeout), FileLock(f"{file}.lock", blocking=False):
            if not file.exists():
                run_cell(folder, task, row, seed)
    print("\n".join(table(folder, seeds)))


if __name__ == "__main__":
    main()
