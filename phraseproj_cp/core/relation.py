"""Annotation that speaks of other annotation."""

from typing import NamedTuple

# The roles that say which way a relation points, as JSON keys and brat name them.
_FIRST = ("arg0", "arg1", "head", "from", "source", "subj", "subject", "e1", "h", "governor")
_SECOND = ("arg2", "tail", "child", "to", "target", "obj", "object", "e2", "t", "dependent")


def side_of(role: str) -> int | None:
    """0 or 1, if the role says that a relation starts or ends there."""
    return 0 if role.lower() in _FIRST else 1 if role.lower() in _SECOND else None


class Relation(NamedTuple):
    """A relation, an event or an attribute: annotation that speaks of other annotation."""

    kind: str
    label: str
    arguments: tuple[tuple[str, int], ...]
    """Each one's role and its phrase's index; ~k is the record's relation k."""
    value: str = ""
    form: str = ""
    """A relation may be an `equivalence`, and an attribute a `note` or a `normalization`."""
    plain: bool = False
    """Its roles are only a format's words for the first and the second argument."""

    @property
    def is_pair(self) -> bool:
        """Whether it runs from one span to another, which is all that some formats hold."""
        ends = [k for _, k in self.arguments]
        return self.kind == "relation" and not self.form and len(ends) == 2 and min(ends) >= 0

    def directed(self) -> "Relation":
        """The relation with its first argument first, if the roles tell which that is."""
        if self.kind != "relation" or len(self.arguments) != 2:
            return self
        roles = [role.lower() for role, _ in self.arguments]
        first_side, second_side = map(side_of, roles)
        sides_are_swapped = first_side != second_side and (first_side == 1 or second_side == 0)
        if sides_are_swapped or roles == ["arg1", "arg0"]:
            return self._replace(arguments=self.arguments[::-1])
        return self
