"""The default translator, and the languages for which it is not chosen."""

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.languages import base_language, english_name
from phraseproj_cp.translation.translators.base import Direction

DEFAULT_TRANSLATOR = "facebook/m2m100_418M"  # 100 languages in any direction, under the MIT licence

# Its chrF from English, wherever that is under 30; in German it is 57. Chinese and Japanese are not
# listed, as chrF is low in their scripts for any translator. The source is the file
# models/huggingface/facebook/m2m100_418M.chrf-scores.txt of Helsinki-NLP/External-MT-leaderboard,
# at 5de06b0. The test set is FLORES's devtest; for br and yi it is Tatoeba, and for ne TICO-19.
UNUSABLE = {
    "am": 6, "ba": 14, "be": 22, "br": 5, "cy": 16, "ff": 8, "ga": 8, "gd": 13, "gu": 12, "ha": 18,
    "hy": 25, "ig": 16, "ilo": 24, "ka": 13, "kk": 13, "km": 11, "kn": 15, "lg": 8, "ln": 11,
    "lo": 12, "ml": 24, "mn": 19, "my": 7, "ne": 16, "pa": 11, "ps": 24, "sd": 21, "si": 23,
    "so": 10, "ss": 11, "ta": 18, "tn": 8, "uz": 14, "wo": 6, "xh": 19, "yi": 11, "yo": 12,
    "zu": 20,
}  # fmt: skip
_NLLB = "facebook/nllb-200-distilled-600M (CC BY-NC 4.0, so not for commercial use)"
_MADLAD = "google/madlad400-3b-mt (Apache 2.0, and much larger)"


def require_usable(direction: Direction) -> None:
    """For a run that names no translator."""
    for language in map(base_language, (direction.to, direction.origin)):
        if language in UNUSABLE:
            others = _MADLAD if language == "br" else f"{_NLLB}, or {_MADLAD}"
            raise InputError(
                f"the default translator is unusable in {english_name(language)}: from English, "
                f"its published chrF is {UNUSABLE[language]}, against 57 in German. Give "
                f"--translator {others}. To run it anyway, give --translator {DEFAULT_TRANSLATOR}"
            )
