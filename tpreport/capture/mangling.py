"""Triton names each helper in the IR after its arguments, and writes a constant there with all of its fields."""

import re

_SYMBOL = r'@("(?:[^"\\\n]|\\.)*"|[\w.$]+)'
_HELPER = re.compile(rf"tt\.func private {_SYMBOL}")
_ARGUMENTS = re.compile(r"(?<=[^\W_])__(?!\.).*")  # not the end of `__main__.`


def without_arguments(mlir: str) -> str:
    """The same IR, with the helpers numbered instead."""
    names = {}
    for number, symbol in enumerate(_HELPER.findall(mlir)):
        function = _ARGUMENTS.sub("", symbol.strip('"'))
        names[symbol] = f'"{function}__{number}"'
    if not names:
        return mlir
    return re.sub(_SYMBOL, lambda match: "@" + names.get(match[1], match[1]), mlir)
