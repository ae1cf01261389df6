"""One settings object for the Python API, the flags and the YAML keys."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.options import Option, options_of
from phraseproj_cp.formats.jsonl.fields import Fields
from phraseproj_cp.formats.renaming import Renaming
from phraseproj_cp.settings.groups import (
    HEADINGS,
    LearningSettings,
    RunningSettings,
    SolvingSettings,
    WritingSettings,
)


@dataclass(frozen=True, kw_only=True)
class Settings(RunningSettings, SolvingSettings, WritingSettings, LearningSettings):
    """How to project. docs/settings.md explains each field."""

    def __post_init__(self) -> None:
        for name in OPTIONS:
            object.__setattr__(self, name, checked(name, getattr(self, name)))
        Fields.parse(self.fields)
        Renaming.parse(self.rename)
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

    def portable(self) -> dict[str, Any]:
        """What a saved projector keeps: no default, file or fact of this machine."""
        return {
            name: value
            for name, value in self.decisive().items()
            if value != DEFAULTS[name] and OPTIONS[name].kind is not Path and name != "device"
        }

    def decisive(self) -> dict[str, Any]:
        """The settings that decide what is written, as opposed to how it is computed."""
        incidental = ("workers", "cluster", "resume", "time_budget", "save_lexicon")
        return {name: getattr(self, name) for name in OPTIONS if name not in incidental}


OPTIONS: Mapping[str, Option] = dict(
    sorted(options_of(Settings).items(), key=lambda named: HEADINGS.index(named[1].heading))
)
DEFAULTS: Mapping[str, Any] = {name: option.default for name, option in OPTIONS.items()}


def checked(name: str, value: Any) -> Any:
    """A setting's value in its proper type. Three that are text may be given in their parts."""
    if name == "verbatim" and isinstance(value, list | tuple | set):
        return ",".join(sorted(map(str, value))) or None
    if name in ("fields", "rename") and isinstance(value, Mapping):
        return ",".join(f"{key}={named or ''}" for key, named in value.items()) or None
    return OPTIONS[name].checked(name, value)
