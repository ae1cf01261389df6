"""`--rename OLD=NEW,...`: other names for labels. A label whose new name is empty is dropped."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from phraseproj_cp.core.errors import InputError, log
from phraseproj_cp.formats import tags
from phraseproj_cp.formats.annotation import Annotation

T = TypeVar("T")


@dataclass(frozen=True)
class Renaming:
    rules: tuple[tuple[str, str], ...] = ()
    """Each old label, and its new name. All are applied at once, so two labels can be swapped."""

    @classmethod
    def parse(cls, given: str | None) -> Self:
        rules: dict[str, str] = {}
        for item in filter(str.strip, (given or "").split(",")):
            old, sign, new = (part.strip() for part in item.partition("="))
            if not (old and sign) or rules.setdefault(old, new) != new:
                raise InputError(
                    f"--rename cannot take '{item}'. Give each label once, as in LOC=PLACE,MISC="
                )
        return cls(tuple(rules.items()))

    def of(self, label: str) -> str | None:
        """None if the label is dropped."""
        return next((new or None for old, new in self.rules if old == label), label)

    def of_old_names(self) -> Self:
        """For corrections and models, which may be from after the renaming: new names stay."""
        new_names = {new for _, new in self.rules}
        return type(self)(tuple((old, new) for old, new in self.rules if old not in new_names))

    def labelled_anew(self, annotation: Annotation) -> Annotation:
        """With the new names. What is dropped is still there."""
        return annotation._replace(
            phrases=[replace(p, label=self.of(p.label) or p.label) for p in annotation.phrases],
            relations=[r._replace(label=self.of(r.label) or r.label) for r in annotation.relations],
        )

    def dropped(self, annotation: Annotation) -> tuple[set[int], set[int]]:
        """The indexes of the phrases, and of the relations."""
        return (
            {k for k, phrase in enumerate(annotation.phrases) if self.of(phrase.label) is None},
            {k for k, link in enumerate(annotation.relations) if self.of(link.label) is None},
        )

    def of_annotation(self, annotation: Annotation) -> Annotation:
        return _only(self.labelled_anew(annotation), *self.survivors(annotation))

    def survivors(self, annotation: Annotation) -> tuple[list[int], list[int]]:
        """The indexes of the phrases that stay, and of the relations that lose no argument."""
        phrases, relations = self.dropped(annotation)
        places = [None if k in phrases else p.place for k, p in enumerate(annotation.phrases)]
        lost = annotation.lost(places, relations)
        standing = [k for k in range(len(annotation.relations)) if k not in lost]
        return [k for k, place in enumerate(places) if place], standing

    def of_numbered(self, names: Sequence[str]) -> tuple[str, ...]:
        """The names of numbers, be they tags or labels. Each number keeps its place.

        One whose label is dropped, or joins another, keeps its name and is no longer used.
        """
        renamed = list(names)
        for number, name in enumerate(names):
            prefix = name[:2] if tags.TAG.fullmatch(name) else ""
            new = self.of(name.removeprefix(prefix))
            if new and prefix + new not in renamed:
                renamed[number] = prefix + new
        return tuple(renamed)

    def check(self, labels: Collection[str]) -> None:
        """Tell of a rule that has had no effect, given the labels that there are after all."""
        for old, new in self.rules:
            if meant := [label for label in labels if label.lower() == old.lower() != new.lower()]:
                if old not in labels and meant[0] not in dict(self.rules).values():
                    raise InputError(f"--rename has '{old}', and the label is '{meant[0]}'. Fix it")
            elif new and new not in labels:
                log.info(f"--rename has '{old}', which is no span's label")


def _only(annotation: Annotation, kept: Sequence[int], standing: Sequence[int]) -> Annotation:
    """The annotation with only these phrases, and these relations."""
    # As in arguments, k is a phrase and ~k a relation.
    new_index = {old: new for new, old in enumerate(kept)}
    new_index |= {~old: ~new for new, old in enumerate(standing)}

    def of_kept(values: Sequence[T]) -> list[T]:
        return [values[k] for k in kept if k < len(values)]

    def with_new_indexes(arguments: Sequence[tuple[str, int]]) -> tuple[tuple[str, int], ...]:
        return tuple((role, new_index[k]) for role, k in arguments if k in new_index)

    return annotation._replace(
        phrases=of_kept(annotation.phrases),
        characters=annotation.characters and of_kept(annotation.characters),
        details=of_kept(annotation.details),
        pieces=[
            tuple(new_index[k] for k in group)
            for group in annotation.pieces
            if group[0] in new_index
        ],
        relations=[
            relation._replace(arguments=with_new_indexes(relation.arguments))
            for relation in map(annotation.relations.__getitem__, standing)
        ],
    )
