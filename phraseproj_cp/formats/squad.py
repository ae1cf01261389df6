"""SQuAD. A record is a paragraph, a phrase is an answer, and its label is its question's id."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, groupby
from typing import Any, NamedTuple, Self

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.files.source import Raw, Source
from phraseproj_cp.core.plain_data import Json
from phraseproj_cp.core.sentence import Phrase
from phraseproj_cp.formats import answering, characters, language
from phraseproj_cp.formats.annotation import PLAUSIBLE
from phraseproj_cp.formats.edges import character_spans
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.placement import Placement
from phraseproj_cp.formats.reader import Reader, ReadOptions, Rename
from phraseproj_cp.formats.record import Record, Translation
from phraseproj_cp.formats.writer import Writer

_SHAPE = re.compile(r'\s*\{.{0,2000}?"data"\s*:\s*\[\s*\{.{0,2000}?"paragraphs"\s*:', re.DOTALL)
_LISTS = ("answers", PLAUSIBLE)
_ADVICE = 'Give "data", with "paragraphs" that each have a "context" and "qas"'


class _Paragraph(NamedTuple):
    number: int
    """Of its article."""
    article: Json
    facts: Json
    questions: dict[str, Json]
    answers: list[Json]
    """Of each phrase."""


@dataclass(frozen=True)
class SquadReader(Reader):
    name = "squad"
    family = "squad"
    may_overlap = True
    counts = "paragraph"

    top: Json = field(default_factory=dict)
    """What stands beside the data, such as its version."""

    @classmethod
    def claims(cls, source: Source, options: ReadOptions) -> bool:
        return bool(_SHAPE.match(source.head))

    @classmethod
    def for_file(cls, source: Source, options: ReadOptions) -> Self:
        whole = values.load_whole(source)
        if not isinstance(whole, dict):
            raise InputError(f"this is not SQuAD. {_ADVICE}")
        return cls(options, _without(whole, "data"))

    @property
    def has_questions(self) -> bool:
        return True

    def records(self, source: Source) -> Iterator[Raw]:
        try:
            paragraphs = [
                [number, _without(article, "paragraphs"), paragraph]
                for number, article in enumerate(values.load_whole(source)["data"])
                for paragraph in article["paragraphs"]
            ]
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"this is not SQuAD. {_ADVICE}", source.path, 1) from None
        return enumerate((json.dumps(record, ensure_ascii=False) for record in paragraphs), 1)

    def parse(self, text: str) -> Record:
        return self._record(*json.loads(text))

    def _record(self, number: int, article: Json, paragraph: Json) -> Record:
        marked, answers, questions, notes = [], [], dict[str, Json](), set[str]()
        try:
            context = paragraph["context"] + ""
            for k, question in enumerate(paragraph.get("qas", ())):
                name = str(question.get("id", k))
                if questions.setdefault(name, question) is not question:
                    raise InputError(f"two questions have the id {name}. Give each its own")
                for key in () if self.options.tokens_only else _LISTS:
                    for answer in question.get(key) or ():
                        if place := answering.located(
                            answer, context, name, self.options.lenient, notes
                        ):
                            marked.append(Phrase(*place, name, layer=key * (key == PLAUSIBLE)))
                            answers.append(answer)
        except (KeyError, TypeError, AttributeError) as error:
            advice = 'It needs a "context", and "qas" that each have a list of "answers"'
            raise InputError(f"something is missing or misshapen ({error!r}). {advice}") from None
        details = [_without(answer, "text", "answer_start", "answer_end") for answer in answers]
        record = characters.from_text(context, marked, self.options)
        facts = _without(paragraph, "context", "qas")
        return record.with_annotation(details=details)._replace(
            original=_Paragraph(number, article, facts, questions, answers),
            questions=[str(question.get("question", "")) for question in questions.values()],
            notes=notes,
        )

    def renamed(self, record: Record, rename: Rename) -> Record:
        """A paragraph has no id, but its questions have."""
        read: _Paragraph = record.original
        questions = [
            question | {"id": rename(str(question["id"]))} if "id" in question else question
            for question in read.questions.values()
        ]
        paragraph = read.facts | {"context": record.words.text, "qas": questions}
        return self._record(read.number, read.article, paragraph)

    def paired(self, record: Record, translation: Translation) -> list[tuple[str, str]]:
        ours, theirs = record.original.questions, _questions(record, translation, set())
        texts = [(ours[name].get("question"), theirs[name].get("question")) for name in ours]
        return [
            (question, translated)
            for question, translated in texts
            if isinstance(question, str) and isinstance(translated, str) and question != translated
        ]

    def fields(self, record: Record, translation: Translation, notes: set[str]) -> Json:
        """A question with no answer says so, as it must not be taken for one that has lost its."""
        theirs = _questions(record, translation, notes)
        listed = [
            {"label": name}
            | _without(question, "id", *_LISTS)
            | {"question": theirs[name].get("question", "")}
            | ({} if question.get("answers") else {"is_impossible": True})
            for name, question in record.original.questions.items()
        ]
        facts = _article(record, translation) | record.original.facts | {"questions": listed}
        return language.translated(facts, translation, notes)


class SquadWriter(Writer):
    name = "squad"
    family = "squad"
    extension = ".json"
    holds = ("labels", "overlaps", "answers")
    packs = "file"

    def render(self, record: Record, placement: Placement) -> str:
        if isinstance(original := record.original, _Paragraph):
            article = _article(record, placement.translation)
            theirs = _questions(record, placement.translation, placement.notes)
            questions: dict[str, Json] = {
                name: question
                | {key: [] for key in _LISTS if key in question}
                | {key: theirs[name][key] for key in ("question",) if key in theirs[name]}
                for name, question in original.questions.items()
            }
            unanswerable = {
                name for name, entry in original.questions.items() if not entry.get("answers")
            }
        else:
            original = _foreign(record, placement)
            article, questions = original.article, original.questions
            unanswerable = {name for name, entry in questions.items() if entry.get("is_impossible")}
        for k, place in enumerate(character_spans(record, placement)):
            answer, phrase = (
                original.answers[k] if k < len(original.answers) else {},
                record.phrases[k],
            )
            if place:
                name = phrase.label
                question = questions.setdefault(name, {"id": name, "question": name})
                moved = {"answer_start": place[0], "text": placement.text[slice(*place)]}
                if "answer_end" in answer:
                    moved["answer_end"] = place[1] - answering.ends_inclusive(answer)
                key = PLAUSIBLE if phrase.layer == PLAUSIBLE else "answers"
                question.setdefault(key, []).append(answer | moved)
        kept = [
            entry
            for name, entry in questions.items()
            if entry.get("answers") or name in unanswerable
        ]
        if len(kept) < len(questions):
            placement.notes.add(
                "questions whose answers all have no span were removed; see the report"
            )
        facts = language.translated(original.facts, placement.translation, placement.notes)
        paragraph = facts | {"context": placement.text, "qas": kept}
        return values.dump({"number": original.number, "article": article, "paragraph": paragraph})

    def pack(self, lines: str, path: str) -> None:
        all_questions = (
            q for record in values.objects_in(lines) for q in record["paragraph"]["qas"]
        )
        version = "1.1" if all(question.get("answers") for question in all_questions) else "v2.0"
        top = self.schema.top if isinstance(self.schema, SquadReader) else {}
        new_ids = map(str, count(1))
        articles = groupby(
            values.objects_in(lines), lambda record: (record["number"], record["article"])
        )
        with open(path, "w", encoding="utf-8") as file:
            file.write(values.dump({"version": version} | top | {"data": []}).removesuffix("]}\n"))
            for number, ((_, article), records) in enumerate(articles):
                paragraphs = [record["paragraph"] for record in records]
                for paragraph in paragraphs:
                    for question in paragraph["qas"]:
                        if question.get("id", "") is None:
                            question["id"] = next(new_ids)
                if number:
                    file.write(",\n")
                file.write(values.dump(article | {"paragraphs": paragraphs}).removesuffix("\n"))
            file.write("]}\n")


def _without(given: Json, *keys: str) -> Json:
    return {key: value for key, value in given.items() if key not in keys}


def _article(record: Record, translation: Translation) -> Json:
    """The article's fields, with the translation's title if it has one."""
    theirs = translation.original.article if isinstance(translation.original, _Paragraph) else {}
    return record.original.article | {key: theirs[key] for key in ("title",) if key in theirs}


def _questions(record: Record, translation: Translation, notes: set[str]) -> dict[str, Json]:
    """The translation's question for each of the record's; by id, or in order where it has none."""
    ours: dict[str, Json] = record.original.questions
    theirs = translation.original.questions if isinstance(translation.original, _Paragraph) else {}
    if not theirs and len(translation.questions) == len(ours):
        theirs = {name: {"question": text} for name, text in zip(ours, translation.questions)}
    if not theirs:
        if ours:
            notes.add("the translation has no questions, so they stay as they were")
        return ours
    if ours.keys() <= theirs.keys():
        return {name: theirs[name] for name in ours}
    if len(ours) == len(theirs) and not any("id" in question for question in theirs.values()):
        return dict(zip(ours, theirs.values()))
    raise InputError(
        f"the translation of the paragraph of that number has no question "
        f"{min(ours.keys() - theirs.keys())}. Both files need the same paragraphs, in one order"
    )


def _foreign(record: Record, placement: Placement) -> _Paragraph:
    """A record of another format as a paragraph, with a question for each label.

    Where a question's id is None, `pack` gives it one.
    """
    facts: dict[str, Any] = dict(placement.fields or {})
    listed = facts.pop("questions") if isinstance(facts.get("questions"), list) else ()
    questions: dict[str, Json] = {
        str(question["label"]): {"id": question["label"], "question": question["label"]}
        | {key: value for key, value in question.items() if key != "label" and value is not None}
        | {"answers": []}
        for question in listed
        if isinstance(question, dict) and "label" in question
    }
    for phrase in record.phrases:
        questions.setdefault(phrase.label, {"id": None, "question": phrase.label})
    facts |= {} if placement.id is None else {"id": placement.id}
    return _Paragraph(0, {"title": str(facts.pop("title", ""))}, facts, questions, [])
