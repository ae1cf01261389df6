"""A YAML file whose every value knows its place, so that an error can name it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import yaml

from phraseproj_cp.core.errors import InputError, nearest
from phraseproj_cp.core.files.source import Source, require_utf8

_MAX_CHARS = 200_000
_MAX_MERGES = 20


@dataclass(frozen=True)
class YamlValue:
    node: yaml.Node
    path: str
    shared: frozenset[int]
    """The nodes of the file that an alias names."""
    _known: dict[Any, dict[str, "YamlValue"]]

    def _at(self, node: yaml.Node) -> "YamlValue":
        return replace(self, node=node)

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
        return cls(node, path, _shared(node), {})

    def error(self, message: str) -> InputError:
        return InputError(message, self.path, self.node.start_mark.line + 1)

    def fields(
        self, allowed: Collection[str], visited: frozenset[int] = frozenset()
    ) -> dict[str, "YamlValue"]:
        """A mapping's values by key. A key may be written as its flag is, and in any case."""
        if self.node.tag.endswith(":null"):
            return {}
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error(
                f"expected lines of 'key: value' here, such as '{next(iter(allowed))}:'"
            )
        entries: dict[str, YamlValue] = {}
        merged: dict[str, YamlValue] = {}
        for key_node, value in self.node.value:
            key = self._at(key_node)
            if key_node.tag.endswith(":merge"):
                for other in self._at(value).items():
                    merged = other._merged(allowed, visited | {id(self.node)}) | merged
                continue
            name = key.text().lower().lstrip("-").replace("-", "_")
            if name not in allowed and id(value) in self.shared and _defines(key_node, value):
                continue  # it only holds an anchor
            if name not in allowed:
                raise key.error(f"'{key.text()}' is not a key here. {nearest(name, allowed)}")
            if name in entries:
                raise key.error(f"'{key.text()}' is given twice. Remove one")
            entries[name] = self._at(value)
        self._known[id(self.node), tuple(allowed)] = merged | entries
        return merged | entries

    def _merged(self, allowed: Collection[str], visited: frozenset[int]) -> dict[str, "YamlValue"]:
        if id(self.node) in visited or len(visited) > _MAX_MERGES:
            raise self.error("these merges ('<<') go round, or too deep. Write the keys out")
        known = self._known.get((id(self.node), tuple(allowed)))
        return self.fields(allowed, visited) if known is None else known

    def pairs(self) -> dict[str, "YamlValue"]:
        """A mapping whose keys are the user's own."""
        if not isinstance(self.node, yaml.MappingNode):
            raise self.error("expected lines of 'name: value' here")
        try:
            yaml.SafeLoader("").flatten_mapping(self.node)
        except (yaml.YAMLError, RecursionError):
            raise self.error("only 'name: value' lines can be merged here") from None
        return {self._at(k).text(): self._at(v) for k, v in self.node.value}

    def items(self) -> list["YamlValue"]:
        """A list's entries. A single value is a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [self]
        if not self.node.value:
            raise self.error("this list is empty. Give at least one value")
        return [self._at(node) for node in self.node.value]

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

    def checked(self, check: Callable[[Any], Any], value: Any) -> Any:
        """What `check` makes of a value that was read here. Its error gets this place."""
        try:
            return check(value)
        except InputError as error:
            raise self.error(error.message) from None

    def number(self, kind: type, least: float, most: float) -> Any:
        value = self.value()
        if type(value) not in (int, kind) or not least <= value <= most:
            number = "a whole number" if kind is int else "a number"
            raise self.error(
                f"'{self.text()}' is wrong here. Give {number} from {least:,} to {most:,}"
            )
        return value

    def file(self, folder: str | None = None) -> str:
        """The value as a path, which is relative to the folder, or else to the config."""
        return str(Path(folder or Path(self.path).parent, Path(self.text()).expanduser()).resolve())


def _defines(key: yaml.Node, value: yaml.Node) -> bool:
    """Whether the value is written at this key. An alias's node stands earlier in the file."""
    return bool(value.start_mark.index > key.start_mark.index)


def _shared(root: yaml.Node) -> frozenset[int]:
    """The nodes that are reached twice, and the mappings that hold nothing else."""
    nodes, visited, twice = [root], {id(root)}, set()
    for node in nodes:
        pairs = isinstance(node, yaml.MappingNode)
        listed = node.value if isinstance(node, yaml.CollectionNode) else ()
        for child in [value for _, value in listed] if pairs else listed:
            if id(child) in visited:
                twice.add(id(child))
            else:
                visited.add(id(child))
                nodes.append(child)
    holders = (n for n in nodes if isinstance(n, yaml.MappingNode) and n.value)
    return frozenset(twice | {id(n) for n in holders if all(id(v) in twice for _, v in n.value)})
