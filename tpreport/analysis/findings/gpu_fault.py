"""An error that the GPU reported."""

from tpreport.analysis.findings.rule import Rule

RULE = Rule("gpu-fault")
