"""Which of several downloads' statements stand, over rounds and between people.

A download repeats, as *inherited*, what its page showed as corrected. Such a copy gives way to
anyone who has seen the same statement, and has changed it or taken it back.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from phraseproj_cp.core.errors import InputError
from phraseproj_cp.core.relation import Relation
from phraseproj_cp.corpus.corrections.given import Given

Statements = dict[Hashable, bool]  # each, and whether it is inherited


def current(all_given: Sequence[Given]) -> list[Given]:
    """The corrections of a sentence that no later download replaces."""
    replaced = {own for given in all_given for own in _seen(given, all_given)}
    return [given for given in all_given if given.fingerprint not in replaced]


def _earlier_drafts(given: Given, all_given: Sequence[Given]) -> list[Given]:
    draft, serial = given.review.draft, given.review.serial
    return [
        own
        for own in all_given
        if draft and own.review.draft == draft and own.review.serial < serial
    ]


def _seen(given: Given, all_given: Sequence[Given]) -> set[str]:
    """The fingerprints of the corrections that its maker had before them."""
    return {*given.supersedes, *(own.fingerprint for own in _earlier_drafts(given, all_given))}


def outdated(
    given: Given, all_given: Sequence[Given], statements_of: Callable[[Given], Statements]
) -> set[Hashable]:
    """The statements that a download only repeats, and that another person has since undone."""
    own, found = statements_of(given), set[Hashable]()
    for other in current(all_given):
        if other.whole is not None or other.fingerprint == given.fingerprint:
            continue
        seen_by_other = _seen(other, all_given)
        had_same_page = bool(given.supersedes) and seen_by_other >= set(given.supersedes)
        said_before, said_since = set[Hashable](), set[Hashable]()
        for earlier in all_given:
            if earlier.fingerprint in seen_by_other:
                said_before.update(statements_of(earlier))
            elif earlier.fingerprint in given.supersedes:
                said_since.update(
                    key for key, inherited in statements_of(earlier).items() if not inherited
                )
        # A person's second download repeats their first, which the other may have had.
        repeated = {
            key
            for earlier in _earlier_drafts(given, all_given)
            if earlier.fingerprint in seen_by_other
            for key in statements_of(earlier)
        }
        for key in own.keys() - statements_of(other).keys():
            was_shown = had_same_page or (key in said_before and key not in said_since)
            if key in repeated or (own[key] and was_shown):
                found.add(key)
    return found


def of_sentence(given: Given) -> Statements:
    """What a download says of the sentence as a whole."""
    review, statements = given.review, Statements()
    if review.rewriting:
        statements["text", review.rewriting.text] = review.rewriting.inherited
    if review.rejected:
        statements["rejected"] = review.rejection_inherited
    return statements


def of_annotation(given: Given, phrase_count: int) -> Statements:
    """What a download says of spans, labels and relations."""
    statements = Statements()
    for fix in (*given.fixes, *given.review.relabelled):
        statements[fix._replace(inherited=False)] = fix.inherited
    for mark, inherited in given.added:
        statements[mark] = inherited
    for index, label, inherited in given.edits:
        statements["edit", index, label] = inherited
    for relation in given.rewired:
        statements[_key(relation, given, phrase_count)] = (
            relation in given.review.inherited_relations
        )
    return statements


def _key(relation: Relation, given: Given, phrase_count: int) -> Hashable:
    """A relation by its arguments themselves, since each download numbers its added spans."""
    arguments: list[Hashable] = []
    for _, index in relation.arguments:
        if not 0 <= index < phrase_count + len(given.added):
            raise InputError(
                f"a relation names span {index}, which it lacks", given.path, given.line
            )
        arguments.append(index if index < phrase_count else given.added[index - phrase_count][0])
    return "relation", relation.label, *arguments


def without(given: Given, dropped: set[Hashable], phrase_count: int) -> Given:
    """A download less some of its statements. A span stays that a standing relation needs."""
    if not dropped:
        return given
    rewired = [own for own in given.rewired if _key(own, given, phrase_count) not in dropped]
    needed = {index - phrase_count for own in rewired for _, index in own.arguments}
    kept = [
        index
        for index, (mark, _) in enumerate(given.added)
        if mark not in dropped or index in needed
    ]
    relabelled = [
        fix for fix in given.review.relabelled if fix._replace(inherited=False) not in dropped
    ]
    trimmed = replace(
        given,
        fixes=[fix for fix in given.fixes if fix._replace(inherited=False) not in dropped],
        edits=[edit for edit in given.edits if ("edit", *edit[:2]) not in dropped],
        rewired=rewired,
        review=given.review._replace(relabelled=relabelled),
    )
    return with_added(trimmed, kept, phrase_count)


def with_added(given: Given, kept: Sequence[int], phrase_count: int) -> Given:
    """A download with only these of its added spans, and the relations that lose no argument."""
    numbers = {k: k for k in range(phrase_count)}
    numbers |= {phrase_count + old: phrase_count + new for new, old in enumerate(kept)}

    def renumbered(relations: Sequence[Relation]) -> list[Relation]:
        return [
            own._replace(arguments=tuple((role, numbers[index]) for role, index in own.arguments))
            for own in relations
            if all(index in numbers for _, index in own.arguments)
        ]

    return replace(
        given,
        added=[given.added[index] for index in kept],
        rewired=renumbered(given.rewired),
        review=given.review._replace(
            inherited_relations=renumbered(given.review.inherited_relations)
        ),
    )
