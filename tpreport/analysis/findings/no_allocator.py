"""A kernel that needs scratch memory, in a program that set no allocator."""

from tpreport.analysis.findings.rule import Rule

RULE = Rule("no-allocator")
