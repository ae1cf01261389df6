"""One settings object for the Python API, the flags and the YAML keys."""

import dataclasses
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from phraseproj_cp.core.errors import InputError, nearest
from phraseproj_cp.formats import with_role
from phraseproj_cp.formats.jsonl.fields import Fields
from phraseproj_cp.solvers import SOLVERS

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
SYMMETRIZATIONS = ("learned", "grow-diag-final-and", "intersection", "union")

_USUAL_MIN_PARALLEL = 0.5
T = TypeVar("T")


class Option(NamedTuple):
    """How a setting is typed, checked and explained."""

    group: str
    kind: type
    help: str
    metavar: str | None = None
    choices: tuple[str, ...] = ()
    least: float = 0
    most: float = math.inf


def _setting(default: T, *args: Any, **keywords: Any) -> T:
    return field(default=default, metadata={"option": Option(*args, **keywords)})


# fmt: off
@dataclass(frozen=True, kw_only=True)
class Settings:
    """How to project. docs/settings.md explains each field."""

    objective: str = _setting(
        "logprob", "projection", str, "the span model's score, or the number of links kept",
        choices=("logprob", "links"))
    recover: bool | None = _setting(
        None, "projection", bool, "propose more links before solving (default: with logprob)")
    on_infeasible: str = _setting(
        "merge", "projection", str,
        "leave the sentence out, give up phrases, or first join AMR phrases that share a token",
        choices=("merge", "drop", "skip"))
    overlaps: str | None = _setting(
        None, "projection", str,
        "place phrases that overlap jointly, or only the longest (default: keep, but not for JAMR)",
        choices=("keep", "outermost"))
    min_confidence: float = _setting(
        0.0, "projection", float, "withhold spans with a lower confidence", "P", most=1)
    min_coverage: float = _setting(
        0.0, "projection", float,
        "leave out sentences with a smaller share of their phrases projected", "SHARE", most=1)
    min_parallel: float | None = _setting(
        None, "projection", float,
        "leave out pairs that are less likely to be translations, however many (default: 0.5, "
        "up to --max-left-out); 0 believes the files", "P", most=1)
    max_left_out: float = _setting(
        0.2, "projection", float,
        "stop if a larger share of the records has no sound translation", "SHARE", most=1)
    corrections: str | tuple[str, ...] | None = _setting(
        None, "projection", list,
        "right annotation, to be kept as given and learned from; repeat it for several", "FILE")
    verbatim: str | None = _setting(
        None, "projection", str, "put the original words back in the spans of these labels",
        "LABEL,...")
    solver: str = _setting(
        "auto", "projection", str, "all but greedy are exact", choices=tuple(SOLVERS))
    time_limit: float = _setting(
        10.0, "projection", float, "for all the work on one sentence", "SECONDS",
        least=1e-6, most=1e6)
    max_nodes: int = _setting(20_000, "projection", int, "the node budget of bfs", "N", least=1)
    list_solutions: bool = _setting(
        False, "projection", bool, "report every solution that bfs reaches")
    report_times: bool = _setting(
        False, "projection", bool, "report each sentence's seconds, which differ from run to run")

    aligner: str = _setting(
        "statistical", "alignment", str, "where word similarities come from",
        choices=("statistical", "neural"))
    symmetrize: str | None = _setting(
        None, "alignment", str,
        "how two directions become links (default: learned, but grown under --objective links)",
        choices=SYMMETRIZATIONS)
    parallel_text: tuple[str, str] | None = _setting(
        None, "alignment", tuple, "two more files to learn from, a sentence to a line", "FILE")
    dictionary: str | None = _setting(
        None, "alignment", str, "a word and its translation on each line", "FILE")
    lexicon: str | None = _setting(
        None, "alignment", str, "a saved lexicon, or a fast_align or Moses table", "FILE")
    save_lexicon: str | None = _setting(
        None, "alignment", str, "save what is learned, for --lexicon", "FILE")
    model: str = _setting(
        DEFAULT_ENCODER, "alignment", str, "the neural aligner's encoder: a name or a folder",
        "NAME")
    layer: int | None = _setting(
        None, "alignment", int,
        "its layer; 0 is its word vectors alone (default: 6 of LaBSE, two thirds of others)", "N")
    encoder_share: float = _setting(
        1.0, "alignment", float, "of the text that it sees, the most doubtful first", "SHARE",
        most=1)
    device: str = _setting(
        "auto", "alignment", str, "where it runs", choices=("auto", "cpu", "cuda"))

    tokenize: str | None = _setting(
        None, "files", str,
        "tokenise the translation: a language code, char, or none (default: as the other side)",
        "LANG")
    from_language: str | None = _setting(
        None, "files", str,
        "the annotated side's language, by which raw text is tokenised (default: by its script)",
        "LANG")
    translation_key: str | None = _setting(
        None, "files", str,
        "the AMR metadata key or JSON field that holds the translation", "KEY")
    annotated_format: str | None = _setting(
        None, "files", str, "default: recognised from the first records",
        choices=tuple(with_role("annotated")))
    translation_format: str | None = _setting(
        None, "files", str, "default: recognised from the first records",
        choices=tuple(with_role("translation")))
    output_format: str | None = _setting(
        None, "files", str, "default: by the output's extension, or else the annotated file's",
        choices=tuple(with_role("output")))
    fields: str | None = _setting(
        None, "files", str,
        "the names of a JSON record's text, tokens, spans, start, end and label; ends=inclusive",
        "PART=NAME,...")
    comments: bool | None = _setting(
        None, "files", bool, "write comment lines in CoNLL (default: unless the input has none)")
    labels: str | None = _setting(
        None, "files", str, "the names of tags by their numbers, one to a line", "FILE")
    names: str = _setting(
        "keep", "files", str, "the strings of AMR names: as they are, or their spans' tokens",
        choices=("keep", "translation"))
    jamr_files: bool = _setting(
        False, "files", bool, "write the other files of JAMR's training beside the output")
    parses: str | None = _setting(
        None, "files", str, "the translations in CoNLL-U, for --jamr-files", "FILE")
    token_column: int | None = _setting(
        None, "files", int, "of the annotated CoNLL file, counted from 1", "N", least=1)
    tag_column: int | None = _setting(
        None, "files", int, "of the annotated CoNLL file, counted from 1", "N", least=1)

    skip_invalid: bool = _setting(
        False, "large corpora", bool, "mark bad records invalid in the report, and go on")
    workers: int | None = _setting(
        None, "large corpora", int, "default: the cores that this process may use", "N",
        least=1, most=1024)
    cluster: str | None = _setting(
        None, "large corpora", str, "run on the Dask scheduler at this address", "ADDRESS")
    time_budget: float | None = _setting(
        None, "large corpora", float,
        "for the whole run; after it, sentences get the greedy answer", "SECONDS")
    resume: bool = _setting(
        False, "large corpora", bool, "continue an interrupted run, if there is one")
    # fmt: on

    def __post_init__(self) -> None:
        for name in OPTIONS:
            object.__setattr__(self, name, checked(name, getattr(self, name)))
        Fields.parse(self.fields)
        if self.objective == "links" and self.recover:
            raise InputError("--recover needs --objective logprob. Leave one of the two out")
        if self.list_solutions and self.solver != "bfs":
            raise InputError("--list-solutions needs --solver bfs")
        if self.parses and not self.jamr_files:
            raise InputError("--parses needs --jamr-files")
        if self.parses and self.verbatim:
            raise InputError("--verbatim would change the words of --parses. Leave one out")

    @property
    def input_paths(self) -> list[str]:
        """The files that the settings name, and that are read."""
        tables = self.dictionary, self.lexicon, *self.correction_files, self.labels, self.parses
        return [path for path in (*(self.parallel_text or ()), *tables) if path]

    @property
    def model_folders(self) -> list[str]:
        """The encoder's folder, if one is used. Its name does not say what it holds."""
        return [self.model] if self.aligner == "neural" and os.path.isdir(self.model) else []

    @property
    def correction_files(self) -> tuple[str, ...]:
        return (self.corrections,) if isinstance(self.corrections, str) else self.corrections or ()

    @property
    def verbatim_labels(self) -> set[str]:
        return {label.strip() for label in (self.verbatim or "").split(",")} - {""}

    @property
    def language(self) -> str | None:
        """The translation's language, if `tokenize` names one."""
        return None if (self.tokenize or "none").lower() in ("none", "char") else self.tokenize

    @property
    def least_parallel(self) -> float:
        """The probability of being a translation that a pair needs, to be written."""
        return _USUAL_MIN_PARALLEL if self.min_parallel is None else self.min_parallel

    @property
    def believes_files(self) -> bool:
        """Whether the user vouches for the pairs, so that no doubt of them decides anything."""
        return self.min_parallel == 0

    @property
    def filters(self) -> bool:
        """Whether the user has asked for some sentences to be left out."""
        has_threshold = bool(self.min_coverage or self.min_parallel)
        return self.on_infeasible == "skip" or self.skip_invalid or has_threshold

    @property
    def adds_nodes(self) -> bool:
        """Whether AMR nodes that have no English token are looked for."""
        optional = self.on_infeasible != "skip"
        return self.objective == "logprob" and self.recover is not False and optional

    @property
    def symmetrization(self) -> str:
        """The method. Learned links take in articles, and `links` would keep them all."""
        default = "grow-diag-final-and" if self.objective == "links" else "learned"
        return self.symmetrize or default

    @property
    def runs_network(self) -> bool:
        return self.aligner == "neural" and self.layer != 0

    def needs_model(self, has_links: bool) -> bool:
        return self.objective == "logprob" or not has_links or bool(self.min_parallel)

    def portable(self) -> dict[str, Any]:
        """What a saved projector keeps: no default, file or fact of this machine."""
        return {
            name: value
            for name, value in self.decisive().items()
            if value != DEFAULTS[name] and OPTIONS[name].metavar != "FILE" and name != "device"
        }

    def decisive(self) -> dict[str, Any]:
        """The settings that decide what is written, as opposed to how it is computed."""
        incidental = ("workers", "cluster", "resume", "time_budget", "save_lexicon")
        return {name: getattr(self, name) for name in OPTIONS if name not in incidental}


