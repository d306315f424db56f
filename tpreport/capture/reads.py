"""Notes which parts of its constants a kernel reads, so that the others stay out of the log."""

import enum
from collections import defaultdict
from types import ModuleType
from typing import Any

from tpreport.capture.holders import MISSING, UNKNOWN, attribute, fields_of, is_own_object, items_of, unwrapped


class Reads:
    """Each way to take a part of a value gives what the part may be."""

    def __init__(self) -> None:
        self._keys: dict[int, set[str | int]] = defaultdict(set)  # names and positions, by their holder's id
        self._asked: dict[int, set[str]] = defaultdict(set)
        self._unclear: dict[int, Any] = {}  # by id

    def keys(self, holder: Any) -> set[str | int]:
        return self._keys[id(holder)]

    def asked(self, holder: Any) -> set[str]:
        """The keys of a dict that the kernel only looks for, with `in`."""
        return self._asked[id(holder)]

    def is_unclear(self, holder: Any) -> bool:
        """Whether the kernel may read more of it than `keys` says."""
        return id(holder) in self._unclear

    def lose_track(self, holder: Any) -> list[Any]:
        self._unclear[id(holder)] = holder
        return [UNKNOWN]

    def every_item(self, sequence: Any) -> list[Any]:
        items = items_of(sequence)
        if items is None:
            return self.lose_track(sequence)
        self.keys(sequence).update(range(len(items)))
        return [unwrapped(item) for item in items]

    def item(self, holder: Any, key: Any) -> list[Any] | None:
        """None if it cannot be told."""
        if isinstance(holder, dict) and type(key) is str:
            if dict.__contains__(holder, key):
                return self._part(holder, key, dict.__getitem__(holder, key))
            return None if hasattr(type(holder), "__missing__") else []
        if isinstance(holder, enum.EnumType) and type(key) is str:
            return self.attribute(holder, key)
        items = items_of(holder)
        if items is None or type(key) is not int:
            return None
        return self._part(holder, key % len(items), items[key]) if -len(items) <= key < len(items) else []

    def attribute(self, holder: Any, name: str) -> list[Any] | None:
        """None if it cannot be told."""
        if isinstance(holder, enum.Enum):
            return self._of_member(holder, name)
        if isinstance(holder, enum.EnumType):
            members: Any = holder.__members__
            return self._part(holder, name, members[name]) if name in members else None
        if name in fields_of(holder):
            return self.item(holder, fields_of(holder).index(name))
        if isinstance(holder, ModuleType):
            return [unwrapped(vars(holder).get(name, UNKNOWN))]
        if isinstance(holder, dict | tuple | list) or not is_own_object(holder) or name.startswith("__"):
            return None
        found = attribute(holder, name)
        if found is UNKNOWN:
            return None
        return [] if found is MISSING else self._part(holder, name, found)

    def _of_member(self, member: enum.Enum, name: str) -> list[Any]:
        if name == "name":
            return [member._name_]
        if name == "value":
            return self._part(member, name, member._value_)
        return self.lose_track(member)

    def _part(self, holder: Any, key: str | int, part: Any) -> list[Any]:
        self.keys(holder).add(key)
        return [unwrapped(part)]
