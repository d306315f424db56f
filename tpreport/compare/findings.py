"""Compares errors and warnings by what they are: their rule, their cause and the text of their lines."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from tpreport.analysis.changes import Change
from tpreport.analysis.facts import KernelFacts
from tpreport.analysis.findings import SEVERITIES, Finding, findings, run_findings
from tpreport.compare.matching import Pair, pair_up, unnumbered
from tpreport.model import Kernel, Place, Run
from tpreport.model.values import clip

_ABSENT = "absent"
_LONGEST_MESSAGE = 200
_CLAUSE_END = re.compile(r"[,;:.](?:\s|$)|[()]")
_SENTENCE_END = re.compile(r"\. ")

# A clause with a time comes and goes with the state of a cache.
_TIME_TAKEN = re.compile(r"\d (?:s|ms|µs)\b")
_TEST_ID = re.compile(r"`[^`]+\.py::[^`]+`|\S+\.py::[^\s\[]+(?:\[.*?\])?")

_INCIDENTAL = re.compile(
    r"""
    \b0x[0-9a-f]+ | \b[0-9a-f]{8,}\b | \b[A-Z2-7]{52}\b     # addresses, hashes and Triton's cache folders
    | \btmp\w{8}\b | %[\w.]+                                # temporary files, and values in the IR
    | (?<!\w)(?<!\w\[)\d[\d,.]*(?:\ (?:[KMGT]iB|B)\b)?      # figures, but not the index in `pair[0]`
    | \b(?:[Aa]|is|are|was|were|has|have|and)\b             # words that depend on a count
    | \b(?:in|on|the|test|ranks?)\b                         # words that introduce a test or a rank
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"`[^`]*\w[^`]*`|\w+")
_PLURAL_ENDING = re.compile(r"[es]+$")


class _Problem(NamedTuple):
    finding: Finding
    cause: tuple[str, ...]  # the rule, and the words of the message that do not vary from run to run
    lines: tuple[str, ...]  # their text, so that moving one changes nothing


def kernel_finding_changes(old: KernelFacts | None, new: KernelFacts) -> list[Change]:
    return _changes(_kernel_problems(old) if old else [], _kernel_problems(new))


def run_finding_changes(old: Run, new: Run) -> list[Change]:
    return _changes(_run_problems(old), _run_problems(new))


def _kernel_problems(kernel: KernelFacts) -> list[_Problem]:
    def text_at(finding: Finding, place: Place) -> str:
        variants = [kernel.by_hash[finding.variant]] if finding.variant in kernel.by_hash else kernel.variants
        return next(filter(None, (facts.text(place) for facts in variants)), "")

    return _problems(findings(kernel), [kernel.kernel], text_at)


def _run_problems(run: Run) -> list[_Problem]:
    def text_at(_: Finding, place: Place) -> str:
        frames = (frame for stack in run.stacks.values() for frame in stack)
        return next((frame.code for frame in frames if (frame.file, frame.line) == place), "")

    return _problems(run_findings(run), run.kernels, text_at)


def _problems(found: list[Finding], kernels: list[Kernel], text_at: Callable[[Finding, Place], str]) -> list[_Problem]:
    """A warning counts once, however many variants have it. Each error counts: it is one more thing that failed."""
    tests = _failed_tests(kernels)
    errors = []
    warnings: dict[object, _Problem] = {}
    for finding in found:
        if finding.severity == "info":
            continue
        lines = (_code(text_at(finding, place)) for place in finding.places)
        problem = _Problem(
            finding, (finding.rule, *_cause_words(_without_suspects(finding), tests)), tuple(filter(None, lines))
        )
        if finding.severity == "error":
            errors.append(problem)
        else:
            warnings.setdefault((problem.cause, frozenset(problem.lines)), problem)
    return [*errors, *warnings.values()]


def _failed_tests(kernels: list[Kernel]) -> list[str]:
    """The longest first, as one name may start with another."""
    errors = (variant.error for kernel in kernels for variant in kernel.variants)
    return sorted({error.test for error in errors if error and error.test}, key=len, reverse=True)


def _code(line: str) -> str:
    return unnumbered(line.partition("  #")[0].strip())


def _without_suspects(finding: Finding) -> str:
    """Which launches came before a fault depends on when the GPU reported it."""
    if not finding.suspects:
        return finding.message
    return _SENTENCE_END.split(finding.message)[0]


def _cause_words(message: str, tests: Iterable[str]) -> list[str]:
    for test in tests:
        message = message.replace(f"`{test}`", "")
    words = []
    for clause in _CLAUSE_END.split(_TEST_ID.sub("", unnumbered(message))):
        if not _TIME_TAKEN.search(clause):
            words += _WORD.findall(_INCIDENTAL.sub("", clause).replace("``", ""))
    return list(dict.fromkeys(_PLURAL_ENDING.sub("", word) for word in words))


def _changes(old: list[_Problem], new: list[_Problem]) -> list[Change]:
    pairs = pair_up(
        old,
        new,
        keys=[
            lambda problem: (problem.cause, problem.lines, problem.finding.severity),
            lambda problem: (problem.cause, problem.lines),
        ],
    )
    changes = []
    for pair in pairs:
        if pair.old is None and pair.new and _is_among(pair.new, old):
            continue
        if pair.new is None and pair.old and _is_among(pair.old, new):
            continue
        if change := _change(pair):
            changes.append(change)
    return list({repr(change): change for change in changes}.values())


def _is_among(problem: _Problem, others: list[_Problem]) -> bool:
    """A warning names only its first or busiest lines, which an edit elsewhere can reorder."""
    if problem.finding.severity != "warning":
        return False
    alike = [other for other in others if other.cause == problem.cause and other.finding.severity == "warning"]
    return any(not problem.lines or not other.lines or set(problem.lines) & set(other.lines) for other in alike)


def _change(pair: Pair[_Problem]) -> Change | None:
    before = pair.old.finding.severity if pair.old else _ABSENT
    after = pair.new.finding.severity if pair.new else _ABSENT
    problem = pair.new or pair.old
    if problem is None or before == after:
        return None
    what = f"[{problem.finding.rule}] {clip(problem.finding.message, _LONGEST_MESSAGE).removesuffix('.')}"
    if problem.lines:
        what += f", at `{clip(problem.lines[0], _LONGEST_MESSAGE)}`"
    worst_first = (*SEVERITIES, _ABSENT)
    return Change(what, before, after, regression=worst_first.index(after) < worst_first.index(before))
