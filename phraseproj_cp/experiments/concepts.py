"""Concept F1: what aligned graphs teach a stand-in for JAMR's first stage.

The stand-in gives a run of tokens the concepts that it most often had in training.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import COREFERENCE, Phrase, Span
from phraseproj_cp.formats import records_of
from phraseproj_cp.formats.amr.block import AmrBlock
from phraseproj_cp.formats.amr.jamr import AmrReader, concepts_of
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.tokenizers import tokenized
from phraseproj_cp.settings.groups import ReadingSettings

Tokens = tuple[str, ...]

_LONGEST_RUN = 4  # tokens
_LEAST_RATE = 0.2  # of a run's occurrences that have its concepts, for it to be tagged


class HeldOut(NamedTuple):
    annotated: str
    """AMR, which needs no alignments."""
    translation: str | None = None
    """Without it, each graph holds the translation under its key, or as its own sentence."""
    skip: int = 0
    """So many sentences at the files' start are not of the test."""


class Example(NamedTuple):
    tokens: Tokens
    """In lower case."""
    concepts: Counter[str]
    spans: dict[Span, list[str]]
    """The concepts of each span. A test sentence has none."""

    @classmethod
    def of(
        cls,
        tokens: Iterable[str],
        concepts: dict[str, str],
        aligned: Iterable[tuple[Span, Sequence[str]]] = (),
    ) -> "Example":
        """`concepts` are by address, and `aligned` has each span with its nodes' addresses."""
        spans: dict[Span, list[str]] = defaultdict(list)
        for span, nodes in aligned:
            spans[span] += [concepts[node] for node in nodes]
        return cls(tuple(token.lower() for token in tokens), Counter(concepts.values()), spans)


def counts(training: Iterable[Example], test: Sequence[Example]) -> list[tuple[int, int, int]]:
    """The correct, predicted and gold concepts of each test sentence."""
    seen: Counter[Tokens] = Counter()
    meanings: dict[Tokens, Counter[Tokens]] = defaultdict(Counter)
    for tokens, _, spans in training:
        seen.update(run for start in range(len(tokens)) for run in _runs_at(tokens, start))
        for (start, end), concepts in spans.items():
            meanings[tokens[start:end]][tuple(sorted(concepts))] += 1
    best = {run: of_run.most_common(1)[0] for run, of_run in meanings.items()}

    def predicted(tokens: Tokens) -> Counter[str]:
        found, start = Counter[str](), 0
        while start < len(tokens):
            known = [run for run in _runs_at(tokens, start) if run in best]
            rate, run = max(((best[r][1] / (seen[r] + 0.5), r) for r in known), default=(0, ()))
            found.update(best[run][0] if rate >= _LEAST_RATE else ())
            start += len(run) if rate >= _LEAST_RATE else 1
        return found

    pairs = ((predicted(example.tokens), example.concepts) for example in test)
    return [((found & gold).total(), found.total(), gold.total()) for found, gold in pairs]


def _runs_at(tokens: Tokens, start: int) -> list[Tokens]:
    return [tokens[start : end + 1] for end in range(start, min(start + _LONGEST_RUN, len(tokens)))]


def evaluate(output: str, test: Sequence[Example]) -> list[tuple[int, int, int]]:
    """Train on a projected file, less any test sentence that it has."""
    tested = {example.tokens for example in test}
    training = (
        Example.of(
            record.tokens,
            concepts_of(record.original),
            [(p.place, p.nodes) for p in record.phrases if p.label != COREFERENCE],
        )
        for record in _graphs(output, AmrReader(ReadOptions(), marked=True))
    )
    return counts((example for example in training if example.tokens not in tested), test)


class _SentenceReader(AmrReader):
    """A graph's sentence may be raw, and its alignments do not count."""

    def _tokens(self, block: AmrBlock) -> list[str]:
        has_tokens = block.of_sentence.keys() & {"tok", "tokens"}
        return super()._tokens(block) if has_tokens else []

    def _phrases(self, block: AmrBlock, tokens: Sequence[str]) -> list[Phrase]:
        return []


def read_test(files: HeldOut, settings: ReadingSettings) -> list[Example]:
    key = settings.translation_key or (settings.language if settings.language != "id" else None)
    records = list(_graphs(files.annotated, _SentenceReader(ReadOptions(translation_key=key))))
    texts = [str(record.translation or "") for record in records]
    if files.translation:
        with Source(files.translation) as source:
            texts = [text for _, text in source.lines()]
        if len(texts) < len(records) or any(map(str.strip, texts[len(records) :])):
            message = f"this has {len(texts):,} lines for {len(records):,} graphs. Give each a line"
            raise InputError(message, files.translation)

    def tokens_of(record: Record, text: str) -> Sequence[str]:
        if record.tokens and not (text or files.translation):
            return record.tokens
        return tokenized(text or record.words.natural_text or "", settings.tokenize)

    pairs = islice(zip(records, texts), files.skip, None)
    test = [Example.of(tokens_of(*pair), concepts_of(pair[0].original)) for pair in pairs]
    if not test:
        raise InputError("this has no graph to test on. Check it, and 'skip'", files.annotated, 1)
    return test


def _graphs(path: str, reader: AmrReader) -> Iterator[Record]:
    with Source(path) as source:
        yield from (record for _, record in records_of(reader, source))
