"""The files of a data set. Each is read once, before any work is spent on it."""

import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.languages import base_language, is_code
from phraseproj_cp.dataset.names import FileNames
from phraseproj_cp.formats import language
from phraseproj_cp.formats.reader import Reader
from phraseproj_cp.translation.checks.identifying import require_language
from phraseproj_cp.translation.originals import Original


@dataclass(frozen=True)
class InputFile:
    path: str
    names: FileNames
    reader: Reader
    originals: Sequence[Original]

    def require_language(self, code: str, flag: str) -> None:
        """Refuse a file whose words, or whose first record's own field, show another language."""
        sound = [original for original in self.originals if original.texts]
        texts = [" ".join(original.texts[0].sentences) for original in sound]
        require_language(texts, code, self.path, flag)
        for line, text in [original.raw for original in sound[:1]]:
            stated = self._languages_stated(text)
            if any(
                is_code(other) and base_language(other) != base_language(code) for other in stated
            ):
                raise InputError(
                    f"this record says that its language is '{stated[0]}', and {flag} has "
                    f"'{code}'. Give {flag} its language. If that is right already, pass "
                    "--min-parallel 0",
                    self.path,
                    line,
                )

    def _languages_stated(self, text: str) -> list[str]:
        try:
            record = self.reader.read(text)
        except InputError:  # which --skip-invalid has let pass
            return []
        fields = (
            self.reader.fields(record, self.reader.as_read(record), set())
            if record.original
            else {}
        )
        return [value for key, value in fields.items() if language.names_language(key, value)]


def paths_of(given: Any, stack: ExitStack) -> tuple[list[str], bool]:
    """The files for a path, for several, or for a `Dataset` or `DatasetDict`.

    Also whether they are the user's own. A data set is saved for as long as the stack lasts.
    """
    if hasattr(given, "to_parquet"):
        given = {str(getattr(given, "split", None) or "train").partition("[")[0]: given}
    if isinstance(given, Mapping) and all(
        hasattr(dataset, "to_parquet") for dataset in given.values()
    ):
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        paths = [os.path.join(folder, f"{name}.parquet") for name in given]
        for path, dataset in zip(paths, given.values()):
            dataset.to_parquet(path)
        return paths, False
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not (listed and all(isinstance(path, str | os.PathLike) for path in listed)):
        raise InputError("give at least one file's path, or a Dataset or a DatasetDict")
    return [os.fspath(path) for path in listed], True
