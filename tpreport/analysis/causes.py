"""Reads the cause of a failure, and its line of Python, out of what each part of the compiler says."""

import re
from functools import cached_property

from tpreport.analysis.facts import VariantFacts
from tpreport.file_names import base_name
from tpreport.ir.stages import EXPLORER_ONLY, Stages
from tpreport.model import Failure, Place, Scalar

# The front end quotes the source up to a caret, and then gives its message, if it has one.
_EXCERPT = re.compile(r"(?s)(?:.*\n)?(?P<statement>[^\n]*)\n *\^(?:\n(?P<message>.*))?")
_WRAPPED = re.compile(r"""(?s)(\w+Error)\((['"])(.*)\2\)""")  # the `repr` of an exception
_BARE_ASSERT = re.compile(r"^ +(assert .+)\n(?: +[~^]+\n)?AssertionError$", re.MULTILINE)
_LONGEST_STATEMENT = 10  # lines

# How ptxas, LLVM, MLIR, and AMD's assembler and linker announce a cause.
_ANNOUNCEMENT = re.compile(r"(?:\b(?:error|fatal) *: (?:\(C\d+\) )?|LLVM ERROR: |: (?=Assertion [`']))(?P<text>.+)")
_SIGNAL = "A signal was caught"
_NO_CAUSES = (_SIGNAL, "Failures have been detected", "Ptx assembly aborted", "Internal Triton PTX", "`ptxas` ")
# Places in temporary files, which mean nothing to the reader and change from run to run.
_NOISE = re.compile(r"^\S+:\(function [^)]*\): | at line \d+ in function \w+")
_PIPELINE = re.compile(r"Pipeline failed while executing \[(.+)\]:")
_PASS = re.compile(r"`(?:[^`]*::)?([^`]+)` on '")
_MLIR_PLACE = re.compile(r'(?:^|[/\\"])([^/\\":]+)"?:(\d{1,9}):\d')
_CALLED_FROM = "note: called from"
_ASSEMBLY_LINE = {
    "ptx": re.compile(r"(?:, line|instruction at line) (\d{1,9})\b"),
    "amdgcn": re.compile(r"^\S*assembler:(\d{1,9}):"),
}
_PTXAS_FRAME = ("`ptxas` stderr:", "Repro command:")


class Cause:
    def __init__(self, facts: VariantFacts, error: Failure) -> None:
        self._facts = facts
        self._error = error
        self._printed = f"{error.diagnostics}\n{error.message}".split("\n")

    @cached_property
    def text(self) -> str:
        """On one line."""
        if self._error.stage == "frontend":
            text = self._from_front_end()
        elif self._announcement:
            text = _NOISE.sub("", self._announcement["text"])
        elif _SIGNAL in self._error.diagnostics:
            text = "the pass crashed"
        else:
            text = " ".join(line for line in self._error.message.split("\n") if not line.startswith(_PTXAS_FRAME))
        return " ".join(text.split()) or "it gave no message"

    @cached_property
    def passes(self) -> list[str]:
        """The MLIR pass that failed, after those that it ran inside."""
        pipeline = _PIPELINE.search(self._error.diagnostics)
        return _PASS.findall(pipeline[1]) if pipeline else []

    @cached_property
    def place(self) -> Place | None:
        if self._error.source_line:
            return self._error.source_line
        if not self._announcement:
            return None
        line = self._announcement.string
        for stage, pattern in _ASSEMBLY_LINE.items():
            if number := pattern.search(line):
                return self._place_in_assembly(stage, int(number[1]))
        return self._place_in_diagnostic(line)

    @cached_property
    def own_assembly(self) -> list[Place]:
        """The lines where the kernel's author wrote inline assembly."""
        ops = [op for op in self._stages.ops("ttgir") if op.name == "tt.elementwise_inline_asm"]
        chains = [self._stages.chains[op.location] for op in ops]
        return list(dict.fromkeys(chain[0] for chain in chains if chain and chain[0] in self._facts.lines))

    @cached_property
    def specialised_loops(self) -> list[Place]:
        """The lines that ask for warp specialisation, if that is what failed."""
        if not any("WarpSpecializ" in name for name in self.passes):
            return []
        return self._facts.lines_with("warp_specialize=")

    @cached_property
    def _stages(self) -> Stages:
        return Stages(self._facts.variant, EXPLORER_ONLY)

    @cached_property
    def _announcement(self) -> re.Match[str] | None:
        """The first: later errors follow from it."""
        for line in self._printed:
            match = _ANNOUNCEMENT.search(line)
            if match and not match["text"].startswith(_NO_CAUSES):
                return match
        return None

    def _place_in_assembly(self, stage: str, line: int) -> Place | None:
        if not self._stages.text(stage):
            return None
        locations = self._stages.listing(stage).locations
        if not 0 < line <= len(locations):
            return None
        return self._facts.place_in(self._stages.chains[locations[line - 1]])

    def _place_in_diagnostic(self, first: str) -> Place | None:
        """MLIR names the operation's line and then its callers. Folders may have been taken out of its text."""
        lines = [first]
        for line in self._printed[self._printed.index(first) + 1 :]:
            if _ANNOUNCEMENT.search(line):
                break
            if _CALLED_FROM in line:
                lines.append(line)
        known = {Place(base_name(place.file), place.line): place for place in self._facts.lines}
        named = [Place(name, int(number)) for line in lines for name, number in _MLIR_PLACE.findall(line)]
        return next((known[place] for place in named if place in known), None)

    def _from_front_end(self) -> str:
        excerpt = _EXCERPT.fullmatch(self._error.message)
        message = (excerpt["message"] or "") if excerpt else self._error.message
        if wrapped := _WRAPPED.fullmatch(message):
            return f"{wrapped[1]}: {wrapped[3]}".replace("\\n", " ")
        if message.strip():
            return message
        if assertion := _BARE_ASSERT.search(self._error.traceback):
            return f"`{assertion[1]}` failed"
        if excerpt:
            return self._failed_statement(excerpt["statement"].strip())
        return ""

    def _failed_statement(self, statement: str) -> str:
        place = self._error.source_line
        if not place or self._facts.lines.get(place) != statement:  # it is in Triton's library
            return f"`{statement}` failed"
        for line in range(place.line + 1, place.line + _LONGEST_STATEMENT):
            if statement.count("(") <= statement.count(")"):
                break
            statement += " " + self._facts.text(Place(place.file, line))
        if constants := self._constants_in(statement, place):
            return f"`{statement}` failed, with {', '.join(constants)}"
        return f"`{statement}` failed"

    def _constants_in(self, statement: str, place: Place) -> list[str]:
        """Only in the kernel itself: in a helper, the same names may mean other things."""
        variant = self._facts.variant
        kernel = variant.definitions[0]
        if place.file != kernel.file or not 0 <= place.line - kernel.line <= kernel.source.count("\n"):
            return []
        names = set(re.findall(r"\w+", statement))
        return [
            f"`{leaf.name}` = {leaf.value.text}"
            for leaf in variant.leaves
            if leaf.name in names and isinstance(leaf.value, Scalar)
        ]


def hit_by(error: Failure | None) -> str:
    """The end of a message about the failure."""
    return f" (in the test `{error.test}`)" if error and error.test else ""
