"""Configs: settings for `project --config`, and whole experiments for `run`."""

import math
import os
import re
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.yaml_tree import YamlValue
from phraseproj_cp.core.limits import MAX_LINKS, MAX_PHRASES, MAX_TOKENS
from phraseproj_cp.core.options import SEVERAL, Option
from phraseproj_cp.corpus.files import Inputs
from phraseproj_cp.experiments.concepts import HeldOut
from phraseproj_cp.experiments.generator import Recipe
from phraseproj_cp.formats.jsonl.fields import Fields
from phraseproj_cp.settings import OPTIONS, checked
from phraseproj_cp.translation.options import TRANSLATING

VERSION = 1
MAX_CELLS = 10_000
CORPORA = "PHRASEPROJ_CORPORA"  # the variable that takes the place of a config's `corpora`

_TOP = (
    "version",
    "settings",
    "grid",
    "systems",
    "repeats",
    "corpora",
    "published",
    "datasets",
    "transfer",
    "annotate",
    "also",
    *OPTIONS,
)
_OF_TRANSLATING = {name: option for name, option in TRANSLATING.items() if option.in_config}
_OF_TRANSLATING |= {"translator": Option(None, str), "translated_by": Option(None, str)}
_PATHS, _TEXT, _TRUTH = (
    Option(None, Path, path_count=SEVERAL),
    Option(None, str),
    Option(None, bool),
)
_HUB_NAME = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)?")
# What a config may give these commands. It never names a program, an address or a tagger.
_ARGUMENTS = {
    "transfer": {"annotated": _PATHS, "to": _TEXT, **_OF_TRANSLATING},
    "annotate": {
        "text": _PATHS,
        "language": _TEXT,
        "agreement": _TRUTH,
        "replace_labels": _TRUTH,
        **_OF_TRANSLATING,
    },
}
_FILES = ("annotated", "translation", "links", "gold")
_DATASET = (
    "name",
    *_FILES,
    "test",
    "first",
    "optional",
    "generate",
    "settings",
    "reference",
)
_RECIPE = {
    "phrases": (int, 1, MAX_PHRASES),
    "links_per_phrase": (int, 1, 100),
    "tokens_per_phrase": (int, 1, 100),
    "noise": (float, 0, 1),
    "sentences": (int, 1, 1_000_000),
    "seed": (int, 0, 2**32),
}

Values = dict[str, Any]


class Dataset(NamedTuple):
    name: str
    source: Inputs | Recipe
    gold: str | None
    settings: Values
    reference: dict[str, float]
    """Published F1 figures, to be shown beside ours."""
    test: HeldOut | None = None
    """For AMR, in the place of `gold`."""


class StoredRun(NamedTuple):
    arguments: Values
    settings: Values


class Experiment(NamedTuple):
    settings: Values
    grid: dict[str, list[Any]]
    systems: dict[str, Values]
    """Named sets of settings. If there are any, they are the grid's first axis."""
    datasets: list[Dataset]
    absent: dict[str, str]
    """The optional data sets whose files are not there, each with advice."""
    repeats: int = 1
    """How often each cell is timed."""


def read_settings(path: str) -> Values:
    return _fixed_settings(_top(path))


def read_runs(path: str, command: str) -> list[StoredRun]:
    """What a config has for `transfer` or `annotate`: the runs under `also`, and then its own."""
    top = _top(path)
    others = top["also"].items() if "also" in top else []
    sections = [*(other.fields((command, "settings")) for other in others), top]
    return [
        StoredRun(_arguments(section.get(command), command), _fixed_settings(section))
        for section in sections
    ]


def _arguments(section: YamlValue | None, command: str) -> Values:
    arguments: Values = {}
    for name, entry in (section.fields(_ARGUMENTS[command]) if section else {}).items():
        option = _ARGUMENTS[command][name]
        if name == "translator" and not _HUB_NAME.fullmatch(entry.text()):
            raise entry.error("a config can name only a model on the Hub. Use --translator")
        if option.path_count == SEVERAL:
            arguments[name] = [item.file() for item in entry.items()]
        elif option.kind is str:
            arguments[name] = ",".join(item.text() for item in entry.items())
        else:
            value = entry.file() if option.kind is Path else entry.value()
            arguments[name] = entry.checked(partial(option.checked, name), value)
    return arguments


