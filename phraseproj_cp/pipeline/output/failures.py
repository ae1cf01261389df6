"""Stopping a run in which too many records have no sound translation."""

from collections import Counter
from collections.abc import Sequence

from phraseproj_cp.core.errors import InputError

_OF_TRANSLATOR = {
    "untranslatable": "records with a text or a question that has no sound translation",
    "lacks_term": "records whose translation lacks a term that it must have",
}


def too_many_failures(
    tally: Counter[str], doubts: Sequence[str], max_left_out: float, path: str
) -> InputError | None:
    """The error, if too many have failed. `doubts` say which pairs are not translations."""
    failed, total = tally["failed"], tally["sentences"]
    if not failed or failed / total <= max_left_out:
        return None
    causes = [f"{words}: {tally[kind]:,}" for kind, words in _OF_TRANSLATOR.items() if tally[kind]]
    advice = "Mend that, or pass --max-left-out 1 to write the other records"
    if doubts:
        advice += ". If the pairs are right as they are, pass --min-parallel 0"
    return InputError(
        f"{failed:,} of {total:,} records would be left out, which is over {max_left_out:.0%}: "
        f"{'; '.join([*causes, *doubts])}. {advice}",
        path,
    )
