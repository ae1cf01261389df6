"""A YAML file whose every value knows its place, so that an error can name it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import yaml

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats.source import Source, require_utf8
from phraseproj_cp.settings import nearest

_MAX_CHARS = 200_000


@dataclass(frozen=True)
class Entry:
    node: yaml.Node
    path: str

    @classmethod
    def load(cls, path: str) -> Self:
        with Source(path) as source:
            source.require_content()
            text = source.head
        try:
            if len(text) > _MAX_CHARS:
                raise InputError(f"a config is limited to {_MAX_CHARS:,} characters. Split it")
            require_utf8(text)
            node = yaml.compose(text, yaml.SafeLoader)
            if node is None:
                raise InputError("the file holds only comments. Add settings")
        except InputError as error:
            raise error.at(path, 1) from None
        except RecursionError:
            raise InputError(
                "this is nested too deeply to be a config. Flatten it", path, 1
            ) from None
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
            message = f"this is not YAML: {cause}. Check the brackets, and indent with spaces"
            raise InputError(message, path, mark.line + 1 if mark else 1) from None
        return cls(node, path)

    def error(self, message: str) -> InputError:
        return InputError(message, self.path, self.node.start_mark.line + 1)

    def fields(self, allowed: Collection[str]) -> dict[str, "Entry"]:
        """A key may be written as its flag is, with hyphens, and in any case."""
        if self.node.tag.endswith(":null"):
            return {}
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error(
                f"expected lines of 'key: value' here, such as '{next(iter(allowed))}:'"
            )
        found: dict[str, Entry] = {}
        for key_node, value in self.node.value:
            key = Entry(key_node, self.path)
            name = key.text().lower().lstrip("-").replace("-", "_")
            if name not in allowed:
                raise key.error(f"'{key.text()}' is not a key here. {nearest(name, allowed)}")
            if name in found:
                raise key.error(f"'{key.text()}' is given twice. Remove one")
            found[name] = Entry(value, self.path)
        return found

    def pairs(self) -> dict[str, "Entry"]:
        """A mapping whose keys are the user's own."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("expected lines of 'name: value' here")
        return {Entry(k, self.path).text(): Entry(v, self.path) for k, v in self.node.value}

    def items(self) -> list["Entry"]:
        """A single value is a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [self]
        if not self.node.value:
            raise self.error("this list is empty. Give at least one value")
        return [Entry(node, self.path) for node in self.node.value]

    def text(self) -> str:
        if not isinstance(self.node, yaml.ScalarNode) or "\0" in self.node.value:
            raise self.error("expected a single value here")
        return str(self.node.value)

    def value(self) -> Any:
        """A number, a truth value or None, if it reads as one, in quotes or not; else the text."""
        text = self.text().strip()
        truth = yaml.SafeLoader.bool_values.get(text.lower())
        if truth is not None or self.node.tag.endswith(":null"):
            return truth
        for kind in (int, float):
            try:
                return kind(text)
            except ValueError:
                continue
        return text

    def number(self, kind: type, least: float, most: float) -> Any:
        value = self.value()
        if type(value) not in (int, kind) or not least <= value <= most:
            number = "a whole number" if kind is int else "a number"
            raise self.error(
                f"'{self.text()}' is wrong here. Give {number} from {least:,} to {most:,}"
            )
        return value

    def file(self) -> str:
        """Paths are relative to the config."""
        return str((Path(self.path).parent / Path(self.text()).expanduser()).resolve())
