"""The settings, in a group for each stage. A stage is typed with its group, and sees no other."""

import math
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from phraseproj_cp.core.options import SEVERAL, option
from phraseproj_cp.formats import WRITERS, readers_of
from phraseproj_cp.formats.renaming import Renaming
from phraseproj_cp.solvers import SOLVERS

DEFAULT_ENCODER = "sentence-transformers/LaBSE"
DEFAULT_BASE = "FacebookAI/xlm-roberta-base"  # of `train`
SYMMETRIZATIONS = ("learned", "grow-diag-final-and", "intersection", "union")
_USUAL_MIN_PARALLEL = 0.5

HEADINGS = ("projection", "alignment", "files", "large corpora")
_projection = partial(option, heading="projection")
_alignment = partial(option, heading="alignment")
_files = partial(option, heading="files")
_running = partial(option, heading="large corpora")


@dataclass(frozen=True, kw_only=True)
class GoalSettings:
    """What counts as the right answer. Every stage knows that."""

    objective: str = _projection(
        "logprob",
        str,
        "the span model's score, or the number of links kept",
        choices=("logprob", "links"),
    )
    recover: bool | None = _projection(
        None, bool, "propose more links before solving (default: with logprob)"
    )
    on_infeasible: str = _projection(
        "merge",
        str,
        "leave the sentence out, give up phrases, or first join AMR phrases that share a token",
        choices=("merge", "drop", "skip"),
    )
    overlaps: str | None = _projection(
        None,
        str,
        "place phrases that overlap jointly, or only the longest (default: keep, but not for JAMR)",
        choices=("keep", "outermost"),
    )
    min_confidence: float = _projection(
        0.0, float, "withhold spans with a lower confidence", "P", most=1
    )
    min_coverage: float = _projection(
        0.0,
        float,
        "leave out sentences with a smaller share of their phrases projected",
        "SHARE",
        most=1,
    )
    min_parallel: float | None = _projection(
        None,
        float,
        "leave out pairs that are less likely to be translations, however many (default: 0.5, "
        "up to --max-left-out); 0 believes the files",
        "P",
        most=1,
    )
    max_left_out: float = _projection(
        0.2,
        float,
        "stop if a larger share of the records has no sound translation",
        "SHARE",
        most=1,
    )
    skip_invalid: bool = _running(False, bool, "mark bad records invalid in the report, and go on")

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

    def needs_model(self, has_links: bool) -> bool:
        return self.objective == "logprob" or not has_links or bool(self.min_parallel)


@dataclass(frozen=True, kw_only=True)
class ReadingSettings(GoalSettings):
    """How files become sentences."""

    corrections: str | tuple[str, ...] | None = _projection(
        None,
        Path,
        "right annotation, to be kept as given and learned from; repeat it for several",
        path_count=SEVERAL,
    )
    tokenize: str | None = _files(
        None,
        str,
        "tokenise the translation: a language code, char, or none (default: as the other side)",
        "LANG",
    )
    from_language: str | None = _files(
        None,
        str,
        "the language of the annotated side, or of the tagger (default for translating: en)",
        "LANG",
    )
    translation_key: str | None = _files(
        None, str, "the AMR metadata key or JSON field that holds the translation", "KEY"
    )
    annotated_format: str | None = _files(
        None,
        str,
        "default: recognised from the first records",
        choices=tuple(readers_of("annotated")),
    )
    translation_format: str | None = _files(
        None,
        str,
        "default: recognised from the first records",
        choices=tuple(readers_of("translation")),
    )
    fields: str | None = _files(
        None,
        str,
        "the names of a record's text, tokens, spans, start, end, offsets and label; and more",
        "PART=NAME,...",
    )
    rename: str | None = _files(
        None, str, "give labels other names; an empty NEW drops the label", "OLD=NEW,..."
    )
    labels: str | None = _files(None, Path, "the names of tags by their numbers, one to a line")
    parses: str | None = _files(None, Path, "the translations in CoNLL-U, for --jamr-files")
    token_column: int | None = _files(
        None, int, "of the annotated CoNLL file, counted from 1", "N", least=1
    )
    tag_column: int | None = _files(
        None, int, "of the annotated CoNLL file, counted from 1", "N", least=1
    )

    @property
    def renaming(self) -> Renaming:
        return Renaming.parse(self.rename)

    @property
    def correction_files(self) -> tuple[str, ...]:
        return (self.corrections,) if isinstance(self.corrections, str) else self.corrections or ()

    @property
    def language(self) -> str | None:
        """The translation's language, if `tokenize` names one."""
        return None if (self.tokenize or "none").lower() in ("none", "char") else self.tokenize


