"""Running a token classifier on texts of any length."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import regex

from phraseproj_cp.core.loader import Loader
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.characters import words_and_marks
from phraseproj_cp.formats.tokenizers import offsets
from phraseproj_cp.tagging.base import Tagging, span

_LONGEST_WINDOW = 510  # subwords; some models' positions start at 2
_MOST_WINDOWS, _MOST_SUBWORDS = 16, 2048  # in a batch
_INITIALS = regex.compile(r"\p{Lu}\.|(?:\p{L}\.){2,}")
_OTHER_TAG = regex.compile(
    r"(?<prefix>[BIESLU])[_.:](?<label>.+)|(?<label>.+)[-_](?<prefix>[BIESLU])"
)


class Window(NamedTuple):
    """As much of a text as the model reads at once."""

    text: int
    subwords: list[int]
    words: list[int | None]
    """The word of each subword; None for the model's own marks."""

    def starts_word(self, place: int) -> bool:
        word = self.words[place]
        return word is not None and (place == 0 or self.words[place - 1] != word)


class _Guess(NamedTuple):
    """What one window says of a word."""

    margin: int
    """The subwords between the word and the window's nearer end. A wider margin is trusted."""
    tag: str
    probability: float


def is_classifier(config: Any) -> bool:
    return any("TokenClassification" in name for name in config.architectures or ())


def require_word_numbers(tokenizer: Any) -> None:
    if not tokenizer.is_fast:
        raise ValueError("its tokenizer cannot say which word a subword is of, as a fast one can")


def words_of(text: str) -> Sequence[str]:
    """A span starts and ends at these, in training and in tagging. An initial keeps its stop."""
    words = words_and_marks(text, by_script=True)
    if "." not in words[:-1]:
        return words
    places = offsets(words, text)
    joined = [places[0]]
    for start, end in places[1:-1]:
        last_start, last_end = joined[-1]
        if start == last_end and _INITIALS.fullmatch(text, last_start, end):
            joined[-1] = last_start, end
        else:
            joined.append((start, end))
    return [text[start:end] for start, end in [*joined, places[-1]]]


def usual_tag(tag: str) -> str:
    """`B-PER` for `B_PER` or `PER-B`. A tag with no prefix is a bare label."""
    if tags.TAG.fullmatch(tag):
        return tag
    found = _OTHER_TAG.fullmatch(tag)
    return f"{found['prefix']}-{found['label']}" if found else f"I-{tag}"


def phrases_of(word_tags: Sequence[str]) -> Sequence[Phrase]:
    return tags.decode([*map(usual_tag, word_tags)])


def in_batches(windows: Sequence[Window]) -> Iterator[list[Window]]:
    """Windows of like length together, so that little is padded. Equal ones keep their order."""
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: len(window.subwords)):
        size = (len(batch) + 1) * len(window.subwords)
        if len(batch) == _MOST_WINDOWS or size > _MOST_SUBWORDS:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


class Classifier(NamedTuple):
    loader: Loader
    model: Any
    tokenizer: Any

    def windows(self, word_lists: Sequence[Sequence[str]]) -> list[Window]:
        """A long text has several, which overlap."""
        positions = getattr(self.model.config, "max_position_embeddings", -1)  # -1 is no limit
        size = min(positions - 2, _LONGEST_WINDOW) if positions > 0 else _LONGEST_WINDOW
        encoded = self.tokenizer(
            [list(words) for words in word_lists],
            is_split_into_words=True,
            truncation=True,
            max_length=size,
            stride=size // 4,
            return_overflowing_tokens=True,
        )
        return [
            Window(text, encoded["input_ids"][row], encoded.word_ids(row))
            for row, text in enumerate(encoded["overflow_to_sample_mapping"])
        ]

    def tag(self, texts: Sequence[str]) -> list[Tagging]:
        word_lists = [words_of(text) for text in texts]
        guesses = [[_Guess(-1, "O", 1.0)] * len(words) for words in word_lists]
        for batch in in_batches(self.windows(word_lists)):
            for window, best in zip(batch, self._best_tags(batch)):
                _keep_surer(guesses[window.text], window, best)
        return [_tagging(*parts) for parts in zip(texts, word_lists, guesses)]

    def _best_tags(self, batch: Sequence[Window]) -> list[list[tuple[str, float]]]:
        """The likeliest tag of each subword, and its probability."""
        rows = {"input_ids": [window.subwords for window in batch]}
        padded = self.tokenizer.pad(rows, return_tensors="pt", padding_side="right")
        with self.loader.torch.inference_mode():
            best = self.model(**padded.to(self.model.device)).logits.float().softmax(-1).max(-1)
        names = self.model.config.id2label
        return [
            [(names[number], probability) for number, probability in zip(*row)]
            for row in zip(best.indices.tolist(), best.values.tolist())
        ]


def _keep_surer(guesses: list[_Guess], window: Window, best: Sequence[tuple[str, float]]) -> None:
    """A word is guessed by its first subword."""
    for place, word in enumerate(window.words):
        if word is not None and window.starts_word(place):
            margin = min(place, len(window.words) - place)
            guesses[word] = max(_Guess(margin, *best[place]), guesses[word])


def _tagging(text: str, words: Sequence[str], guesses: Sequence[_Guess]) -> Tagging:
    """A span is as probable as its least probable word."""
    places = offsets(words, text)
    spans = []
    for phrase in phrases_of([guess.tag for guess in guesses]):
        probability = min(guess.probability for guess in guesses[phrase.start : phrase.end])
        start, end = places[phrase.start][0], places[phrase.end - 1][1]
        spans.append(span(start, end, phrase.label, probability))
    return {"text": text, "spans": spans}
