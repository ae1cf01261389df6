"""`--fields`: where a record of any layout keeps its text and its spans."""

from typing import NamedTuple

from phraseproj_cp.core.errors import InputError, nearest

EXAMPLE = "--fields text=body,spans=found,start=from,end=to,label=kind"
_ENDS = ("exclusive", "inclusive")


class Fields(NamedTuple):
    """The name in the file of each part. None is the usual one."""

    text: str | None = None
    tokens: str | None = None
    spans: str | None = None
    start: str | None = None
    end: str | None = None
    label: str | None = None
    ends: str | None = None
    """`inclusive` if a span's end is its last token or character, or else `exclusive`."""
    offsets: str | None = None
    """A span's start and end as one pair."""
    records: str | None = None
    """The keys that lead to the list of records, with dots between them."""

    @classmethod
    def parse(cls, given: str | None) -> "Fields":
        names: dict[str, str] = {}
        for item in filter(str.strip, (given or "").split(",")):
            part, _, name = (part.strip() for part in item.partition("="))
            part = part.lower()
            if part in _ENDS and not name:
                part, name = "ends", part
            if part not in cls._fields:
                raise InputError(f"--fields has no part '{part}'. {nearest(part, cls._fields)}")
            if not name or part in names:
                raise InputError(f"--fields needs one name for '{part}', as in {EXAMPLE}")
            names[part] = name.lower() if part == "ends" else name
        if names.get("ends", _ENDS[0]) not in _ENDS:
            raise InputError("--fields takes ends=inclusive or ends=exclusive")
        return cls(**names)

    @property
    def of_record(self) -> dict[str, str]:
        """The file's name for each usual one that differs."""
        names = {"text": self.text, "tokens": self.tokens, "spans": self.spans}
        return {usual: name for usual, name in names.items() if name and name != usual}

    @property
    def of_span(self) -> dict[str, str]:
        names = {"start": self.start, "end": self.end, "label": self.label}
        return {usual: name for usual, name in names.items() if name and name != usual}
