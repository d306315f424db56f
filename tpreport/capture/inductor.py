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
    """A kernel from a compile worker arrives without its globals. Its generated module has them.

    The module is run without its statements and Inductor's decorator, which would set drivers and read caches.
    """
    for file in (getattr(function, "file_name", ""), *files):
        if file and Path(file).is_file():
            tree = ast.parse(Path(file).read_text())
            tree.body = [node for node in tree.body if not isinstance(node, ast.Expr)]
            for node in tree.body:
                if isinstance(node, ast.FunctionDef):
                    for index, decorator in enumerate(node.decorator_list):
                        if (
                            "triton_heuristics" in ast.unparse(decorator)[:20]
                        ):  # replaced, to keep the first line number
                            node.decorator_list[index] = ast.copy_location(ast.Name("_keep", ast.Load()), decorator)
            scope: dict[str, Any] = {"__name__": "inductor_kernel", "__file__": file, "_keep": lambda kernel: kernel}
            exec(compile(tree, file, "exec"), scope)
            if getattr(scope.get(function.__name__), "src", None) == function.src:
                return scope[function.__name__]
    return function


def replace_static_launchers(autotuner: Any) -> list[Any] | None:
    """Launchers made before recording began bypass Triton. These send the same cached binaries through it."""
    if not any(getattr(launcher, "_is_static", False) for launcher in autotuner.launchers):
        return None
    if autotuner.fn.fn is None:
        autotuner.fn = revive(autotuner.fn, [autotuner.filename])
    return [autotuner._precompile_config(launcher.config).make_launcher() for launcher in autotuner.launchers]
