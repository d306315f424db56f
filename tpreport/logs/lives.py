"""What the records say of how processes ended."""

from msgspec import Struct

from tpreport.model import Call


class Exit(Struct):
    error: str | None = None
    traceback: str = ""


class Lives(Struct):
    last_launches: dict[str, list[tuple[str, Call]]] = {}  # by process
    exits: dict[str, Exit] = {}  # by process
    statuses: dict[str, int] = {}  # of commands, by run
