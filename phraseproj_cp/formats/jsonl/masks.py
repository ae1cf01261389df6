"""A field that is the text with a mask for each span, as in "[NAME] lives in Spain"."""

import re
from collections.abc import Sequence
from itertools import pairwise

from phraseproj_cp.core.sentence import Span

_MASK = re.compile(r"\[[^\[\]]{1,80}\]|\{\{?[^{}]{1,80}\}\}?|<[^<>]{1,80}>|\*{2,}")


def renewed(
    masked: str, text: str, places: Sequence[Span], new_text: str, new_places: Sequence[Span | None]
) -> str | None:
    """The new text with the same masks on the new places. None if `masked` is no such field."""
    masks, text_done, masked_done = {}, 0, 0
    for index in sorted(range(len(places)), key=places.__getitem__):
        between = text[text_done : places[index][0]]
        mask = masked.startswith(between, masked_done) and _MASK.match(
            masked, masked_done + len(between)
        )
        if not mask:
            return None
        masks[index], text_done, masked_done = mask[0], places[index][1], mask.end()
    if masked[masked_done:] != text[text_done:] or masked == text:
        return None
    placed = sorted(
        (place, masks[index]) for index, place in enumerate(new_places) if place and index in masks
    )
    if any(start < end for ((_, end), _), ((start, _), _) in pairwise(placed)):
        return None
    for (start, end), mask_text in reversed(placed):
        new_text = new_text[:start] + mask_text + new_text[end:]
    return new_text
