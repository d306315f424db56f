"""The kernel and its arguments as a script has them: from Python where the log holds all of it, else from IR."""

import ast
from collections.abc import Iterator, Mapping

from msgspec import Struct, structs

from tpreport.errors import Malformed
from tpreport.model import Definition, Group, Launch, Opaque, Parameter, Scalar, Value, Variant
from tpreport.python_source import parse_definition
from tpreport.reproducer.arguments import ArgumentWriter, Written, with_values
from tpreport.reproducer.namespace import Incomplete, Namespace


class Draft(Struct):
    writer: ArgumentWriter
    kernel: str  # the code at the top of the script
    maker: str  # the runtime's function that turns it into something to compile
    maker_arguments: str
    arguments: dict[str, Written]
    why_ir: str | None = None  # None if the kernel is in Python


def draft(variant: Variant, launch: Launch | None, blobs: Mapping[str, str]) -> Draft:
    """Raises Incomplete if neither Python nor IR will do."""
    try:
        return _from_python(variant, launch, blobs)
    except Incomplete as reason:
        stage = next((name for name in ("ttir", "ttgir") if name in variant.packed), None)
        if stage is None:
            raise
        return _from_ir(variant, stage, ArgumentWriter(Namespace(()), launch, blobs), str(reason))


def _from_python(variant: Variant, launch: Launch | None, blobs: Mapping[str, str]) -> Draft:
    if not variant.definitions or (not variant.parameters and _has_parameters(variant.definitions[0])):
        raise Incomplete("the log lacks the kernel's source")
    namespace = Namespace(variant.definitions)
    symbol = variant.metadata.get("name")
    name = namespace.function(0, symbol if isinstance(symbol, str) else variant.name)
    writer = ArgumentWriter(namespace, launch, blobs)
    parameters = variant.parameters
    if variant.definitions[0].scope is None:
        parameters = tuple(_confirmed(parameter, writer.recorded.get(parameter.name)) for parameter in parameters)
    arguments = {one.name: writer.write(one, writer.recorded.get(one.name)) for one in parameters}
    return Draft(writer, namespace.code, "from_source", f"{name}, SIGNATURE, ATTRIBUTES, arguments()", arguments)


def _has_parameters(kernel: Definition) -> bool:
    node = parse_definition(kernel.source)
    return not isinstance(node, ast.FunctionDef) or bool(
        node.args.posonlyargs or node.args.args or node.args.kwonlyargs
    )


def _confirmed(parameter: Parameter, launched: Value | None) -> Parameter:
    """A log without scopes writes dtypes and functions as strings. Only a launch says what such a constant was."""
    if parameter.value is not None and _holds_a_string(parameter.value):
        return structs.replace(parameter, value=launched or Opaque("str", f"of `{parameter.name}`"))
    return parameter


def _holds_a_string(value: Value) -> bool:
    if isinstance(value, Group):
        return any(map(_holds_a_string, value.items))
    return isinstance(value, Scalar) and value.type == "str"


def _from_ir(variant: Variant, stage: str, writer: ArgumentWriter, why: str) -> Draft:
    try:
        text = variant.stage(stage)
    except Malformed as error:
        raise Incomplete(str(error)) from error
    if writer.launchable and any("tensordesc" in leaf.type for leaf in variant.leaves):
        writer.notes.append(
            "Tensor descriptors cannot be passed to recorded IR, so this script does not launch the kernel."
        )
        writer.launchable = False
    arguments = {}
    for parameter in variant.parameters:
        for leaf, value in _flattened(parameter, writer.recorded.get(parameter.name)):
            if leaf.value is None and "?" not in leaf.type:
                arguments[leaf.name] = writer.write(leaf, value)
    kernel = f"{writer.namespace.code}\n\n\nIR = {_long_string(text)}".lstrip()
    return Draft(writer, kernel, "from_ir", f"{stage!r}, IR", arguments, why)


def _flattened(parameter: Parameter, value: Value | None) -> Iterator[tuple[Parameter, Value | None]]:
    """IR has no tuples: each item is an argument of its own."""
    if parameter.type != "tuple":
        yield parameter, value
        return
    for item, item_value in with_values(parameter, value):
        yield from _flattened(item, item_value)


def _long_string(text: str) -> str:
    """A literal that keeps the text's lines, if nothing in the text could end it early."""
    is_printable = text.replace("\n", "").isprintable()
    if is_printable and '"""' not in text and not text.endswith(('"', "\\")):
        return f'r"""{text}"""'
    return repr(text)
