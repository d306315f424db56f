"""Rebuilds an enum from the members that the log has of it."""

from dataclasses import dataclass, field

CLASSES = ("Enum", "IntEnum", "StrEnum", "Flag", "IntFlag")
MIXINS = ("int", "float", "str")  # as in `class Mode(str, Enum)`


@dataclass
class Enumeration:
    """Each constant brings only its own members, and all must end up in one class to compare equal."""

    variable: str  # in the script
    name: str
    base: str  # one of CLASSES or MIXINS
    module: str  # the script's name for `enum`
    members: dict[str, str] = field(default_factory=dict)  # each value as Python

    @property
    def code(self) -> str:
        members = ", ".join(f"{name!r}: {value}" for name, value in self.members.items())
        arguments = f"{self.name!r}, {{{members}}}"
        if self.base in MIXINS:
            return f"{self.variable} = {self.module}.Enum({arguments}, type={self.base})"
        return f"{self.variable} = {self.module}.{self.base}({arguments})"
