"""Fine-tuning a tagger on data sets, a stage at a time, and scoring it after each."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.destination import Packed, require_writable
from phraseproj_cp.core.hub import public_name
from phraseproj_cp.core.options import Option
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.corpus.evaluation.intervals import difference
from phraseproj_cp.corpus.evaluation.marks import Mark
from phraseproj_cp.corpus.evaluation.scores import Evaluation
from phraseproj_cp.dataset.training.results import Result, card
from phraseproj_cp.dataset.training.stages import Stage, read_stage, read_test
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.renaming import Renaming
from phraseproj_cp.settings import Settings
from phraseproj_cp.settings.groups import DEFAULT_BASE
from phraseproj_cp.tagging.labelled import Labelled
from phraseproj_cp.tagging.training import Trainee
from phraseproj_cp.translation.options import PathLike

_SEED = Option(0, int, most=2**32 - 1)


def train(
    data: PathLike | Sequence[PathLike],
    model: PathLike,
    *,
    base: PathLike | None = None,
    test: PathLike | None = None,
    seed: int = 0,
    settings: Settings | None = None,
) -> list[dict[str, Any]]:
    """Fine-tune `base` on each of `data` in turn, and write it to the folder `model`.

    Gives a row for each stage, with its scores on `test`. The `settings` say how files are read.
    """
    results = trained(data, model, base, test, seed, settings or Settings())
    return [result.as_json() for result in results]


def trained(
    data: PathLike | Sequence[PathLike],
    model: PathLike,
    base: PathLike | None,
    test: PathLike | None,
    seed: int,
    settings: Settings,
) -> list[Result]:
    paths = [data] if isinstance(data, str | os.PathLike) else list(data)
    if not (paths and all(isinstance(path, str | os.PathLike) for path in paths)):
        raise InputError("give the path of at least one file or data set to train on")
    folder, base = os.fspath(model), os.fspath(base or DEFAULT_BASE)
    test = None if test is None else os.fspath(test)
    _SEED.checked("seed", seed)
    test_sentences = [] if test is None else read_test(test, settings)
    stages = [read_stage(os.fspath(path), test_sentences, settings) for path in paths]
    inputs = [*(path for stage in stages for path in stage.paths), *filter(None, [test]), base]
    require_writable([folder], inputs, folder=True)

    def save(_: str, made: str) -> None:
        trainee.save(made)
        test_name = test and os.path.basename(test)
        text = card(results, public_name(base), not os.path.isdir(base), test_name, seed)
        Path(made, "README.md").write_text(text, "utf-8")

    with ExitStack() as stack:
        destination = Packed(folder, save)  # from now on, no other run can take the folder
        stack.callback(destination.discard)
        trainee = Trainee(base, settings.device, seed)
        results = _results(trainee, public_name(base), stages, test_sentences, settings.renaming)
        destination.prepare()
        destination.finish()
    return results


def _results(
    trainee: Trainee,
    base: str,
    stages: Sequence[Stage],
    test: Sequence[Labelled],
    renaming: Renaming,
) -> list[Result]:
    """Teach each stage. The test sentences choose nothing."""
    of_base = renaming.of_old_names()  # whose labels may be old or new
    if test:
        taught = {mark.label for stage in stages for s in stage.sentences for mark in s.marks}
        _compare_labels(taught | {*filter(None, map(of_base.of, trainee.labels))}, test)
    results = []
    if test and trainee.is_tagger:
        results.append(Result(base, evaluation=_scored(trainee, test, of_base)))
    for stage in stages:
        trainee.learn(stage.sentences, stage.name, stage.is_projected)
        result = Result(stage.name, len(stage.sentences))
        if test:
            evaluation, before = _scored(trainee, test, of_base), results and results[-1].evaluation
            gain = difference(evaluation.counts, before.counts) if before else None
            result = result._replace(removed=stage.removed, evaluation=evaluation, gain=gain)
            log.info(f"after {stage.name}, F1 is {100 * evaluation.overall()['f1']:.1f}")
        results.append(result)
    return results


def _compare_labels(taught: set[str], test: Sequence[Labelled]) -> None:
    """Say before the work what will lower the score."""
    tested = {mark.label for sentence in test for mark in sentence.marks}
    if not taught & tested:
        raise InputError(
            f"the test's labels, such as '{min(tested)}', are not those of the data, such as "
            f"'{min(taught)}'. Make them the same with --rename OLD=NEW"
        )
    for labels, consequence in (
        (taught - tested, "the test has no {}, so each such span counts as wrong"),
        (tested - taught, "the data has no {}, so each such span counts as missed"),
    ):
        if labels:
            log.info(consequence.format(", ".join(sorted(labels)[:20])))


def _scored(trainee: Trainee, test: Sequence[Labelled], renaming: Renaming) -> Evaluation:
    evaluation = Evaluation("span")
    for tagging, gold in zip(trainee.tag([sentence.text for sentence in test]), test):
        found = renaming.of_annotation(Annotation(Labelled.of(tagging).marks)).phrases
        evaluation.add(_marks(found), _marks(gold.marks))
    return evaluation


def _marks(phrases: Sequence[Phrase]) -> set[Mark]:
    return {Mark(*phrase.place, phrase.label) for phrase in phrases}
