"""under_peer.py LOGS TARGET PROGRAM: runs it without a GPU, recorded by tritonparse."""

import runpy
import sys

from tritonparse import structured_logging

from tpreport.capture import dry
from tpreport.capture.patches import Patches

logs, target, program = sys.argv[1:]
dry.install(target, Patches())
structured_logging.init(
    logs, enable_trace_launch=True, enable_more_tensor_information=True, enable_tensor_blob_storage=True
)
runpy.run_path(program, run_name="__main__")
