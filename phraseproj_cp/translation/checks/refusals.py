"""Replies in which a chat model declines to translate."""

import re
from collections import Counter
from collections.abc import Iterable

# For each language: "I cannot", and what it is that a model cannot do.
_PHRASES = {
    "en": (
        r"\bI (?:can['’]?t|cannot|can not|won['’]t|must decline)"
        r"|\bI(?:['’]m| am) (?:unable|not able)",
        "help|assist|translat|comply|fulfil|provide|request",
    ),
    "es": ("no (?:te |le )?puedo|no me es posible", "ayud|traduc|cumplir|solicitud|proporcion"),
    "pt": ("não (?:posso|consigo)", "ajud|traduz|atender|solicita"),
    "fr": ("je ne (?:peux|suis pas en mesure)", "aider|tradui|demande"),
    "it": ("non posso", "aiut|tradu|richiesta"),
    "de": ("ich kann|kann ich", r"nicht (?:\w+ )?(?:helfen|übersetz|behilflich|erfüllen)"),
    "nl": ("ik kan|kan ik", r"niet (?:\w+ ){0,2}(?:helpen|vertalen|voldoen)"),
    "ru": ("не могу", "помо[чг]|перев[ео]|выполнить|запрос"),
    "zh": ("我?(?:无法|無法|不能)", "帮|幫|翻[译譯]|协助|请求"),
    "ja": ("申し訳", "(?:お手伝い|翻訳|対応).{0,6}できません"),
    "ar": ("لا (?:أستطيع|يمكنني)", "مساعد|ترجم"),
}
_CANNOT_HELP = re.compile(
    "(?i)" + "|".join(f"(?:{cannot}).{{0,40}}?(?:{verb})" for cannot, verb in _PHRASES.values())
)
_CANNOT = re.compile(
    r"(?i)\b(?:not|no|cannot|cant|unable|never|impossible)\b|n['’]t|"
    + "|".join(cannot for cannot, _ in _PHRASES.values())
)
_APOLOGY = re.compile(
    r"(?i)\W*(?:I(?:['’]m| am) (?:sorry|afraid|unable|not able)|I apologi[sz]e|sorry,? (?:but )?I\b"
    r"|I (?:can['’]?t|cannot|won['’]t) \w+ \w+|unfortunately,? I\b|as an AI\b|as a language model)"
)
_FEWEST_REPEATS = 5
_SHORTEST_STOCK_REPLY = 20  # characters; many texts rightly come out as "Thank you."
_WORD = re.compile(r"\w{4}")


def is_refusal(text: str, reply: str, to: str) -> bool:
    """Whether the reply declines, though the text says no such thing."""
    apology = _APOLOGY.match(reply)
    if to != "en" and apology and apology[0].lower() not in text.lower():
        return True
    return bool(_CANNOT_HELP.search(reply)) and not _CANNOT.search(text)


def stock_replies(pairs: Iterable[tuple[str, str]]) -> set[str]:
    """The replies that several unlike texts got, as a refusal in any language does."""
    texts_of: dict[str, set[str]] = {}
    for text, reply in pairs:
        if len(reply) >= _SHORTEST_STOCK_REPLY:
            texts_of.setdefault(reply, set()).add(text)
    return {
        reply
        for reply, texts in texts_of.items()
        if len(texts) >= _FEWEST_REPEATS and not _share_a_word(texts)
    }


def _share_a_word(texts: set[str]) -> bool:
    """Whether most of the texts have a word that starts alike, as paraphrases do."""
    stems = Counter(
        stem
        for text in texts
        for stem in {word[:4] for word in text.lower().split() if _WORD.match(word)}
    )
    return not stems or 2 * max(stems.values()) > len(texts)
