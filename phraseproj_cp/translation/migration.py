"""The sentences that version 0.3.0 made of a record. A store of format 1 is keyed by them."""

import re

from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import unspaced_script
from phraseproj_cp.translation.prose import TREEBANK, Prose, detokenizer, own_text, sentence_ends

_CLINGING = re.compile(r"(?i)(?<=\w) (n['’]t|’(?:s|m|d|re|ve|ll))\b")
_ABBREVIATION = re.compile(r"\b(?:[A-Z][a-z]{0,2}|v|vs|al|e\.g|i\.e|ca?|etc)\.\s*$")


def texts_of_format_1(record: Record, language: str) -> list[Prose]:
    """The record's own text, and then its questions."""
    text = _prose(_natural(record, language), language, record)
    return [text, *(_prose(question, language, None) for question in record.questions)]


def _natural(record: Record, language: str) -> str:
    if (text := own_text(record)) is not None:
        return text
    spaced = " ".join(record.tokens)
    if unspaced_script(spaced):
        spaced = re.sub(r"(?<=[^\0-\u0dff]) | (?=[^\0-\u0dff])", "", spaced)
    words = [TREEBANK.get(word, word) for word in spaced.split()]
    return _CLINGING.sub(r"\1", detokenizer(language[:2].lower()).detokenize(words, unescape=False))


def _prose(text: str, language: str, record: Record | None) -> Prose:
    spans = (record.annotation.characters if record else None) or ()
    ends = [
        end
        for end in sentence_ends(text, language)
        if not _ABBREVIATION.search(text, max(end - 8, 0), end)
        and not any(first < end < past for first, past in spans)
    ]
    return Prose.cut_at(text, ends)