def read_experiment(path: str) -> Experiment:
    top = _top(path)
    if "datasets" not in top:
        raise InputError("the config names no data. Add a 'datasets:' list", path, 1)
    axes = top["grid"].fields(OPTIONS) if "grid" in top else {}
    grid = {
        name: list(dict.fromkeys(_setting(name, item) for item in entry.items()))
        for name, entry in axes.items()
    }
    named = top["systems"].pairs() if "systems" in top else {}
    systems = {name: _settings(entry) for name, entry in named.items()}
    cells = math.prod(map(len, grid.values())) * max(len(systems), 1)
    datasets: dict[str, Dataset] = {}
    absent: dict[str, str] = {}
    folder = (os.environ.get(CORPORA) or top["corpora"].file()) if "corpora" in top else None
    for entry in top["datasets"].items():
        for dataset in _datasets(entry, folder, top.get("published"), absent):
            if dataset.name in datasets:
                raise entry.error(f"two data sets are called '{dataset.name}'. Rename one")
            datasets[dataset.name] = dataset
            if cells * len(datasets) > MAX_CELLS:
                raise entry.error(f"an experiment is limited to {MAX_CELLS:,} cells. Split it")
    if not datasets:
        advice = "".join(f": {words}" for words in list(absent.values())[:1])
        raise top["datasets"].error(f"the files of every data set are missing{advice}")
    repeats = top["repeats"].number(int, 1, 100) if "repeats" in top else 1
    return Experiment(_fixed_settings(top), grid, systems, list(datasets.values()), absent, repeats)


def _top(path: str) -> dict[str, YamlValue]:
    top = YamlValue.load(path).fields(_TOP)
    if "version" in top and top["version"].value() != VERSION:
        raise top["version"].error(
            f"this version reads configs of version {VERSION}. Write that, or upgrade phraseproj-cp"
        )
    return top


def _fixed_settings(top: dict[str, YamlValue]) -> Values:
    """The settings that stand under `settings`, or at the top of the file."""
    loose = {name: _setting(name, entry) for name, entry in top.items() if name in OPTIONS}
    return loose | _settings(top.get("settings"))


def _settings(entry: YamlValue | None) -> Values:
    fields = entry.fields(OPTIONS) if entry else {}
    return {name: _setting(name, value) for name, value in fields.items()}


def _setting(name: str, entry: YamlValue) -> Any:
    """A setting's checked value. A path is relative to the config."""
    option = OPTIONS[name]
    value: Any
    if entry.node.tag.endswith(":null"):
        value = None
    elif option.path_count == 2 or (
        option.path_count == SEVERAL and entry.node.tag.endswith(":seq")
    ):
        value = [item.file() for item in entry.items()]
    elif name == "fields" and entry.node.tag.endswith(":map"):
        value = {part: item.text() for part, item in entry.fields(Fields._fields).items()}
    elif name == "rename" and entry.node.tag.endswith(":map"):
        value = {old: new.value() and new.text() for old, new in entry.pairs().items()}
    elif name == "verbatim" and entry.node.tag.endswith(":seq"):
        value = [item.text() for item in entry.items()]
    elif option.kind is Path or (name == "model" and os.path.isdir(entry.file())):
        value = entry.file()
    else:
        value = entry.text() if option.kind is str else entry.value()
    return entry.checked(partial(checked, name), value)