OPTIONS: Mapping[str, Option] = {f.name: f.metadata["option"] for f in dataclasses.fields(Settings)}
DEFAULTS: Mapping[str, Any] = {f.name: f.default for f in dataclasses.fields(Settings)}


def checked(name: str, value: Any) -> Any:
    """A setting's value in its proper type."""
    option = OPTIONS[name]
    wrong = f"{name.replace('_', '-')} cannot be {value!r}."
    if value is None and DEFAULTS[name] is None:
        return value
    if option.choices:
        if not isinstance(value, str) or value.lower() not in option.choices:
            raise InputError(f"{wrong} {nearest(value, option.choices)}")
        return value.lower()
    if option.kind is bool:
        if not isinstance(value, bool):
            raise InputError(f"{wrong} Give true or false")
        return value
    if option.kind is tuple:
        paths = value if isinstance(value, list | tuple) else ()
        if len(paths) != 2 or not all(isinstance(path, str | os.PathLike) for path in paths):
            raise InputError(f"{wrong} Give two files: the annotated language's, then the other's")
        return tuple(map(os.fspath, paths))
    if option.kind is list and isinstance(value, list | tuple):
        paths = tuple(dict.fromkeys(checked(name, item or "") for item in value))
        return paths if len(paths) > 1 else next(iter(paths), None)
    if name == "verbatim" and isinstance(value, list | tuple | set):
        return ",".join(sorted(map(str, value))) or None
    if name == "fields" and isinstance(value, Mapping):
        return ",".join(f"{part}={own}" for part, own in value.items()) or None
    if option.kind in (str, list):
        if not isinstance(value, str | os.PathLike) or not value:
            raise InputError(f"{wrong} Give text (in YAML, put it in quotes)")
        return os.fspath(value)
    if type(value) not in (int, option.kind) or not option.least <= value <= option.most:
        number = "a whole number" if option.kind is int else "a number"
        upper = f"to {option.most:g}" if option.most < math.inf else "up"
        raise InputError(f"{wrong} Give {number} from {option.least:g} {upper}")
    return option.kind(value)
