"""From one annotated data set to training sets in many languages."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from time import time
from typing import Any

from phraseproj_cp.data.chunks import Chunk, in_chunks
from phraseproj_cp.data.errors import InputError, log
from phraseproj_cp.dataset import card, translating
from phraseproj_cp.dataset.splits import Split, read_splits, shared_labels
from phraseproj_cp.dataset.store import Store
from phraseproj_cp.formats import recognise
from phraseproj_cp.formats.base import Options
from phraseproj_cp.formats.files.destination import write_whole
from phraseproj_cp.formats.files.source import Source
from phraseproj_cp.formats.text import Translated
from phraseproj_cp.output.summary import Summary, signature, summary_lines
from phraseproj_cp.output.writing import Writing
from phraseproj_cp.pairing.files import Inputs, Pairing, open_corpus, reader_options
from phraseproj_cp.pipeline.learn import CorpusModel
from phraseproj_cp.pipeline.run import Job, run_job
from phraseproj_cp.settings import OPTIONS, Settings, Unset
from phraseproj_cp.tokenizers import tokenizer
from phraseproj_cp.translators import translator_for
from phraseproj_cp.translators.base import Choice, Direction, Translator
from phraseproj_cp.translators.languages import require_code

PathLike = str | os.PathLike[str]

_MOST_PER_SENTENCE = 32
_OF_TRAINING = ("dictionary", "lexicon", "parallel_text", "save_lexicon")  # the rest inherit those


def transfer(
    annotated: PathLike | Sequence[PathLike],
    to: str | Sequence[str],
    folder: PathLike,
    settings: Settings | None = None,
    *,
    translator: PathLike | None = None,
    translator_model: str | None = None,
    translator_command: str | None = None,
    translations: PathLike | None = None,
    per_sentence: int = 1,
) -> dict[str, dict[str, Any]]:
    """Translate and project each file into each language. Gives each written file's counts."""
    settings, paths = (
        settings or Settings(),
        [annotated] if isinstance(annotated, str | os.PathLike) else annotated,
    )
    codes = [
        *dict.fromkeys(
            c.strip() for c in (to.split(",") if isinstance(to, str) else to) if c.strip()
        )
    ]
    if not (codes and paths):
        raise InputError("give at least one annotated file, and one language such as --to de")
    if sum(own is not None for own in (translator, translator_command, translations)) > 1:
        raise InputError("give only one of --translator, --translator-command and --translations")
    if translator_model and not translator:
        raise InputError("--translator-model needs a server's address as --translator")
    if type(per_sentence) is not int or not 1 <= per_sentence <= _MOST_PER_SENTENCE:
        raise InputError(f"per-sentence must be a whole number from 1 to {_MOST_PER_SENTENCE}")
    if settings.parses and translations is None:
        raise InputError("--parses needs --translations, whose words they are")
    origin = settings.from_language or "en"
    for code in (origin, *codes):
        require_code(code)
        tokenizer(settings.tokenize or code if code in codes else None)
    splits = read_splits([os.fspath(path) for path in paths], settings)
    chosen = None
    if translations is None:
        name = None if translator is None else os.fspath(translator)
        chosen = translator_for(Choice(name, translator_model, translator_command, settings.device))
        for code in codes:
            chosen.require(Direction(origin, code))
    if per_sentence > 1 and not (chosen and chosen.varies):
        raise InputError(
            "--per-sentence needs a model or a server, which can translate in several ways"
        )
    given = None if translations is None else os.fspath(translations)
    run = _Transfer(Path(folder), splits, codes, settings, chosen, given)
    return {
        path: entry
        for code in codes
        for path, entry in run.into(Direction(origin, code), per_sentence)
    }


