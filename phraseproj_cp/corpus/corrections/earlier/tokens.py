"""The annotated tokens that a download of format 1 counts, and does not list."""

from collections.abc import Sequence

from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.formats.characters import plain_words
from phraseproj_cp.formats.tokenizers import offsets, on_spaces


def tokens_of_format_1(sentence: Sentence) -> Sequence[str]:
    """The tokens of version 0.2.0, which knew no language, and cut no word that links count."""
    text = sentence.context.text
    if text is None:
        return sentence.tokens
    if sentence.link_sets:
        return on_spaces(text.replace("\n", " ").replace("\r", " "))
    places = offsets(sentence.tokens, text)
    edges = {places[phrase.start][0] for phrase in sentence.phrases}
    edges |= {places[phrase.end - 1][1] for phrase in sentence.phrases}
    return [text[start:end] for start, end in plain_words(text, edges)]
