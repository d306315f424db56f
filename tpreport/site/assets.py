"""The stylesheet, script, icons and licences that every page shares. Material is used here and nowhere else."""

import json
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from markupsafe import Markup

from tpreport.ir.noise import NOISE, NUMBERING
from tpreport.ir.tokens import RULES
from tpreport.templating import TEMPLATES

_STYLES = ("layout.css", "tables.css", "explorer.css", "charts.css")
# Classic scripts that share one scope, since modules fail on file://.
_SCRIPTS = (
    "dom.js",
    "host.js",
    "scheme.js",
    "tables.js",
    "colour.js",
    "folds.js",
    "pane.js",
    "splitter.js",
    "linediff.js",
    "variant.js",
    "state.js",
    "explorer.js",
    "single.js",
    "page.js",
)


@cache
def _material() -> Path:
    """Found without importing it, which would import MkDocs."""
    spec = find_spec("material")
    assert spec and spec.origin, "mkdocs-material is a declared dependency"
    return Path(spec.origin).parent


def _static(names: tuple[str, ...]) -> str:
    return "\n".join((TEMPLATES / "static" / name).read_text(encoding="utf-8") for name in names)


def stylesheet() -> str:
    folder = _material() / "templates/assets/stylesheets"
    theirs = [next(folder.glob(f"{name}.*.min.css")).read_text(encoding="utf-8") for name in ("main", "palette")]
    return re.sub(r"/\*# sourceMappingURL=.*?\*/", "", "\n".join([*theirs, _static(_STYLES)]))


def script() -> str:
    syntax = json.dumps({"rules": RULES, "noise": NOISE, "numbering": NUMBERING}).replace("<", "\\u003c")
    return f'"use strict";\nconst SYNTAX = {syntax};\n{_static(_SCRIPTS)}\nstart();\n'


@cache
def icon(name: str) -> Markup:
    svg = (_material() / "templates/.icons/material" / f"{name}.svg").read_text(encoding="utf-8")
    return Markup(svg.strip().replace("<svg ", '<svg aria-hidden="true" '))


def licences() -> str:
    theme = sorted(_material().parent.glob("mkdocs_material-*.dist-info/**/LICENSE*"))
    icons = _material() / "templates/.icons/material/LICENSE"
    parts = [("Material for MkDocs (stylesheets)", path) for path in theme] + [("Material Design Icons", icons)]
    return "\n\n".join(f"{name}\n\n{path.read_text(encoding='utf-8')}" for name, path in parts if path.exists())
