"""What is taken from a translator's reply, and what is refused."""

import pytest

from phraseproj_cp.translation.checks.order import out_of_step
from phraseproj_cp.translation.checks.refusals import stock_replies
from phraseproj_cp.translation.checks.replies import Checks
from phraseproj_cp.translation.translators.base import Direction, Fault

TEXT, GOOD = "The baker opens her shop early.", "La panadera abre su tienda temprano."


def judged(reply, text=TEXT, to="es"):
    return Checks(Direction("en", to)).sound(text, [reply])


@pytest.mark.parametrize(
    "reply",
    [
        f"Here is the Spanish translation: {GOOD}",
        f"Sure! Here you go:\n\n{GOOD}",
        f"**Traducción:** {GOOD}",
        f"Spanish: “{GOOD}”",
        f"<think>A baker.</think>\n{GOOD}",
        f"So a baker.\n</think>\n\n{GOOD}",
        f"{GOOD}\n\nNote: panadera is feminine.",
        GOOD.replace(" ", "  "),
    ],
)
def test_what_stands_around_a_translation_is_stripped(reply):
    assert judged(reply) == [GOOD]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I'm sorry, but I can't do that.", "a refusal"),
        ("Lo siento, no puedo ayudar con eso.", "a refusal"),
        ("the baker opens her shop early", "an echo"),
        ("Die Bäckerin öffnet ihren Laden schon früh am Morgen.", "in another language"),
        ("La <unk> abre su tienda.", "spelt with unknown tokens"),
        ("La panader\udce1 abre.", "not UTF-8"),
        ("abre abre abre abre abre", "a loop"),
        (f"{GOOD}\nY cierra tarde.", "of several lines"),
    ],
)
def test_junk_is_refused_with_its_reason(reply, reason):
    assert judged(reply) == Fault(reason)


@pytest.mark.parametrize(
    ("text", "reply", "to"),
    [
        ("Nina Simone", "Nina Simone", "es"),
        ("ok", "ok", "es"),
        ("Sorry, I can't help you.", "Lo siento, no puedo ayudarte.", "es"),
        ("Translation: a hard trade", "Traducción: un oficio difícil", "es"),
        ('"Come in."', "«Entre.»", "es"),
        (
            "play every breath you take by the police",
            "pon every breath you take de the police",
            "es",
        ),
        (TEXT, "A panadeira abre a súa tenda cedo todos os días.", "es"),  # too close to tell
        (TEXT, "La furnara avre sia butega bonora uni di.", "lld"),  # which the identifier lacks
    ],
)
def test_names_short_lines_titles_and_small_languages_pass(text, reply, to):
    assert judged(reply, text, to) == [reply]


def test_one_reply_to_many_unlike_texts_is_a_refusal_but_not_to_paraphrases():
    unlike = ["bake bread", "call mother", "play jazz", "book flights", "find shoes"]
    alike = [f"{start} weather today" for start in ("the", "tell me", "how is", "say", "give")]
    pairs = [(text, "Samahani, siwezi kusaidia.") for text in unlike]
    pairs += [(text, "Hali ya hewa ikoje leo?") for text in alike]
    assert stock_replies(pairs) == {"Samahani, siwezi kusaidia."}


def test_lines_that_answer_their_neighbours_are_found():
    texts = [f"Person{k} " + "word " * (k * 7 % 11) for k in range(40)]
    replies = [text.replace("word", "mot") for text in texts]
    assert out_of_step(texts, replies) == set()
    suspects = out_of_step(texts, replies[:20] + replies[21:30] + replies[20:21] + replies[30:])
    assert set(range(20, 30)) <= suspects <= set(range(17, 33))


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("Ines, our interpreter, said that it rains.", "Ines, la traductora, dijo: llueve mucho."),
        ("She gave it top marks, ten out of ten.", "Le dio lo máximo (note usted que es diez)."),
    ],
)
def test_a_reply_that_only_looks_wrapped_stays_whole(text, reply):
    assert Checks(Direction("en", "es")).sound(text, [reply]) == [reply]
