"""Whatever is done to a folder, a run writes what it would in a fresh one, and loses no work."""

import json
import os
import shutil
import tempfile
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

from phraseproj_cp import Settings, read, transfer
from phraseproj_cp.core.hashes import hash_of

pytest.importorskip("pyarrow", reason="needs the parquet extra")


def some(*choices):
    return st.lists(st.sampled_from(choices), min_size=1, unique=True)


def first(texts, origin, to):
    return [text.replace("meets", f"ve{to}") for text in texts]


def second(texts, origin, to):
    return [text.replace("meets", f"halla{to}") for text in texts]


class KilledError(BaseException):
    pass


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.top = Path(tempfile.mkdtemp())
        self.folder = self.top / "data"
        self.work, self.marks = [], count()

    def teardown(self):
        shutil.rmtree(self.top)

    @rule(
        languages=some("de", "fr"),
        splits=some("train", "dev"),
        labels=some("A", "B", "C"),
        form=st.sampled_from([None, "jsonl", "parquet", "brat"]),
        coverage=st.sampled_from([0.0, 0.5]),
        translator=st.sampled_from([first, second]),
        kill_at=st.none() | st.integers(0, 14),
    )
    def run(self, languages, splits, labels, form, coverage, translator, kill_at):
        paths = [self.top / f"{split}.conll" for split in splits]
        for path in paths:
            path.write_text(
                "".join(f"Name{label} B-{label}\nmeets O\n{path.stem} O\n\n" for label in labels)
            )
        chosen = Settings(output_format=form, min_coverage=coverage, workers=1)
        fresh = self.top / "fresh"
        shutil.rmtree(fresh, ignore_errors=True)
        with suppress(FileNotFoundError):
            shutil.copytree(self.folder / "translations", fresh / "translations")
        with suppress(KilledError), self.killed_at(kill_at):
            entries = transfer(paths, languages, self.folder, chosen, translator=translator)
            kill_at = None
        if kill_at is None:
            transfer(paths, languages, fresh, chosen, translator=translator)
            self.compare(entries, fresh)
        everything = b"".join(
            path.read_bytes() for path in self.folder.rglob("*") if path.is_file()
        )
        assert all(mark.encode() in everything for mark in self.work)

    def killed_at(self, step):
        """From that renaming on, none happens, so nothing can be tidied up."""
        steps, rename, remove_tree = count(), os.replace, shutil.rmtree
        is_dead = False

        def replace(*paths):
            nonlocal is_dead
            is_dead = is_dead or next(steps) == step
            if is_dead:
                raise KilledError
            rename(*paths)

        stack = ExitStack()
        stack.enter_context(mock.patch("os.replace", replace))
        stack.enter_context(
            mock.patch("shutil.rmtree", lambda *a, **k: is_dead or remove_tree(*a, **k))
        )
        return stack

    def compare(self, entries, fresh):
        for path in (path for entry in entries.values() for path in entry["hashes"]):
            ours, theirs = self.folder / path, fresh / path
            if path.endswith(".parquet"):  # its tags may have other numbers
                assert [(own.tokens, own.phrases) for own in read(ours, ours)] == [
                    (own.tokens, own.phrases) for own in read(theirs, theirs)
                ]
            else:
                assert ours.read_bytes() == theirs.read_bytes()
        manifest = json.loads((self.folder / "transfer.json").read_text())
        assert "pending" not in manifest and entries.keys() <= manifest["files"].keys()
        for entry in manifest["files"].values():
            for path, expected in entry["hashes"].items():
                assert (
                    hash_of(self.folder / path) == expected
                    or b"work" in (self.folder / path).read_bytes()
                )
        (labels_file,) = (name for name in manifest["shared"] if name.startswith("labels"))
        listed = {label for entry in manifest["files"].values() for label in entry["labels"]}
        assert (self.folder / labels_file).read_text().split() == sorted(listed)

    def mark(self):
        self.work.append(f"work{next(self.marks)}done")
        return self.work[-1]

    @rule(name=st.sampled_from(["README.md", "labels.txt", "tags.txt", "transfer.yaml", "de/train.conll", "de/train.jsonl", "fr/dev.parquet", "de/train/1.txt", "reports/de/train.jsonl", "notes.txt"]))  # fmt: skip
    def write_a_file(self, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.folder / name).open("a") as file:
            file.write(self.mark())

    @precondition(lambda self: any(self.folder.glob("translations/*/*.jsonl")))
    @rule(which=st.integers(0, 3))
    def edit_the_store(self, which):
        stores = sorted(self.folder.glob("translations/*/*.jsonl"))
        store = stores[which % len(stores)]
        store.write_text(
            store.read_text().replace('"translations": ["', f'"translations": ["{self.mark()} ', 1)
        )


Histories.TestCase.settings = settings(max_examples=15, stateful_step_count=8)
TestHistories = Histories.TestCase
