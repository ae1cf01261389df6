"""The corrections that a folder has been given. It keeps a copy of each file, and applies them."""

import os
import shutil
from pathlib import Path

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.corpus.corrections.file import read_corrections
from phraseproj_cp.corpus.corrections.given import Given
from phraseproj_cp.corpus.files import reader_options
from phraseproj_cp.dataset.folder.folder import Folder
from phraseproj_cp.dataset.folder.manifest import Copy, Manifest, corrections_key, relative_to
from phraseproj_cp.dataset.parts import Part

FOLDER = "corrections"


class KeptCorrections:
    def __init__(self, folder: Folder, command: str, forgets: bool) -> None:
        """If it `forgets`, only the files that this run is given count from now on."""
        self._folder, self._command, self._forgets = folder, command, forgets

    def added_to(self, part: Part) -> Part:
        """The part with the corrections that it is given now, and with the earlier ones."""
        key = corrections_key(self._command, part.language, part.names.stem)
        earlier = [] if self._forgets else self._earlier(part, key)
        paths = {copy["copy"]: str(self._folder.path / copy["copy"]) for copy in earlier}
        copies = {copy["copy"]: copy for copy in earlier}
        for path in part.settings.correction_files:
            copy = self._copy_for(part, path, earlier)
            copies.pop(copy["copy"], None)  # so that it counts as the latest
            copies[copy["copy"]], paths[copy["copy"]] = copy, path
        if kept := [path for path in paths.values() if path not in part.settings.correction_files]:
            log.info(f"applying the corrections that were given earlier: {', '.join(kept)}")
        options, by_source = reader_options(part.settings), dict[str, list[Given]]()
        for name, copy in copies.items():
            newer = read_corrections(paths[name], options)
            by_source[copy["source"]] = _updated(by_source.get(copy["source"], []), newer)
        corrections = [given for of_source in by_source.values() for given in of_source]
        kept_files = {paths[name]: copy for name, copy in copies.items()}
        return part._replace(corrections=corrections, kept=kept_files, corrections_key=key)

    def _earlier(self, part: Part, key: str) -> list[Copy]:
        """The copies that are still there. Deleting one takes its corrections back."""
        manifest, present = self._folder.earlier, []
        for copy in manifest.corrections.get(key, ()):
            if copy["copy"]:
                present += [copy] if (self._folder.path / copy["copy"]).exists() else []
            elif not part.settings.correction_files:
                raise InputError(
                    f"{part.names.stem} in {part.language} has corrections, of which an earlier "
                    "release kept no copy. Give them once more by --corrections, or undo them by "
                    "--no-corrections",
                    str(self._folder.path),
                )
        return present

    def _copy_for(self, part: Part, path: str, earlier: list[Copy]) -> Copy:
        """Where a given file is kept. One that is kept already has its place."""
        content = hash_of(Path(path))
        for copy in earlier:
            if hash_of(self._folder.path / copy["copy"]) == content:
                return copy
        source = relative_to(self._folder.path, path)
        place = f"{FOLDER}/{part.language}/{part.names.stem}/"
        name = os.path.basename(os.path.abspath(path)).removeprefix(f"{content[:8]}-")
        return {"copy": f"{place}{content[:8]}-{name}", "source": source}


def _updated(older: list[Given], newer: list[Given]) -> list[Given]:
    """Two states of one file. The newer decides on its sentences, and the others stay.

    The page's decisions all stay, as they say themselves which replaces which.
    """
    decided = {given.id or given.text for given in newer}
    kept = [
        given
        for given in older
        if not (given.is_whole or given.old) or (given.id or given.text) not in decided
    ]
    return [*kept, *newer]


def stage(part: Part, folder: Path, staging: Path) -> None:
    """Copy the files that the folder lacks, so that each appears there whole."""
    for path, copy in part.kept.items():
        target, scratch = folder / copy["copy"], staging / "copy"
        if not target.exists():
            (shutil.copytree if os.path.isdir(path) else shutil.copyfile)(path, scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            scratch.rename(target)


def patterns(manifest: Manifest, command: str) -> list[str]:
    """The paths by which a config finds the copies, also for a run into another folder."""
    copies = [
        copy["copy"]
        for key, of_part in manifest.corrections.items()
        for copy in of_part
        if key.startswith(f"{command}/") and copy["copy"]
    ]
    return [*dict.fromkeys(f"{FOLDER}/{{to}}/{{name}}/{Path(copy).name}" for copy in copies)]
