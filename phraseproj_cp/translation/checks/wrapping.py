"""What a chat model puts around a translation: thoughts, a preamble, quotes and a note."""

import re

_THOUGHTS = re.compile(r"(?s)\A.*</(?:think|thinking|reasoning)>")
# The stems of "translate" in the languages in which chat models mostly chat.
_TRANSLATE = re.compile(
    "(?i)translat|tradu[ciktzç]|übersetz|vertal|översätt|overs[æea]t|tłumacz|překlad|çeviri"
    "|terjemah|перево[дж]|переклад|翻[译譯訳]|译文|번역|ترجم|अनुवाद|bản dịch"
)
_LEAD = re.compile(r"([^:：\n]{1,100})[:：](?:\*\*)?(?!\d|//)\s*(?=\S)")
_CHATTY = re.compile(r"(?i)\W*(?:sure|certainly|of course|okay|here(?: is|['’]s| you go))\b")
_NOTE = re.compile(
    r"(?is)(?:\n\s*\W{0,2}|\s[(\[](?=[^:]{4,20}:))(?:translator['’]s )?(?:note|explanation)\b.*\Z"
)
_QUOTES = ('""', "“”", "„“", "„”", "«»", "»«", "「」", "''", "``", ("**", "**"))
_NAME = re.compile(r"\b(?!Here|The|This|Sure)[A-ZÀ-ÞА-Я]\w{2,}")
_LEAST_SHARE = 0.15  # of the text's characters; Chinese has about a quarter of English's
_ANY_QUOTE = "\"“”„«»「」'‘’`*"


def unwrapped(text: str, reply: str, language_name: str) -> str:
    """The translation alone. Whatever the text itself has of the kind stays."""
    if "</" not in text:
        reply = _THOUGHTS.sub("", reply)
    reply = _without_preamble(text, reply.strip(), language_name)
    if not re.search("(?i)note|explanation|[(\\[]", text):
        bare = _NOTE.sub("", reply).strip()
        reply = bare if "\n" in reply or _is_beside(text, reply[len(bare) :], bare) else reply
    return re.sub(" {2,}", " ", _without_quotes(text, reply))


def _without_preamble(text: str, reply: str, language_name: str) -> str:
    lead = _LEAD.match(reply)
    if not lead or _colon_count(reply) <= _colon_count(text):
        return reply
    words = lead[1].strip("* ").lower()
    is_preamble = (
        (_TRANSLATE.search(words) and not _TRANSLATE.search(text))
        or (_CHATTY.match(words) and not _CHATTY.match(text))
        or words.removeprefix("in ") == language_name.lower()
    )
    rest = reply[lead.end() :]
    return rest if is_preamble and _is_beside(text, lead[1], rest) else reply


def _is_beside(text: str, part: str, rest: str) -> bool:
    """Whether a reply's translation is whole without a part: it loses no name, and no length."""
    names = set(_NAME.findall(text))
    loses_a_name = names.intersection(_NAME.findall(part)).difference(_NAME.findall(rest))
    return not loses_a_name and len(rest) >= _LEAST_SHARE * len(text)


def _colon_count(text: str) -> int:
    return len(re.findall(r"[:：](?!\d|//)", text))


def _without_quotes(text: str, reply: str) -> str:
    if text[:1] in _ANY_QUOTE:
        return reply
    for quotes in _QUOTES:
        opening, closing = quotes[0], quotes[1]
        inner = reply.removeprefix(opening).removesuffix(closing)
        is_wrapped = len(inner) + len(opening) + len(closing) == len(reply)
        if is_wrapped and (closing not in inner or any(quote in text for quote in _ANY_QUOTE)):
            return inner.strip()
    return reply
