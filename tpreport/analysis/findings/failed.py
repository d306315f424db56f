"""A variant that did not compile or load."""

import re
from collections.abc import Iterator

from tpreport.analysis.causes import Cause, hit_by
from tpreport.analysis.facts import VariantFacts
from tpreport.analysis.findings.rule import Finding, Rule
from tpreport.analysis.limits import exceeded_limit
from tpreport.model import Failure, Place, Variant
from tpreport.model.stages import stage_title
from tpreport.model.values import clip

_MOST_THREADS = 1024  # in a block, on every GPU
_WARP_THREADS = 32  # on NVIDIA
_BLOCK_REGISTERS = 65_536  # on NVIDIA
_THREADS = re.compile(r"threads, Required: (\d{1,9}), Hardware limit: (\d{1,9})")
_REGISTER_TARGET = re.compile(r"Insufficient registers.*register target of (\d{1,9})")
_NEEDS_ANOTHER_TARGET = re.compile(r"requires \.target|not supported on \.target")
_REPORT_IT = "Run the reproducer. If it fails alike, attach it to a Triton bug report."


def check_variant(facts: VariantFacts) -> Iterator[Finding]:
    error = facts.variant.error
    if not error or _has_its_own_rule(facts, error):
        return
    detail = "\n\n".join(filter(None, [error.diagnostics, error.traceback or error.message]))
    if error.interrupted:
        message = f"Interrupted {_where(error)}: {_interruption(error)}{hit_by(error)}"
        yield Finding(RULE.name, "info", message, "Nothing, unless it hung: then run the reproducer to see if it ends.")
    else:
        cause = Cause(facts, error)
        message = _headline(error, cause) + hit_by(error)
        advice = _advice(facts.variant, error, cause)
        yield Finding(RULE.name, "error", message, advice, places=_places(error, cause), detail=detail)


def _has_its_own_rule(facts: VariantFacts, error: Failure) -> bool:
    return error.lacks_allocator or (error.stage == "load" and bool(exceeded_limit(facts)))


def _is_compilers(error: Failure) -> bool:
    """Whether it happened between the front end and loading."""
    return error.stage not in ("frontend", "load")


def _interruption(error: Failure) -> str:
    if error.type == "interrupted":
        return clip(error.message)
    return f"{error.type} stopped the compilation."


def _where(error: Failure) -> str:
    if error.stage == "frontend":
        return "in the front end"
    if error.stage == "load":
        return "while loading"
    return f"while making {stage_title(error.stage)}"


def _headline(error: Failure, cause: Cause) -> str:
    if error.type == "crash":
        return f"The process ended {_where(error)}: the compiler crashed, or was killed."
    if error.stage == "load" and (threads := _THREADS.search(error.message)):
        required, allowed = map(int, threads.groups())
        who = "the GPU allows" if allowed >= _MOST_THREADS else "its registers leave room for"
        return f"{error.type} while loading: a block needs {required:,} threads; {who} {allowed:,}."
    where = _where(error)
    if cause.passes:
        where += ", in the pass " + " of ".join(f"`{name}`" for name in reversed(cause.passes))
    return f"{error.type} {where}: {clip(cause.text)}"


def _places(error: Failure, cause: Cause) -> tuple[Place, ...]:
    """The line that the compiler named, or else those that the advice speaks of."""
    if cause.place:
        return (cause.place,)
    if not _is_compilers(error):
        return ()
    return tuple(cause.specialised_loops or cause.own_assembly)


def _advice(variant: Variant, error: Failure, cause: Cause) -> str:
    if _is_compilers(error):
        return _compiling_advice(variant, cause)
    if error.stage == "load":
        return _loading_advice(error)
    if cause.place:
        return "Fix the line above, or the arguments that reach it."
    return _REPORT_IT if error.type == "crash" else "Read the traceback, which starts with the cause."


def _loading_advice(error: Failure) -> str:
    if _THREADS.search(error.message):
        return "Lower `num_warps`."
    return "Run the reproducer on that machine, to see whether it fails without the rest of the program."


def _compiling_advice(variant: Variant, cause: Cause) -> str:
    if target := _REGISTER_TARGET.search(cause.text):
        if limit := variant.number("maxnreg"):
            return f"Raise `maxnreg` from {limit} to {target[1]} or more, or leave it unset."
        if (variant.number("num_warps") or 0) * _WARP_THREADS * int(target[1]) > _BLOCK_REGISTERS:
            return "Lower `num_warps`, so that each thread may have more registers."
    if cause.place in cause.own_assembly:
        return f"Fix the inline assembly above: its text, constraints and `pack` must suit {variant.target}."
    if _NEEDS_ANOTHER_TARGET.search(cause.text):
        return f"Use a type or an operation that {variant.target} has."
    if variant.metadata.get("ptx_options") and "option" in cause.text:
        return "Fix `ptx_options`."
    if cause.specialised_loops:
        return f"Turn `warp_specialize` off to get past it. {_REPORT_IT}"
    if cause.own_assembly and not cause.place:
        return "Check the inline assembly above first. If the kernel also fails without it, report it to Triton."
    return _REPORT_IT


RULE = Rule("failed", check_variant, explains_losing=True)
