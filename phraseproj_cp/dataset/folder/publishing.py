"""Keeping a folder's working files out of git and the Hub, which both honour a `.gitignore`."""

from pathlib import Path

# They hold the user's paths, and text that may since have been deleted from the input.
WORKING_FILES = (
    "translations/",
    "tagged/",
    "reports/",
    "corrections/",
    "kept/",
    ".phraseproj/",
    "transfer.json",
    "transfer.json.partial*",
    "transfer.yaml",
    "annotate.yaml",
    "review.html",
)
_HEADING = (
    "# The working files of phraseproj-cp. They hold your paths, and text that you have deleted."
)


def ignore_working_files(folder: Path) -> None:
    """Add them to the folder's `.gitignore`, once. What a person has written there stays."""
    path = folder / ".gitignore"
    earlier = path.read_bytes() if path.exists() else b""
    if _HEADING.encode() not in earlier:
        lines = [*([""] if earlier else []), _HEADING, *(f"/{name}" for name in WORKING_FILES)]
        with path.open("ab") as file:
            file.write("".join(f"{line}\n" for line in lines).encode())
