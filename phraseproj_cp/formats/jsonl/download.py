"""The page's download, read as a data set: the sentences that a person has checked whole."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import COREFERENCE
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.jsonl.lines import JsonLinesReader, first_objects
from phraseproj_cp.formats.reader import ReadOptions
from phraseproj_cp.formats.record import Record

KIND, FORMAT = "phraseproj-corrections", 4


def require_known_format(line: Json) -> None:
    if line.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f"these corrections have format {line.get('format')!r}, and this version reads up to "
            f"{FORMAT}. Upgrade phraseproj-cp"
        )


@dataclass(frozen=True)
class DownloadReader(JsonLinesReader):
    name = "download"

    of_graphs: bool = False

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return f'"{KIND}"' in source.head[:1000]

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        usual = []
        for line in first_objects(source):
            with suppress(InputError):  # reported when the record is parsed
                usual.append(_usual(line))
        reader = cls.for_records(usual, options._replace(fields=None))
        of_graphs = any(span.get("nodes") for record in usual for span in record["spans"])
        return replace(reader, shape="", of_graphs=of_graphs)

    @property
    def unit(self) -> str:
        return "node" if self.of_graphs else "span"

    def records(self, source: Source) -> Iterator[Raw]:
        """Of the lines on one sentence, as in files that were joined, the last counts."""
        latest: dict[object, tuple[Raw, Json]] = {}
        for number, text in super().records(source):
            try:
                line = values.load_object(text)
            except InputError as error:
                raise error.at(source.path, number) from None
            latest[str(line.get("id")), str(line.get("number"))] = (number, text), line
        whole = [raw for raw, line in latest.values() if _is_whole(line)]
        if not whole:
            raise InputError(
                "no sentence of this download is checked whole. Accept some", source.path, 1
            )
        if len(whole) < len(latest):
            log.info(
                f"{source.path}: {len(latest) - len(whole):,} sentences are passed over, as they "
                "are rejected, rewritten, disputed or not checked whole"
            )
        if any("checked" not in line for _, line in latest.values()):
            log.info(
                f"{source.path} is of an earlier release, and does not say which sentences are "
                "checked whole. All are taken to be"
            )
        return iter(whole)

    def parse(self, text: str) -> Record:
        line = values.load_object(text)
        usual = _usual(line)
        record = self.from_object(usual)
        if self.of_graphs and not self.options.tokens_only:
            phrases = [
                replace(
                    phrase,
                    label=COREFERENCE if phrase.label[:1] == COREFERENCE else "",
                    nodes=tuple(span.get("nodes", ())),
                )
                for phrase, span in zip(record.phrases, usual["spans"])
            ]
            record = record.with_annotation(phrases=phrases)
        return record._replace(chosen_by=str(line.get("how", "")))


def _is_whole(line: Json) -> bool:
    if "checked" in line:
        return line["checked"] is True
    rewritten = line.get("rewritten")
    is_outdated = isinstance(rewritten, dict) and not rewritten.get("inherited")
    return not (line.get("rejected") or is_outdated)


def _usual(line: Json) -> Json:
    """A line's translation and its spans, in the usual layout."""
    require_known_format(line)
    try:
        if line["format"] < 4:
            checked = [item for item in [*line["phrases"], *line.get("added", ())] if item["span"]]
            line = line | {
                "spans": [
                    item | {"label": item.get("new_label", item["label"])} for item in checked
                ]
            }
        spans = [
            {"start": item["span"][0], "end": item["span"][1]}
            | {key: item[key] for key in ("label", "layer", "nodes") if item.get(key)}
            for item in line["spans"]
        ]
        record = {"id": line.get("id"), "tokens": line["translation"], "spans": spans}
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError(f"this correction is damaged ({error!r}). Download it again") from None
    return record | (
        {"relations": line["relations"]} if line["format"] > 3 and line.get("relations") else {}
    )
