"""Filling the store, and making rows of records and their translations."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phraseproj_cp.data.errors import log
from phraseproj_cp.dataset.prose import Prose
from phraseproj_cp.dataset.store import Store
from phraseproj_cp.formats.base import Format
from phraseproj_cp.formats.files.source import Raw
from phraseproj_cp.output.progress import Progress
from phraseproj_cp.pairing.rows import Row
from phraseproj_cp.translators.base import Direction, Fault, Translator, checked

_TRIES = 3
_HOPELESS = 20  # texts that all fail, after which it is the translator that is at fault


class Original(NamedTuple):
    raw: Raw
    texts: list[Prose]
    """Its own, and then its questions. A bad record has none."""


def fill(
    store: Store, translator: Translator, texts: Sequence[str], direction: Direction, count: int
) -> None:
    """Translate what it lacks, in batches of like length. A warning counts the failures."""
    wanted = (text for text in dict.fromkeys(texts) if _has_words(text))
    missing = sorted((text for text in wanted if not store.has(text, count)), key=len)
    failures: Counter[str] = Counter()
    with Progress(f"sentences into {direction.to}", 0, len(missing)) as progress:
        for start in range(0, len(missing), translator.batch_size):
            batch = missing[start : start + translator.batch_size]
            replies = dict(
                zip(batch, map(checked, batch, translator.translate(batch, direction, count, 0)))
            )
            store.add([(t, own) for t, own in replies.items() if not isinstance(own, Fault)], count)
            for text, reply in replies.items():
                for again in range(1, _TRIES):
                    if isinstance(reply, Fault):
                        reply = checked(
                            text, translator.translate([text], direction, count, again)[0]
                        )
                        store.add([] if isinstance(reply, Fault) else [(text, reply)], count)
                failures.update([reply.reason] if isinstance(reply, Fault) else ())
                if failures.total() >= _HOPELESS and not any(map(store.get, texts)):
                    raise _hopeless(translator, failures)
            progress.add(len(batch))
    if failures and not any(map(store.get, texts)):
        raise _hopeless(translator, failures)
    if failures:
        log.warning(
            f"{failures.total():,} sentences have no translation into {direction.to}: "
            + _told(failures)
        )


def _has_words(text: str) -> bool:
    """Signs and numbers alone stay as they are, as a model would make something up for them."""
    return any(map(str.isalpha, text))


def _told(failures: Counter[str]) -> str:
    return "the reply was " + ", ".join(
        f"{reason} for {n:,}" for reason, n in failures.most_common(6)
    )


def _hopeless(translator: Translator, failures: Counter[str]) -> OSError:
    return ChildProcessError(f"{translator.name} translates nothing: {_told(failures)}. Check it")


def rows(
    form: Format, originals: Sequence[Original], store: Store, to: str, count: int
) -> Iterator[Row]:
    """Every record's first translation, then the second of those that have one, and so on.

    A record with a sentence that failed has an empty translation, so that it is reported.
    """
    earlier: list[set[str]] = [set() for _ in originals]
    for number in range(count):
        for ((line, raw), texts), said in zip(originals, earlier):
            own = [
                [store.get(s) if _has_words(s) else [s] for s in text.sentences] for text in texts
            ]
            made = [""] * max(len(texts), 1)
            if texts and all(map(all, own)):
                picks = (
                    [choices[min(number, len(choices) - 1)] for choices in lists] for lists in own
                )
                made = [text.joined(chosen, to) for text, chosen in zip(texts, picks)]
            if (written := json.dumps(made, ensure_ascii=False)) not in said:
                said.add(written)
                yield (line, form.variant(raw, number + 1) if number else raw), (line, written)
