"""What torch.compile needs beyond Triton's own hooks."""

import ast
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def compile_id() -> str | None:
    guards = sys.modules.get("torch._guards")
    current = guards.CompileContext.current_compile_id() if guards else None
    return None if current is None else str(current)


def revive(function: Any, files: Iterable[str]) -> Any:
    """A kernel from a compile worker arrives without its globals. Its generated module has them."""
    for file in (getattr(function, "file_name", ""), *files):
        if file and Path(file).is_file():
            kernel = _load_kernels(file).get(function.__name__)
            if getattr(kernel, "src", None) == function.src:
                return kernel
    return function


def _load_kernels(file: str) -> dict[str, Any]:
    """Run the module without its statements and Inductor's decorator, which would set drivers and read caches."""
    tree = ast.parse(Path(file).read_text())
    tree.body = [node for node in tree.body if not isinstance(node, ast.Expr)]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = [_disarmed(decorator) for decorator in node.decorator_list]
    scope: dict[str, Any] = {"__name__": "inductor_kernel", "__file__": file, "_keep": lambda kernel: kernel}
    exec(compile(tree, file, "exec"), scope)
    return scope


def _disarmed(decorator: ast.expr) -> ast.expr:
    """Inductor's decorator is replaced rather than dropped, which keeps the function's first line number."""
    if ast.unparse(decorator).startswith("triton_heuristics"):
        return ast.copy_location(ast.Name("_keep", ast.Load()), decorator)
    return decorator
