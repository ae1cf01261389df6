"""Web and e-mail addresses, mentions and hashtags, which are neither translated nor cut."""

import re
from collections.abc import Callable, Collection

import regex

ADDRESS = regex.compile(
    r"""(?x)
    (?:\b(?:https?|ftp)://|\bwww\.) [!#-;=?-~\p{Latin}]* [\p{Latin}0-9/=_\#&%+~-]
    | (?<![\w.+-]) [\w.+-]{1,64} @ [\w-]+ (?:\.[\w-]+)+
    | (?<![\w.@/-]) (?:[a-z0-9-]{1,63}\.){1,5} (?:com|org|net|edu|gov|io|ly)\b
      (?:/[!#-;=?-~]*[\w/])?
    | (?<![\w&]) [@\#] \d* [\p{L}_] \w*
    | <next_sent>
    """
)
NEXT_SENTENCE = "<next_sent>"  # DocAMR's separator, which is kept in the same way
_SIGN_OF_ADDRESS = re.compile(r"[@#<]|://|\.\w")


def keeping_whole(
    text: str, addresses: Collection[str], tokens_of: Callable[[str], list[str]]
) -> list[str]:
    """A text's tokens, where each of these addresses is one."""
    if not _SIGN_OF_ADDRESS.search(text):  # which is several times as fast
        return tokens_of(text)
    tokens, done = [], 0
    for found in ADDRESS.finditer(text):
        if found[0] in addresses:
            tokens += [*tokens_of(text[done : found.start()]), found[0]]
            done = found.end()
    return tokens + tokens_of(text[done:])
