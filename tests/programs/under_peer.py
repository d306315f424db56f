"""under_peer.py LOGS TARGET PROGRAM: runs it recorded by tritonparse. The target `gpu` is the real one."""

import runpy
import sys

from tritonparse import structured_logging

from tpreport.capture import standin
from tpreport.capture.patches import Patches

logs, target, program = sys.argv[1:]
dry_run = target != "gpu"
if dry_run:
    standin.install(target, Patches())
structured_logging.init(
    logs, enable_trace_launch=True, enable_more_tensor_information=dry_run, enable_tensor_blob_storage=dry_run
)
runpy.run_path(program, run_name="__main__")
