"""Whether an input is the one that an earlier output was made of, or another of its name."""

from collections.abc import Sequence
from pathlib import Path

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.hashes import hash_of
from phraseproj_cp.dataset.folder.manifest import Entry, relative_to
from phraseproj_cp.pipeline.output import report
from phraseproj_cp.translation.originals import Original


def require(
    folder: Path, path: str, entry: Entry, given: str, originals: Sequence[Original]
) -> None:
    """The input must have the earlier one's path or content. If that is gone, most of its texts."""
    source, hashes = entry["source"], [content for _, content in entry.get("inputs", ())]
    if source == relative_to(folder, given) or hash_of(Path(given)) in hashes[:1]:
        return
    is_still_there = source is not None and (folder / source).exists()
    if is_still_there or not _has_most_texts(folder, entry, originals):
        raise InputError(
            f"{folder / path} was made of another input of this name. To keep both, rename this "
            "one or choose another folder. To replace that file, delete it",
            given,
        )


def _has_most_texts(folder: Path, entry: Entry, originals: Sequence[Original]) -> bool:
    if not (folder / entry["report"]).is_file():
        return False
    side = "translation" if entry["command"] == "annotate" else "tokens"
    records = report.read(str(folder / entry["report"]))
    earlier = {_letters(record[side]) for _, record in records if side in record}
    now = {_letters(original.texts[0].sentences) for original in originals if original.texts}
    return 2 * len(earlier & now) >= len(earlier)


def _letters(parts: Sequence[str]) -> str:
    return "".join(filter(str.isalnum, "".join(parts)))
