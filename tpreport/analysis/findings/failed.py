"""A variant that did not compile or load."""

import re
from collections.abc import Iterator

from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule
from tpreport.analysis.findings.shared_memory_limit import shared_limit
from tpreport.model import Failure
from tpreport.model.stages import stage_title
from tpreport.model.values import clip

# How ptxas, LLVM and MLIR announce the cause of a failure.
_CAUSE = re.compile(r"(?:\berror +: |LLVM ERROR: |: (?=Assertion `)|\d: error: )(.+)")


def check_variant(facts: VariantFacts) -> Iterator[Finding]:
    error = facts.variant.error
    if not error:
        return
    if error.stage == "load" and shared_limit(facts):  # that has a rule of its own
        return
    if error.type == "crash":
        message = f"The process ended {_where(error)}: the compiler crashed, or was killed."
    else:
        message = f"{error.type} {_where(error)}: {clip(_cause(error))}"
    if error.stage == "frontend":
        advice = "Fix the line above; the traceback ends with the cause."
    else:
        advice = "Run the reproducer. If it fails alike, attach it to a Triton bug report."
    places = (error.source_line,) if error.source_line else ()
    detail = "\n\n".join(filter(None, [error.diagnostics, error.traceback or error.message]))
    yield Finding(RULE.name, "error", message, advice, places=places, detail=detail)


def _where(error: Failure) -> str:
    if error.stage == "frontend":
        return "in the front end"
    if error.stage == "load":
        return "while loading"
    return f"while making {stage_title(error.stage)}"


def _cause(error: Failure) -> str:
    if announced := _CAUSE.search(error.diagnostics or error.message):
        return announced[1]
    return error.message.strip().rpartition("\n")[2]


RULE = Rule("failed", check_variant, explains_losing=True)
