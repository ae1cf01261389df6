"""Changing a data set's folder so that a kill, or another run, leaves its manifest true.

A run writes a language into a staging folder. Then, under the folder's lock, it records the whole
change in the manifest as pending, and moves the files. The next run finishes what a kill cut off.
"""

import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

from filelock import FileLock, Timeout

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.dataset import numbering
from phraseproj_cp.dataset.folder import card, keeping, loading, publishing
from phraseproj_cp.dataset.folder.features import loader_of
from phraseproj_cp.dataset.folder.manifest import Copy, Entry, Manifest
from phraseproj_cp.dataset.folder.opening import read_manifest
from phraseproj_cp.dataset.folder.seals import sealed

_PRIVATE = ".phraseproj"  # holds the locks and the staging folders


class Folder:
    def __init__(self, path: Path) -> None:
        """Nothing is written until something is changed."""
        if path.exists() and not path.is_dir():
            raise InputError("this is a file. Give -o a folder", str(path))
        self.path = path
        self._inputs: list[Path] = []
        self.earlier = read_manifest(path)
        """The manifest that this run found."""
        if self.earlier.pending:
            self.earlier = Manifest(**self.earlier.pending["manifest"])

    def protect(self, inputs: Collection[str]) -> None:
        """Never touch these files of the run."""
        self._inputs += [Path(given).resolve() for given in inputs]

    def is_input(self, path: str) -> bool:
        """Whether a path in the folder is an input, holds one, or is part of one."""
        place = (self.path / path).resolve()
        return any(
            place.is_relative_to(given) or given.is_relative_to(place) for given in self._inputs
        )

    @contextmanager
    def _locked(self) -> Iterator[Manifest]:
        """Hold the folder's lock. Gives the manifest, with nothing pending."""
        (self.path / _PRIVATE).mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / _PRIVATE / "folder.lock"):
            publishing.ignore_working_files(self.path)
            yield self._finished(read_manifest(self.path))

    def numbers_for(self, needed: Sequence[str], given: Sequence[str]) -> list[str]:
        """All of the folder's tags, once the `needed` are among them.

        A tag keeps its number, unless the input has `given` it another.
        """
        if not needed:
            return []
        with self._locked() as manifest:
            kept = manifest.tags if numbering.agree(manifest.tags, given) else []
            if (tags := [*dict.fromkeys([*kept, *needed])]) != manifest.tags:
                manifest.tags = tags
                manifest.save(self.path)
            return tags

    @contextmanager
    def staging(self, language: str) -> Iterator[Path]:
        """An empty folder for a language's new files. One run at a time works on a language."""
        staging = self.path / _PRIVATE / f"new-{language}"
        lock = FileLock(f"{staging}.lock", blocking=False)
        with self._locked():
            try:
                lock.acquire()
            except Timeout:
                message = f"another run is writing '{language}' in this folder. Wait for it"
                raise InputError(message, str(self.path)) from None
            shutil.rmtree(staging, ignore_errors=True)
        try:
            staging.mkdir()
            yield staging
        finally:
            with self._locked():  # which first finishes a change that was interrupted
                shutil.rmtree(staging, ignore_errors=True)
            lock.release()

    def commit(
        self,
        staging: Path,
        entries: Mapping[str, Entry],
        is_replaced: Callable[[str, Entry], bool],
        corrections: Mapping[str, list[Copy]],
        configs: Callable[[Manifest], Mapping[str, bytes]],
    ) -> None:
        """Put the staged files in the place of the earlier entries that they replace."""
        with self._locked() as old:
            files = {
                path: self._dated(entry)
                for path, entry in old.files.items()
                if not is_replaced(path, entry) and (self.path / path).exists()
            }
            new = replace(
                old, files=dict(sorted((files | dict(entries)).items())), latest=next(iter(entries))
            )
            all_copies = old.corrections | dict(corrections)
            new.corrections = {key: copies for key, copies in all_copies.items() if copies}
            shared = self._lists_and_card(old, new) | {
                name: sealed(name, content) for name, content in configs(new).items()
            }
            for name, content in shared.items():
                (staging / name).write_bytes(content)
            other_configs = {
                name: digest for name, digest in old.shared.items() if name.endswith(".yaml")
            }
            new.shared = other_configs | {
                name: hash_of(content) for name, content in shared.items()
            }
            stale = old.hashes().keys() - new.hashes().keys()
            spared = [
                path
                for path in sorted(stale)
                if self.is_input(path) or (path in old.shared and not self._may_replace(path, old))
            ]
            old.pending = {"staging": staging.name, "manifest": asdict(new), "spared": spared}
            old.save(self.path)
            self._finished(old)
        _tell_changes(self.path, old, new)

    def _dated(self, entry: Entry) -> Entry:
        """The entry, with whether its input has changed since it was made."""
        source = self.path / (entry["source"] or "")
        if not (entry["source"] and entry.get("inputs") and source.exists()):
            return entry
        dated = {key: value for key, value in entry.items() if key != "outdated"}
        return dated if hash_of(source) == entry["inputs"][0][1] else dated | {"outdated": True}

    def _lists_and_card(self, old: Manifest, new: Manifest) -> dict[str, bytes]:
        labels = sorted({label for entry in new.files.values() for label in entry["listed"]})
        has_numbers = any("parquet" in entry["format"] for entry in new.files.values())
        contents, names = {}, {}
        for kind, lines in (("labels", labels), ("tags", new.tags if has_numbers else [])):
            if lines:
                content = "".join(f"{line}\n" for line in lines).encode()
                names[kind] = self._name_for_list(kind, content, old)
                contents[names[kind]] = content
        text = card.text(new, names.get("labels", ""), names.get("tags"))
        return contents | {card.NAME: sealed(card.NAME, text.encode(errors="replace"))}

    def _name_for_list(self, kind: str, content: bytes, old: Manifest) -> str:
        """Someone's own `labels.txt` may be in use, so it stays, and ours gets another name."""
        usual, other = f"{kind}.txt", f"{kind}.phraseproj.txt"
        is_up_to_date = old.shared.get(usual) == hash_of(content) and keeping.is_ours(
            self.path, usual, old.shared
        )
        if is_up_to_date or not os.path.lexists(self.path / usual) or self._may_replace(usual, old):
            return usual
        if other not in old.shared:
            log.info(
                f"{self.path / usual} is not a run's own, and stays. The {kind} are in {other}"
            )
        return other

    def _may_replace(self, name: str, old: Manifest) -> bool:
        is_of_format_1 = old.shared.get(name, "") is None
        return (
            is_of_format_1 or keeping.is_ours(self.path, name, old.shared)
        ) and not self.is_input(name)

    def _finished(self, old: Manifest) -> Manifest:
        """Carry out a pending change. Each step can be done twice."""
        if not old.pending:
            return old
        new, staging = (
            Manifest(**old.pending["manifest"]),
            self.path / _PRIVATE / old.pending["staging"],
        )
        before, after = old.hashes(), new.hashes()
        for path in sorted(before.keys() - after.keys() - set(old.pending["spared"])):
            if not (self.path / path).is_dir():  # which has taken the file's place already
                keeping.remove(self.path, path, before)
        for path in after:
            if (staging / path).is_file():
                keeping.install(staging / path, self.path, path, before)
        new.save(self.path)
        return new


def _tell_changes(folder: Path, old: Manifest, new: Manifest) -> None:
    for path in sorted(old.files.keys() - new.files.keys()):
        if not (folder / path).exists():
            log.info(f"{folder / path} is no longer part of the data set")
    if outdated := [path for path, entry in new.files.items() if entry.get("outdated")]:
        log.info(f"older than their input, and marked so on the card: {', '.join(outdated)}")
    loaded = loading.loadable(new)
    of_other_type = [
        path
        for path, entry in new.files.items()
        if path not in loaded and entry["written"] and loader_of(path, entry["format"])
    ]
    if of_other_type:
        log.warning(
            f"load_dataset takes one format from a folder, so the card leaves out "
            f"{', '.join(of_other_type)}. Run those again with the same --output-format"
        )
