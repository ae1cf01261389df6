"""The sizes past which input is refused. All are well above real documents."""

from phraseproj_cp.core.errors import InputError

MAX_TOKENS = 5_000  # on each side of a sentence
MAX_TOKEN_PAIRS = 10_000_000  # annotated tokens times translation tokens, where pairs are scored
MAX_PHRASES = 2_500
MAX_OVERLAPS = 100  # phrases that hold one token, where all are kept
MAX_LINKS = 20_000
MAX_RECORD_CHARS = 4_000_000  # a line, or a block of lines
MAX_GRAPH_DEPTH = 200


def refuse_past(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"{count:,} {what} in one sentence, past the limit of {limit:,}. "
            "Split it into shorter sentences, or pass --skip-invalid"
        )
