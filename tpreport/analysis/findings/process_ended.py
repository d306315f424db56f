"""A process that ended without saying goodbye."""

from tpreport.analysis.findings.rule import Rule

RULE = Rule("process-ended")
