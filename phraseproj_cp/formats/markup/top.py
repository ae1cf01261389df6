"""The nested brackets of TOP and MTOP: `[IN:SET_ALARM wake me [SL:TIME at six ] ]`."""

import re
from dataclasses import replace

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.formats.annotation import Annotation
from phraseproj_cp.formats.markup import nesting
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import on_spaces
from phraseproj_cp.formats.words import Words

_OPENING = re.compile(r"\[((?:IN|SL):[^\s\]]+)", re.IGNORECASE)
_CLOSING = re.compile(r"(?<=[^\s\\])\]")  # as people type it, with no space before
_ESCAPED = re.compile(r"\\([\[\]\\])")


def starts(line: str) -> bool:
    return bool(_OPENING.match(line.lstrip()))


def read(line: str) -> Record:
    """The intent round the whole sentence is no phrase, as it is true of all the translation."""
    tokens, phrases, opened = list[str](), list[Phrase](), list[int]()
    for word in on_spaces(_CLOSING.sub(" ]", line)):
        if opening := _OPENING.fullmatch(word):
            opened.append(len(phrases))
            phrases.append(Phrase(len(tokens), len(tokens), opening[1]))
        elif word != "]":
            tokens.append(_ESCAPED.sub(r"\1", word))
        elif opened:
            phrases[opened[-1]] = replace(phrases[opened[-1]], end=len(tokens))
            opened.pop()
        else:
            raise InputError("a ']' closes nothing. Remove it, or write '\\]' for the sign itself")
    if opened:
        raise InputError(f"'{phrases[opened[0]].label}' is not closed. End it with ']'")
    is_root = phrases and phrases[0].place == (0, len(tokens)) and phrases[0].label[0] in "Ii"
    root = phrases.pop(0).label if is_root else None
    if empty := [phrase.label for phrase in phrases if phrase.start == phrase.end]:
        raise InputError(f"'{empty[0]}' has no words, so it has no place. Give it some")
    return Record(Words(tokens), Annotation(phrases), original=root)


def written(record: Record, placement: Placement) -> str:
    tokens = [re.sub(r"[\[\]\\]", r"\\\g<0>", token) for token in placement.tokens]
    intent = record.original
    words, reached = [f"[{intent}"] if intent else [], 0
    for at, k, opens in nesting.signs(placement.spans, "brackets"):
        label = "_".join(record.phrases[k].label.replace("]", "_").split())
        label = label if _OPENING.fullmatch(f"[{label}") else f"SL:{label or '_'}"
        words += [*tokens[reached:at], f"[{label}" if opens else "]"]
        reached = at
    words += tokens[reached:]
    return " ".join([*words, "]"] if intent else words)