class _Transfer:
    def __init__(
        self,
        folder: Path,
        splits: Sequence[Split],
        codes: Sequence[str],
        settings: Settings,
        translator: Translator | None,
        translations: str | None,
    ) -> None:
        """It refuses all that it can, before anything is translated or written."""
        self._folder, self._splits, self._translator = folder, splits, translator
        self._settings, self._translations = settings, translations
        for pattern in (*settings.correction_files, translations, settings.parses):
            _require_placeholders(pattern, len(codes), len(splits))
        _require_placeholders(settings.save_lexicon, len(codes), 1)
        if folder.exists() and not folder.is_dir():
            raise InputError("this is a file. Give -o a folder", str(folder))
        self._card = card.Card(folder)
        for code, split in ((code, split) for code in codes for split in splits):
            given = [_filled(translations, code, split)] if translations else []
            for path in (*given, *self._settings_for(code, split).input_paths):
                if not os.path.exists(path):
                    raise InputError("there is no such file. Check the path or the pattern", path)
            if (folder / code / split.file_name(settings.output_format)).exists():
                self._writing(code, split, settings, split.form).require_writable(
                    [], [s.path for s in splits]
                )
        labels, tags = shared_labels(splits, settings)
        folder.mkdir(parents=True, exist_ok=True)
        _extend(folder / "labels.txt", labels)
        if tags:
            _extend(folder / "tags.txt", tags)
            self._settings = replace(settings, labels=str(folder / "tags.txt"))

    def _settings_for(self, code: str, split: Split) -> Settings:
        settings, changes = self._settings, dict[str, Any]()
        for name in (name for name, option in OPTIONS.items() if option.metavar == "FILE"):
            if name in _OF_TRAINING and split is not self._splits[0]:
                changes[name] = None
            elif isinstance(own := getattr(settings, name), str):
                changes[name] = _filled(own, code, split)
            elif own:
                changes[name] = [_filled(path, code, split) for path in own]
        # Not every language and split need have corrections.
        filled = {_filled(path, code, split): path for path in settings.correction_files}
        changes["corrections"] = [
            own for own, path in filled.items() if own == path or os.path.exists(own)
        ]
        changes |= {"min_parallel": 0.5} if isinstance(settings.min_parallel, Unset) else {}
        return replace(settings, tokenize=settings.tokenize or code, resume=False, **changes)

    def _writing(self, code: str, split: Split, settings: Settings, form: Any) -> Writing:
        path = self._folder / code / split.file_name(settings.output_format)
        report = self._folder / "reports" / code / f"{split.name}.jsonl"
        for own in (path, report):
            own.parent.mkdir(parents=True, exist_ok=True)
        return Writing.of(form, str(path), str(report), settings)

    def into(self, direction: Direction, count: int) -> Iterator[tuple[str, card.Entry]]:
        """The training file learns from itself alone. The others start from what it has learned."""
        code, learned = direction.to, None
        store = self._translator and Store(self._folder, self._translator.name, direction)
        for split in self._splits:
            training, settings = split is self._splits[0], self._settings_for(code, split)
            if self._settings.corrections and not settings.corrections:
                log.info(f"no file of corrections is there for {split.name} in {code}")
            with ExitStack() as stack:
                if store and self._translator:
                    own = count if training else 1
                    texts = [
                        s
                        for _, proses in split.originals
                        for prose in proses
                        for s in prose.sentences
                    ]
                    translating.fill(store, self._translator, texts, direction, own)
                    pairing, chunks = _translated(split, store, code, own, settings, stack)
                else:
                    inputs = Inputs(split.path, _filled(self._translations or "", code, split))
                    pairing, chunks = open_corpus(inputs, settings, stack)
                writing = self._writing(code, split, settings, pairing.annotated)
                job = Job(pairing, writing, CorpusModel(settings, learned), training)
                summary, fitted = run_job(job, chunks, time())
            learned = fitted if training else learned
            yield self._recorded(split, direction, writing, summary)

    def _recorded(
        self, split: Split, direction: Direction, writing: Writing, summary: Summary
    ) -> tuple[str, card.Entry]:
        assert writing.writer
        path = Path(writing.paths[0]).relative_to(self._folder).as_posix()
        for warning in summary.warnings:
            log.warning(f"{path}: {warning}")
        lines = [f"wrote:     {writing.paths[0]}", *summary_lines(summary, writing.settings)]
        log.info("\n".join(lines), extra={"lines": lines})
        portable = Settings(**writing.settings.portable())
        entry = {
            "language": direction.to,
            "from": direction.origin,
            "split": split.name,
            "format": writing.writer.name,
            "translator": self._translator.name if self._translator else "given translations",
            "settings": signature(portable),
            **card.counts(summary.tally, len(split.originals)),
        }
        self._card.add(path, entry)
        return path, entry


def _translated(
    split: Split, store: Store, code: str, count: int, settings: Settings, stack: ExitStack
) -> tuple[Pairing, Iterator[Chunk]]:
    source = stack.enter_context(Source(split.path, settings.skip_invalid))
    form = recognise(source, split.form.name, reader_options(settings))
    inputs = Inputs(split.path, str(store.path) if store.path.exists() else split.path)
    pairing = Pairing(inputs, settings, form, Translated(Options(tokens_only=True)))
    return pairing, in_chunks(translating.rows(form, split.originals, store, code, count))


def _extend(path: Path, names: Sequence[str]) -> None:
    """Those of earlier runs keep their places, and so their numbers."""
    earlier = path.read_text("utf-8-sig").splitlines() if path.exists() else []
    if not set(names).issubset(earlier):
        write_whole(
            str(path), "".join(f"{x}\n" for x in dict.fromkeys([*earlier, *names])).encode()
        )


def _filled(pattern: str, code: str, split: Split) -> str:
    return pattern.replace("{to}", code).replace("{name}", split.name)


def _require_placeholders(pattern: str | None, languages: int, files: int) -> None:
    for placeholder, count, what in (("{to}", languages, "languages"), ("{name}", files, "files")):
        if pattern and count > 1 and placeholder not in pattern:
            raise InputError(f"with several {what}, this path needs {placeholder} in it", pattern)
