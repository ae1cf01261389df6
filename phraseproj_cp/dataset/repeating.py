"""What a run was given: to tell how the next one differs, and to repeat it with `--config`."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from phraseproj_cp.core.errors import InputError, printable
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.dataset.folder.manifest import NO_TRANSLATOR, Entry, Manifest, relative_to
from phraseproj_cp.settings import DEFAULTS, OPTIONS, Settings
from phraseproj_cp.translation.options import TRANSLATING
from phraseproj_cp.translation.translators.default import DEFAULT_TRANSLATOR

_CONFIG_VERSION = 1
# Among the arguments of a command.
_PATHS = (
    "annotated",
    "text",
    *(name for name, option in TRANSLATING.items() if option.kind is Path),
)
_OF_THIS_MACHINE = ("workers", "cluster", "resume", "device", "time_budget")


def chosen_options(
    settings: Settings, arguments: Mapping[str, Any], folder: Path
) -> tuple[Json, Json]:
    """The settings that are not the defaults, and the arguments that are given.

    Paths are made relative to the folder, as they are in a config there.
    """

    def relative(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [relative(item) for item in value]
        return relative_to(folder, value)

    chosen = {}
    for name, option in OPTIONS.items():
        value = getattr(settings, name)
        if value != DEFAULTS[name] and name not in _OF_THIS_MACHINE:
            is_path = option.kind is Path or (name == "model" and os.path.isdir(value))
            chosen[name] = relative(value) if is_path else value
    given = {name: value for name, value in arguments.items() if value is not None}
    return chosen, {
        name: relative(value) if name in _PATHS else value for name, value in given.items()
    }


def config(command: str, manifest: Manifest, corrections: list[str]) -> bytes:
    """It makes all of the command's files again. The last run stands at the top, others in `also`.

    `corrections` are the folder's own copies, which take the place of the given files.
    """
    entries = [entry for entry in manifest.files.values() if entry["command"] == command]
    latest = manifest.files[manifest.latest]
    runs: list[Json] = []
    for entry in [latest, *entries]:
        if run := entry.get("run") or _run_like(entry, latest):
            _join(runs, run)
    sections = [
        {
            command: run["arguments"],
            "settings": run["settings"] | ({"corrections": corrections} if corrections else {}),
        }
        for run in runs
    ]
    fields = {"version": _CONFIG_VERSION, **sections[0]}
    fields |= {"also": sections[1:]} if sections[1:] else {}
    body = yaml.dump(fields, Dumper=_PlainDumper, sort_keys=False, allow_unicode=True)
    return (_heading(command, runs) + body).encode()


class _PlainDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def run_of(settings: Json, arguments: Json, language: str, tagger: str | None) -> Json:
    """What an entry keeps of its run, for the config."""
    if "to" in arguments:
        codes = [code for code in arguments["to"] if code.partition("=")[0].strip() == language]
        arguments = arguments | {"to": codes[:1]}
    settings = {name: value for name, value in settings.items() if name != "corrections"}
    return {"arguments": arguments, "settings": settings, "tagger": tagger}


def _run_like(entry: Entry, latest: Entry) -> Json | None:
    """Before format 3, an entry had no run. It may have been made just as the latest was."""
    run = latest["run"]
    is_alike = all(entry[key] == latest[key] for key in ("options", "source"))
    if not (is_alike and "to" in run["arguments"]):
        return None
    return dict(run, arguments=run["arguments"] | {"to": [entry["language"]]})


def _join(runs: list[Json], new: Json) -> None:
    """Add a run. One that differs from an earlier one only in its language joins that."""

    def rest(run: Json) -> Json:
        return run | {"arguments": run["arguments"] | {"to": None}}

    for index, run in enumerate(runs):
        if rest(run) == rest(new):
            if "to" in run["arguments"]:
                codes = sorted({*run["arguments"]["to"], *new["arguments"]["to"]})
                runs[index] = run | {"arguments": run["arguments"] | {"to": codes}}
            return
    runs.append(new)


def _heading(command: str, runs: Sequence[Json]) -> str:
    """How to repeat the runs. No command is given that would fail."""
    lacking = []
    for run in runs:
        arguments = run["arguments"]
        if not arguments.keys() & {"annotated", "text"}:
            lacking.append("the input, which was a Dataset in Python")
        if arguments.get("translated_by") not in (None, NO_TRANSLATOR):
            lacking.append(f"the translator, which was {arguments['translated_by']}")
        if run["tagger"]:
            lacking.append(f"the tagger, which was {run['tagger']}")
    if not lacking:
        return f"# To make these files again: phraseproj {command} --config {command}.yaml -o .\n"
    lines = [
        "A config never names a program, an address or a tagger. So beside --config, give:",
        *(f"- {printable(part)}" for part in dict.fromkeys(lacking)),
    ]
    return "".join(f"# {line}\n" for line in lines)


def differences(before: Json, now: Json, expected: Sequence[str]) -> list[str]:
    """How two runs' options differ, but for the `expected` ones, in the words of their flags."""
    told = []
    for name in before | now:
        if name in expected:
            continue
        flag = "--" + name.replace("_", "-")
        if name not in now:
            told.append(f"{flag} {_shown(before[name])} is no longer given")
        elif name not in before:
            told.append(f"{flag} {_shown(now[name])} is new")
        elif before[name] != now[name]:
            told.append(f"{flag} was {_shown(before[name])}, and is {_shown(now[name])}")
    return told


def _shown(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def options_in_signature(signature: str) -> dict[str, str]:
    """The settings that version 0.3.0 recorded, as text. It recorded no file."""
    return dict(word.split("=", 1) for word in signature.split() if "=" in word)


def require_default_translator(manifest: Manifest, command: str, languages: Sequence[str]) -> None:
    """For a run that names no translator: refuse if earlier runs did not use the default."""
    entries = [
        entry
        for entry in manifest.files.values()
        if entry["command"] == command and entry["translator"] != NO_TRANSLATOR
    ]
    for entry in [entry for entry in entries if entry["language"] in languages] or entries:
        if entry["translator"] != f"the model {DEFAULT_TRANSLATOR}":
            raise unnamed_translator(entry["translator"])


def unnamed_translator(earlier: str) -> InputError:
    return InputError(
        f"the earlier run used {earlier}, and this one names no translator. Give it again, by "
        "--translator, --translator-command or --translations. For the default one, pass "
        f"--translator {DEFAULT_TRANSLATOR}"
    )
