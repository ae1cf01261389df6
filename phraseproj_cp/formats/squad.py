"""SQuAD. A record is a paragraph, a phrase is an answer, and its label is its question's id."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, ClassVar, NamedTuple, Self

from phraseproj_cp.errors import InputError
from phraseproj_cp.formats import characters
from phraseproj_cp.formats.base import Format, Options
from phraseproj_cp.formats.jsonl import values
from phraseproj_cp.formats.jsonl.values import Json
from phraseproj_cp.formats.record import Placement, Record
from phraseproj_cp.formats.source import Raw, Source
from phraseproj_cp.sentence import Phrase

_SHAPE = re.compile(r'\s*\{.{0,2000}?"data"\s*:\s*\[\s*\{.{0,2000}?"paragraphs"\s*:', re.DOTALL)
_LISTS = ("answers", "plausible_answers")
_ADVICE = 'Give "data", with "paragraphs" that each have a "context" and "qas"'


class _Paragraph(NamedTuple):
    number: int
    """Of its article."""
    article: Json
    facts: Json
    questions: dict[str, Json]
    answers: list[tuple[str, Json]]
    """Of each phrase: the list that it is in, and itself."""


@dataclass(frozen=True)
class Squad(Format):
    name = "squad"
    holds: ClassVar[Sequence[str]] = ("labels", "overlaps")
    keeps_overlaps = True
    packs = "file"
    counts = "paragraph"

    top: Json = field(default_factory=dict)
    """What stands beside the data, such as its version."""

    @classmethod
    def claims(cls, source: Source, options: Options) -> bool:
        return bool(_SHAPE.match(source.head))

    @classmethod
    def for_file(cls, source: Source, options: Options) -> Self:
        whole = values.load_whole(source)
        if not isinstance(whole, dict):
            raise InputError(f"this is not SQuAD. {_ADVICE}")
        return cls(options, _without(whole, "data"))

    def records(self, source: Source) -> Iterator[Raw]:
        try:
            found = [
                [number, _without(article, "paragraphs"), paragraph]
                for number, article in enumerate(values.load_whole(source)["data"])
                for paragraph in article["paragraphs"]
            ]
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"this is not SQuAD. {_ADVICE}", source.path, 1) from None
        return enumerate((json.dumps(own, ensure_ascii=False) for own in found), 1)

    def parse(self, text: str) -> Record:
        number, article, paragraph = json.loads(text)
        marked, answers, questions = [], [], dict[str, Json]()
        try:
            context = paragraph["context"] + ""
            for k, question in enumerate(paragraph.get("qas", ())):
                name = str(question.get("id", k))
                if questions.setdefault(name, question) is not question:
                    raise InputError(f"two questions have the id {name}. Give each its own")
                for key in () if self.options.tokens_only else _LISTS:
                    for answer in question.get(key) or ():
                        start, _ = int(answer["answer_start"]), int(answer.get("answer_end", 0))
                        marked.append(Phrase(start, start + len(answer["text"]), name))
                        answers.append((key, answer))
                        _require_text(answer["text"] + "", context, marked[-1])
        except InputError:
            raise
        except (KeyError, TypeError, AttributeError, ValueError, OverflowError) as error:
            advice = 'It needs a "context", and each answer a "text" and an "answer_start"'
            raise InputError(f"something is missing or misshapen ({error!r}). {advice}") from None
        record = characters.from_text(context, marked, self.options.keeps_words)
        facts = _without(paragraph, "context", "qas")
        record.rest = _Paragraph(number, article, facts, questions, answers)
        return record

    def paired(self, record: Record, translation: Record) -> list[tuple[str, str]]:
        ours, theirs = record.rest.questions, _questions(record, translation)
        texts = [(ours[name].get("question"), theirs[name].get("question")) for name in ours]
        return [(a, b) for a, b in texts if isinstance(a, str) and isinstance(b, str) and a != b]

    def fields(self, record: Record, translation: Record) -> Json:
        questions = _questions(record, translation, True)
        said = {name: question.get("question", "") for name, question in questions.items()}
        listed = [{"label": name, "question": text} for name, text in said.items()]
        return _article(record, translation) | record.rest.facts | {"questions": listed}

    def render(self, record: Record, placement: Placement) -> str:
        if isinstance(own := record.rest, _Paragraph):
            article = _article(record, placement.translation)
            theirs = _questions(record, placement.translation, True)
            questions: dict[str, Json] = {
                name: question
                | {key: [] for key in _LISTS if key in question}
                | {key: theirs[name][key] for key in ("question",) if key in theirs[name]}
                for name, question in own.questions.items()
            }
        else:
            own, questions = _foreign(record, placement)
            article = own.article
        for k, place in enumerate(characters.of_spans(record, placement)):
            key, answer = own.answers[k] if k < len(own.answers) else (_LISTS[0], {})
            name = record.phrases[k].label
            if place:
                question = questions.setdefault(name, {"id": name, "question": name})
                moved = {"answer_start": place[0], "text": placement.text[slice(*place)]}
                ends = (
                    {"answer_end": place[1] + int(answer["answer_end"]) - _end(answer)}
                    if "answer_end" in answer
                    else {}
                )
                question.setdefault(key, []).append(answer | moved | ends)
        asked = {p.label for p, (key, _) in zip(record.phrases, own.answers) if key == _LISTS[0]}
        kept = [q for name, q in questions.items() if q.get(_LISTS[0]) or name not in asked]
        if len(kept) < len(questions):
            record.notes.add(
                "questions whose answers all have no span were removed; see the report"
            )
        paragraph = own.facts | {"context": placement.text, "qas": kept}
        return values.dump({"number": own.number, "article": article, "paragraph": paragraph})

    def pack(self, lines: str, path: str) -> None:
        with open(path, "w", encoding="utf-8") as file:
            file.write(values.dump(self.top | {"data": []}).removesuffix("]}\n"))
            made = 0
            articles = groupby(
                values.objects_in(lines), lambda own: (own["number"], own["article"])
            )
            for k, ((_, article), own) in enumerate(articles):
                paragraphs = [one["paragraph"] for one in own]
                for question in (q for paragraph in paragraphs for q in paragraph["qas"]):
                    if question.get("id", "") is None:
                        question["id"] = str(made := made + 1)
                file.write(",\n" * (k > 0) + values.dump(article | {"paragraphs": paragraphs})[:-1])
            file.write("]}\n")


def _without(given: Json, *keys: str) -> Json:
    return {key: value for key, value in given.items() if key not in keys}


def _end(answer: Json) -> int:
    return int(answer["answer_start"]) + len(answer["text"])


def _require_text(said: str, context: str, phrase: Phrase) -> None:
    try:
        characters.require_text(said, context, phrase.start, phrase.end)
    except InputError as error:
        raise InputError(f"question {phrase.label}: {error.message}") from None


def _article(record: Record, translation: Record) -> Json:
    theirs = translation.rest.article if isinstance(translation.rest, _Paragraph) else {}
    return record.rest.article | {key: theirs[key] for key in ("title",) if key in theirs}


def _questions(record: Record, translation: Record, says: bool = False) -> dict[str, Json]:
    """The translation's question for each of the record's; by id, or in order where it has none."""
    ours: dict[str, Json] = record.rest.questions
    theirs = translation.rest.questions if isinstance(translation.rest, _Paragraph) else {}
    if not theirs:
        if ours and says:
            record.notes.add("the translation has no questions, so they stay as they were")
        return ours
    if ours.keys() <= theirs.keys():
        return {name: theirs[name] for name in ours}
    if len(ours) == len(theirs) and not any("id" in question for question in theirs.values()):
        return dict(zip(ours, theirs.values()))
    raise InputError(
        f"the translation of the paragraph of that number has no question "
        f"{min(ours.keys() - theirs.keys())}. Both files need the same paragraphs, in one order"
    )


def _foreign(record: Record, placement: Placement) -> tuple[_Paragraph, dict[str, Json]]:
    """From another format: a question for each label. Where its id is None, `pack` gives it one."""
    facts: dict[str, Any] = dict(placement.fields or {})
    listed = facts.pop("questions") if isinstance(facts.get("questions"), list) else ()
    said = {q.get("label"): q.get("question") for q in listed if isinstance(q, dict)}
    questions = {
        p.label: {
            "id": p.label if p.label in said else None,
            "question": said.get(p.label, p.label),
        }
        for p in record.phrases
    }
    facts |= {} if placement.id is None else {"id": placement.id}
    article = {"title": str(facts.pop("title", ""))}
    return _Paragraph(0, article, facts, {}, [(_LISTS[0], {})] * len(record.phrases)), questions
