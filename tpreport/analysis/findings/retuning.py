"""An autotuner that tunes again and again."""

from tpreport.analysis.findings.rule import Rule

RULE = Rule("retuning")
