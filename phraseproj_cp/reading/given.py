"""Checking a sentence that a program gives, as those of a file are checked."""

from phraseproj_cp.errors import InputError
from phraseproj_cp.limits import MAX_TOKENS, refuse_past
from phraseproj_cp.sentence import Phrase, Sentence, validate
from phraseproj_cp.settings import Settings
from phraseproj_cp.tokenizers import tokenizer

NO_LINKS = (
    "a sentence has no links, though the first ones all do. Give links for every sentence "
    "(an empty list will do), or use --objective logprob"
)


def tokenized(text: str, language: str | None) -> list[str]:
    refuse_past(len(text), 100 * MAX_TOKENS, "characters of translation")
    return tokenizer(language)(text)


def checked_sentence(given: Sentence, number: int, settings: Settings, to_learn: bool) -> Sentence:
    try:
        translation = given.translation
        if isinstance(translation, str) and settings.tokenize:
            translation = tokenized(translation, settings.tokenize)
        if isinstance(given.tokens, str) or isinstance(translation, str):
            raise InputError(
                "tokens and translation must be lists of tokens, not strings. "
                "With the setting 'tokenize', the translation may be one"
            )
        link_sets = [[(int(i), int(j)) for i, j in links] for links in given.link_sets]
        sentence = given._replace(
            phrases=[p if isinstance(p, Phrase) else Phrase(*p) for p in given.phrases],
            translation=translation,
            links=link_sets[0] if link_sets else None,
            more_links=link_sets[1:],
        )
        scored = to_learn or settings.needs_model(bool(link_sets))
        validate(sentence, scored, settings.overlaps == "keep")
    except InputError as error:
        raise InputError(f"sentence {number}: {error}") from None
    return sentence
