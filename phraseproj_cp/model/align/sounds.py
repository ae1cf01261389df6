"""A word's *sound*, by which a name is found in another script.

Vowels fare badly in transliteration. So a sound is the classes of the word's consonants, after a
mark if it starts with a vowel. It is one number, in which the first class has the lowest bits.
"""

import re

CLASS_BITS = 3
CLASS_MASK = (1 << CLASS_BITS) - 1

_CLASSES = (b"bfpvw", b"dt", b"cgkq", b"jsxz", b"lr", b"mn", b"aeiou")
VOWEL = len(_CLASSES)
_CLASS_OF = {letter: number for number, letters in enumerate(_CLASSES, 1) for letter in letters}
_SOFT = re.compile(rb"c(?=[ehiy])|q(?!u)")  # these sound like s
_MOST_CLASSES = 20


def sound_of(letters: bytes) -> int:
    """The sound of a word in small Latin letters."""
    classes: list[int] = []
    for letter in _SOFT.sub(b"s", letters).replace(b"ng", b"n"):
        number = _CLASS_OF.get(letter)
        if number and (not classes or number not in (VOWEL, classes[-1])):
            classes.append(number)
    sound = 0
    for number in reversed(classes[:_MOST_CLASSES]):
        sound = sound << CLASS_BITS | number
    return sound
