"""Turns a script's parts into its text."""

from functools import cache
from pathlib import Path

from jinja2 import Template

from tpreport.errors import TpreportError
from tpreport.reproducer.script import Script
from tpreport.templating import new_environment


@cache
def default_template() -> Template:
    return new_environment().get_template("reproducer.py.jinja")


def render(script: Script) -> str:
    return default_template().render(script=script)


def render_with(script: Script, template: Path) -> str:
    try:
        return new_environment().from_string(template.read_text(encoding="utf-8")).render(script=script)
    except Exception as error:  # the template is the user's own code
        raise TpreportError(f"{template}: {error}.") from error
