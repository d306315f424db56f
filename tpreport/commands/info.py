"""`tpreport info`: the report's figures without its pages."""

from tpreport.analysis.findings import findings
from tpreport.analysis.summary import Report, environment_of, kernel_summary, report_of
from tpreport.analysis.survey import Survey, figures_only
from tpreport.ir.stages import EXPLORER_ONLY
from tpreport.model import Run


def info(run: Run, all_stages: bool) -> Report:
    """Without `all_stages`, the stages that no finding needs are left unread, and out of the report."""
    survey = Survey(run, figures_only(skip=() if all_stages else EXPLORER_ONLY))
    kernels = [kernel_summary(facts, findings(facts)) for facts in map(survey.facts, run.kernels)]
    return report_of(run, environment_of(run), kernels)
