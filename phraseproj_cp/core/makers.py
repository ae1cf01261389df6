"""Telling whether stored results are those of today's *maker*: a translator or a tagger.

A store records its maker's name and *facts*, which are hashes of all that can be known of it. Where
those cannot settle it, a few stored texts are asked again.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from phraseproj_cp.core.errors import log
from phraseproj_cp.core.programs import plain_folder_name

Facts = dict[str, str]
HINT = "hint"  # a fact that may change by itself, so counts only where asking again cannot tell
PROBES = 8  # texts that are asked again

T = TypeVar("T")


class Maker(ABC):
    facts_suffice = True
    """Whether the same facts mean the same results."""
    rounds_unevenly = False
    """Whether a result may depend on its batch, so that a few differences prove nothing."""

    @property
    @abstractmethod
    def name(self) -> str:
        """For the store and the card, so it holds no secret and no path."""

    def is_unchanged_since(self, time: float) -> bool:
        """Whether it is known to be what had its name then. This is for stores with no facts."""
        return False


class Stored(NamedTuple):
    """A store of a maker that has the same name."""

    path: Path
    facts: Facts | None
    """None if it was written before facts were recorded."""


# Asks some stored texts again. Gives whether the results are the same, or None if they vary.
Probe = Callable[[Path], bool | None]


def stores_of(maker: Maker, facts: Facts, stores: Sequence[Stored], probe: Probe) -> list[Path]:
    """The stores whose results are this maker's. If there are only others, the user is told."""
    paths = [store.path for store in stores if _is_of(maker, facts, store, probe)]
    if stores and not paths:
        log.info(
            f"{maker.name} is not known to be the one that made {stores[-1].path}, so it starts "
            "afresh. Hand edits still hold"
        )
    return paths


def _is_of(maker: Maker, facts: Facts, store: Stored, probe: Probe) -> bool:
    recorded = store.facts or {}
    differing = {key for key in facts.keys() & recorded.keys() if facts[key] != recorded[key]}
    if differing - {HINT}:
        return False
    if store.facts is None and maker.is_unchanged_since(store.path.stat().st_mtime):
        return True
    if store.facts is not None and maker.facts_suffice:
        return True
    is_same = probe(store.path)
    if is_same is None and not differing:
        log.info(
            f"{maker.name} varies from call to call, and looks unchanged, so {store.path} is used. "
            "To start afresh, give it another name"
        )
    return not differing if is_same is None else is_same


def gives_the_same(
    maker: Maker,
    stored: Mapping[T, Any],
    ask: Callable[[list[T]], Sequence[Any]],
    are_alike: Callable[[Any, Any], bool],
) -> bool | None:
    """Whether the maker gives the stored results again. None if it differs from itself."""
    if not stored:
        return False
    answers = dict(zip(stored, ask(list(stored))))
    differing = [text for text in stored if not are_alike(answers[text], stored[text])]
    if len(differing) <= (len(stored) // 4 if maker.rounds_unevenly else 0):
        return True
    differing.reverse()
    steady = sum(are_alike(answers[text], again) for text, again in zip(differing, ask(differing)))
    return False if 2 * steady > len(differing) else None


def spread(items: Sequence[T], size: int = PROBES) -> list[T]:
    """So many of the items, from the first to the last."""
    if len(items) <= size:
        return list(items)
    return [items[step * (len(items) - 1) // (size - 1)] for step in range(size)]


def new_place(root: Path, maker: Maker, file_name: str) -> Path:
    """A path for a new store: in the folder of the maker's name, or else in a numbered one."""
    name = plain_folder_name(maker.name)
    paths = (root / (name if n == 1 else f"{name}-{n}") / file_name for n in count(1))
    return next(path for path in paths if not path.exists())
