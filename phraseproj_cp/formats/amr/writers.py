"""Writing AMR: with JAMR's lines of alignments, with ISI's markers, or for IBM's parser."""

from collections.abc import Sequence

from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.formats.amr import names
from phraseproj_cp.formats.amr.block import AmrBlock
from phraseproj_cp.formats.amr.writing import (
    for_jamr,
    write_block,
    write_ibm_block,
    write_marked_block,
)
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.record import Record
from phraseproj_cp.formats.writer import Writer


class JamrWriter(Writer):
    name = "jamr"
    family = "amr"
    extension = ".amr"
    holds = ("graphs",)

    def render(self, record: Record, placement: Placement) -> str:
        placement = for_jamr(placement)
        return write_block(*self._graph_and_phrases(record, placement), placement)

    def _graph_and_phrases(
        self, record: Record, placement: Placement
    ) -> tuple[AmrBlock, Sequence[Phrase]]:
        """Both have the names rewritten, if that is asked for."""
        if self.options.translates_names:
            return names.translated(record.original, record.phrases, placement, record.tokens)
        return record.original, record.phrases


class IsiWriter(JamrWriter):
    name = "isi"

    def render(self, record: Record, placement: Placement) -> str:
        return write_marked_block(*self._graph_and_phrases(record, placement), placement)


class IbmWriter(JamrWriter):
    name = "ibm"

    def render(self, record: Record, placement: Placement) -> str:
        return write_ibm_block(*self._graph_and_phrases(record, placement), placement)
