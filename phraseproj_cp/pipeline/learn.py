"""The third stage: gather the corrections and the first block, and learn the base model."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any

from phraseproj_cp.core.chunks import Chunk
from phraseproj_cp.core.files.source import Source
from phraseproj_cp.core.sentence import Sentence
from phraseproj_cp.corpus.corrections.matching import Corrections
from phraseproj_cp.corpus.files import corrections_in
from phraseproj_cp.formats.tokenizers import Tokenizing
from phraseproj_cp.model.align.counts import Counts
from phraseproj_cp.model.learning import storage
from phraseproj_cp.model.learning.block import Block, CosinesByPair, TokenPair, pair_of
from phraseproj_cp.model.learning.corpus import FirstBlock, Fitted, Learner
from phraseproj_cp.pipeline import plan
from phraseproj_cp.pipeline.prepare import Prepared
from phraseproj_cp.pipeline.projection.batches import BatchProjector
from phraseproj_cp.settings import Settings

# Runs the stage before this one on some chunks, and gives its results in order.
PrepareAll = Callable[[Iterable[Chunk]], Generator[Prepared, None, None]]


@dataclass(frozen=True)
class CorpusModel:
    """All that a chunk is projected with. Links under the objective `links` need no `fitted`."""

    settings: Settings
    fitted: Fitted | None = None
    corrections: Corrections | None = None
    first_block: FirstBlock | None = None
    """What an earlier projection of the same texts has learned. Workers do not get it."""

    @property
    def tokenizing(self) -> Tokenizing:
        """The cuts that text needs for this model."""
        if self.fitted:
            return self.fitted.model.tokenizing
        return storage.tokenizing_of(self.settings.lexicon)

    @cached_property
    def base_projector(self) -> BatchProjector:
        return BatchProjector(self.settings, self.fitted and self.fitted.model)

    def with_counts(self, later: Counts | None) -> "CorpusModel":
        """One model of the whole corpus, given the sum of the later blocks' counts."""
        return replace(self, fitted=self.fitted and self.fitted.with_counts(later))

    def save(self, path: str) -> None:
        assert self.fitted
        storage.save(self.fitted.model, self.settings.portable(), path)

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker builds its own hash tables, which are several times the model's size."""
        return CorpusModel, (self.settings, self.fitted, self.corrections)


@dataclass
class Material:
    """What `gather` has read ahead. With no saved lexicon and no block, nothing is learned."""

    model: CorpusModel
    """As it was given, and with the corrections."""
    chunks: Iterator[Chunk]
    """The whole corpus, from its start."""
    corrected: Sequence[Sentence] = ()
    saved_lexicon: Source | None = None
    word_tables: Sequence[Source] = ()
    block: Block | None = None
    pairs_by_chunk: list[list[TokenPair]] = field(default_factory=list)
    """A list for each chunk of the block. It is filled only if there is an encoder."""


def gather(
    model: CorpusModel,
    chunks: Iterator[Chunk],
    prepare: PrepareAll,
    stack: ExitStack,
    must_learn: bool = False,
) -> Material:
    """Read as much of the corpus as learning needs. `must_learn` asks for a model in any case."""
    settings = model.settings
    material = Material(model, chunks)
    corrections = model.corrections or corrections_in(settings)
    if corrections and not corrections.are_matched:
        _find_corrected(material, corrections, prepare, stack, to_the_end=must_learn)
    if model.fitted or not (
        must_learn or settings.save_lexicon or _needs_model(material, prepare, stack)
    ):
        return material
    paths = [path for path in (settings.lexicon, settings.dictionary) if path]
    tables = [stack.enter_context(Source(path)) for path in paths]
    if settings.lexicon and storage.is_saved_lexicon(tables[0]):
        material.saved_lexicon = tables[0]
    else:
        material.word_tables = tables
        _fill_first_block(material, prepare, stack)
    return material


def _find_corrected(
    material: Material,
    corrections: Corrections,
    prepare: PrepareAll,
    stack: ExitStack,
    to_the_end: bool,
) -> None:
    settings = material.model.settings
    chunks = plan.Rewindable(material.chunks, stack)
    with closing(prepare(chunks)) as prepared:
        corrected = corrections.find(prepared, to_the_end)
    material.corrected = Learner(settings).with_unaligned_nodes(corrected)
    material.model = replace(material.model, corrections=corrections)
    material.chunks = chunks.rewound()


def _needs_model(material: Material, prepare: PrepareAll, stack: ExitStack) -> bool:
    """Whether the settings need a model for sentences like those of the first chunk."""
    chunks = plan.Rewindable(material.chunks, stack)
    first_chunk = list(prepare(islice(chunks, 1)))
    material.chunks = chunks.rewound()
    if not first_chunk:
        return False
    has_links = all(sentence.link_sets for sentence in first_chunk[0].sentences)
    return material.model.settings.needs_model(has_links)


def _fill_first_block(material: Material, prepare: PrepareAll, stack: ExitStack) -> None:
    settings, corrections = material.model.settings, material.model.corrections
    block = material.block = Block()
    chunks = plan.Rewindable(material.chunks, stack)
    with closing(prepare(plan.first_block(chunks, settings))) as all_prepared:
        for prepared in all_prepared:
            sentences = Learner(settings).with_unaligned_nodes(prepared.corrected(corrections))
            block.offer(sentences)
            pairs = [pair_of(s) for s in sentences] if settings.aligner == "neural" else []
            material.pairs_by_chunk.append(pairs)
            if block.is_full:
                break
    material.chunks = chunks.rewound()


def learn(material: Material, learner: Learner) -> tuple[CorpusModel, Iterator[Chunk]]:
    """The model, and what is to be projected with it: the first block's chunks, then blocks."""
    fitted, chunks, taught = material.model.fitted, material.chunks, None
    first_block: Iterator[Chunk] = iter(())
    if material.saved_lexicon:
        fitted = learner.from_saved(material.saved_lexicon, material.corrected)
    elif material.block:
        fitted, taught = learner.from_first_block(
            material.block, material.corrected, material.word_tables, material.model.first_block
        )
        first_block = _with_cosines(chunks, material.pairs_by_chunk, taught.cosines)
    rest = plan.later_blocks(chunks) if fitted and fitted.counts else chunks
    return replace(material.model, fitted=fitted, first_block=taught), chain(first_block, rest)


def _with_cosines(
    chunks: Iterator[Chunk], pairs_by_chunk: list[list[TokenPair]], cosines: CosinesByPair
) -> Iterator[Chunk]:
    """Take the first block's chunks, and give each the cosines that learning has worked out."""
    for pairs, chunk in zip(pairs_by_chunk, chunks):
        chunk.cosines = {pair: cosines[pair] for pair in pairs if pair in cosines}
        yield chunk