def _datasets(
    entry: YamlValue, folder: str | None, published: YamlValue | None, absent: dict[str, str]
) -> list[Dataset]:
    """The data sets of one entry, whose files are in the `folder` of corpora, if there is one.

    An optional one whose files are missing joins `absent`.
    """
    fields = entry.fields(_DATASET)
    if "name" not in fields or ("annotated" in fields) == ("generate" in fields):
        raise entry.error("a data set needs a 'name', and either 'annotated' or 'generate'")
    name = fields["name"].text()
    settings = _settings(fields.get("settings"))
    if "generate" in fields:
        if stray := [key for key in (*_FILES, "test", "first", "reference") if key in fields]:
            raise fields[stray[0]].error(f"a generated data set takes no '{stray[0]}'. Remove it")
        recipes = _recipes(fields["generate"])
        return [Dataset(name + suffix, recipe, None, settings, {}) for suffix, recipe in recipes]

    files = {
        key: fields[key].items() if key == "links" else [fields[key]]
        for key in _FILES
        if key in fields
    }
    optional = fields["optional"].value() if "optional" in fields else False
    if not isinstance(optional, bool):
        raise fields["optional"].error("'optional' is true or false. Give one of the two")
    of_test = _test_fields(fields)
    needed = [*chain(*files.values()), *(of_test[key] for key in _FILES if key in of_test)]
    if missing := [item for item in needed if not os.path.exists(item.file(folder))]:
        advice = _on_missing(missing, published, folder)
        if not optional:
            raise missing[0].error(advice)
        absent[name] = advice
        return []
    annotated, translation, links, gold = (
        [i.file(folder) for i in files.get(key, ())] for key in _FILES
    )
    first = fields["first"].number(int, 1, 10**12) if "first" in fields else None
    figures = fields["reference"].pairs() if "reference" in fields else {}
    reference = {system: figure.number(float, 0, 100) for system, figure in figures.items()}
    inputs = Inputs(annotated[0], next(iter(translation), None), links, first)
    test = None
    if of_test:
        text = of_test["translation"].file(folder) if "translation" in of_test else None
        skip = of_test["skip"].number(int, 0, 10**12) if "skip" in of_test else 0
        test = HeldOut(of_test["annotated"].file(folder), text, skip)
    return [Dataset(name, inputs, next(iter(gold), None), settings, reference, test)]


def _test_fields(fields: dict[str, YamlValue]) -> dict[str, YamlValue]:
    """`test` is a file, or has the fields of `HeldOut`."""
    if not (test := fields.get("test")):
        return {}
    is_file = not test.node.tag.endswith(":map")
    of_test = {"annotated": test} if is_file else test.fields(HeldOut._fields)
    if "gold" in fields or "annotated" not in of_test:
        raise test.error("'test' needs a file of AMR, and takes the place of 'gold'. Give one")
    return of_test


def _on_missing(missing: list[YamlValue], published: YamlValue | None, folder: str | None) -> str:
    base = f"'corpora', or to ${CORPORA} if that is set" if folder else "the config"
    advice = f"there is no file {missing[0].file(folder)}. Paths are relative to {base}"
    if not published:
        return advice
    names = ", ".join(dict.fromkeys(item.text() for item in missing))
    return f"{advice}. Put {names} there. {' '.join(published.text().split()).rstrip('.')}"


def _recipes(entry: YamlValue) -> list[tuple[str, Recipe]]:
    """A recipe for each combination of the values that are lists, and the end of its name."""
    axes = {
        key: [item.number(*_RECIPE[key]) for item in value.items()]
        for key, value in entry.fields(_RECIPE).items()
    }
    if math.prod(map(len, axes.values())) > MAX_CELLS:
        raise entry.error(f"an experiment is limited to {MAX_CELLS:,} cells. Split it")
    recipes = []
    for values in product(*axes.values()):
        chosen = dict(zip(axes, values))
        recipe = Recipe(**chosen)
        if (
            recipe.phrases * recipe.tokens_per_phrase > MAX_TOKENS
            or recipe.phrases * recipe.links_per_phrase > MAX_LINKS
        ):
            raise entry.error(
                f"a sentence is limited to {MAX_TOKENS:,} tokens and {MAX_LINKS:,} links. "
                "Ask for fewer phrases"
            )
        recipes.append(
            ("".join(f" {k}={v}" for k, v in chosen.items() if len(axes[k]) > 1), recipe)
        )
    return recipes
