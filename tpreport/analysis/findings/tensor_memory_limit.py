"""A variant that needs more tensor memory than an SM has."""

from tpreport.analysis.findings.rule import Rule

RULE = Rule("tensor-memory-limit")
