"""A text and its tokens, on either side."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, Self

from phraseproj_cp.core.sentence import Span
from phraseproj_cp.formats.tokenizers import offsets

# A list with a value for each token, by its name. Those of a parse are named as in `PARSE`.
TokenColumns = Mapping[str, Sequence[Any]]
PARSE = ("lemmas", "upos", "xpos", "feats", "head", "deprel", "deps")  # in CoNLL-U's order


class Words(NamedTuple):
    tokens: Sequence[str]
    text: str | None = None
    """The untouched text, if the record has that."""
    is_raw: bool = False
    """The record gives no tokens, so they are made here."""
    places: Sequence[Span] | None = None
    """The characters of each token, if they are known. The words of a contraction share its."""
    word_of_token: Sequence[int] | None = None
    """If words were cut at spans: for each token, the word of it that given links count."""
    natural_text: str | None = None
    """The sentence as it was written, if the record has that apart from its tokens."""
    is_parsed: bool = False
    """The words have a parse, which cutting one would break."""

    @classmethod
    def raw(cls, text: str) -> Self:
        """A text that is yet to be tokenised."""
        return cls((), text, is_raw=True)

    @property
    def written(self) -> str:
        """The text, or else the tokens with spaces between them."""
        return " ".join(self.tokens) if self.text is None else self.text

    @property
    def uncut_count(self) -> int:
        return self.word_of_token[-1] + 1 if self.word_of_token else len(self.tokens)

    @property
    def uncut_tokens(self) -> Sequence[str]:
        """The words as they were before any was cut at a span. Given links count these."""
        if not self.word_of_token:
            return self.tokens
        parts = groupby(zip(self.word_of_token, self.tokens), key=itemgetter(0))
        return ["".join(token for _, token in of_word) for _, of_word in parts]

    def token_places(self) -> Sequence[Span]:
        return offsets(self.tokens, self.written) if self.places is None else self.places
