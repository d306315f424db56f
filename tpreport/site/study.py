"""Analyses a run, and writes each variant's stages for the explorer on the way."""

from pathlib import Path

from tpreport.analysis.code import Code, analyse_code
from tpreport.analysis.survey import Survey
from tpreport.ir.sources import supplied_sources
from tpreport.ir.stages import Stages
from tpreport.model import Run, Variant
from tpreport.progress import Progress
from tpreport.reproducer.script import code_fingerprint
from tpreport.site.stage_data import data_path, stage_data


def study_run(run: Run, folder: Path, progress: Progress) -> Survey:
    """Each variant's IR is unpacked once, in a worker, which analyses it and writes it out."""

    def study(variant: Variant) -> Code:
        stages = Stages(variant)
        code = analyse_code(variant, stages)
        code.fingerprint = code_fingerprint(stages)
        if run.extra_sources:
            code.sources += supplied_sources(stages.chains, code.sources, run.extra_sources)
        (folder / data_path(variant)).write_bytes(stage_data(variant, stages))
        return code

    (folder / "data").mkdir()
    return Survey(run, study, progress)