@dataclass(frozen=True, kw_only=True)
class EncoderSettings:
    """Which encoder aligns, if any."""

    aligner: str = _alignment(
        "statistical", str, "where word similarities come from", choices=("statistical", "neural")
    )
    model: str = _alignment(
        DEFAULT_ENCODER, str, "the neural aligner's encoder: a name or a folder", "NAME"
    )
    layer: int | None = _alignment(
        None,
        int,
        "its layer; 0 is its word vectors alone (default: 6 of LaBSE, two thirds of others)",
        "N",
    )
    encoder_share: float = _alignment(
        1.0, float, "of the text that it sees, the most doubtful first", "SHARE", most=1
    )
    device: str = _alignment("auto", str, "where it runs", choices=("auto", "cpu", "cuda"))

    @property
    def model_folders(self) -> list[str]:
        """The encoder's folder, if one is used. Its name does not say what it holds."""
        return [self.model] if self.aligner == "neural" and os.path.isdir(self.model) else []

    @property
    def runs_network(self) -> bool:
        return self.aligner == "neural" and self.layer != 0


@dataclass(frozen=True, kw_only=True)
class LearningSettings(EncoderSettings, ReadingSettings):
    """What the model learns from. That may be further text, which it reads."""

    parallel_text: tuple[str, str] | None = _alignment(
        None, Path, "two more files to learn from, a sentence to a line", path_count=2
    )
    dictionary: str | None = _alignment(None, Path, "a word and its translation on each line")
    lexicon: str | None = _alignment(None, Path, "a saved lexicon, or a fast_align or Moses table")
    save_lexicon: str | None = _alignment(None, Path, "save what is learned, for --lexicon")


@dataclass(frozen=True, kw_only=True)
class SolvingSettings(GoalSettings):
    """How a sentence's problem is posed and solved."""

    symmetrize: str | None = _alignment(
        None,
        str,
        "how two directions become links (default: learned, but grown under --objective links)",
        choices=SYMMETRIZATIONS,
    )
    solver: str = _projection("auto", str, "all but greedy are exact", choices=tuple(SOLVERS))
    time_limit: float = _projection(
        10.0, float, "for all the work on one sentence", "SECONDS", least=1e-6, most=1e6
    )
    max_nodes: int = _projection(20_000, int, "the node budget of bfs and paper", "N", least=1)
    list_solutions: bool = _projection(False, bool, "report every solution that bfs reaches")
    report_times: bool = _projection(
        False, bool, "report each sentence's seconds, which differ from run to run"
    )

    @property
    def symmetrization(self) -> str:
        """The method. Learned links take in articles, and `links` would keep them all."""
        default = "grow-diag-final-and" if self.objective == "links" else "learned"
        return self.symmetrize or default


@dataclass(frozen=True, kw_only=True)
class WritingSettings(GoalSettings):
    """How the spans are written."""

    verbatim: str | None = _projection(
        None, str, "put the original words back in the spans of these labels", "LABEL,..."
    )
    output_format: str | None = _files(
        None,
        str,
        "such as conll, jsonl or parquet (default: by the output's extension, or the input's)",
        "FORMAT",
        choices=tuple(WRITERS),
    )
    comments: bool | None = _files(
        None, bool, "write comment lines in CoNLL (default: unless the input has none)"
    )
    names: str = _files(
        "keep",
        str,
        "the strings of AMR names: as they are, or their spans' tokens",
        choices=("keep", "translation"),
    )
    jamr_files: bool = _files(
        False, bool, "write the other files of JAMR's training beside the output"
    )

    @property
    def verbatim_labels(self) -> set[str]:
        return {label.strip() for label in (self.verbatim or "").split(",")} - {""}


@dataclass(frozen=True, kw_only=True)
class RunningSettings:
    """Where the work is done, and for how long."""

    workers: int | None = _running(
        None, int, "default: the cores that this process may use", "N", least=1, most=1024
    )
    cluster: str | None = _running(
        None, str, "run on the Dask scheduler at this address", "ADDRESS"
    )
    time_budget: float | None = _running(
        None, float, "for the whole run; after it, sentences get the greedy answer", "SECONDS"
    )
    resume: bool = _running(False, bool, "continue an interrupted run, if there is one")

    def deadline(self, started: float) -> float:
        """When the time of a run is up, by the clock by which it `started`."""
        return math.inf if self.time_budget is None else started + self.time_budget
