"""The typed model of a recorded run. Nothing that uses it knows which log format it came from."""

from tpreport.model.blobs import Blob
from tpreport.model.launches import Batch, Call, Launch, Launches, PackedBatch, TensorData
from tpreport.model.run import Ending, Frame, GpuFault, Kernel, Problem, Process, Run, Suspect, Trial, Tuning
from tpreport.model.stages import Stage
from tpreport.model.values import Function, Group, Opaque, Scalar, Symbol, Tensor, Value
from tpreport.model.variants import Definition, Failure, Parameter, Place, Source, Variant

__all__ = [
    "Batch",
    "Blob",
    "Call",
    "Definition",
    "Ending",
    "Failure",
    "Frame",
    "Function",
    "GpuFault",
    "Group",
    "Kernel",
    "Launch",
    "Launches",
    "Opaque",
    "PackedBatch",
    "Parameter",
    "Place",
    "Problem",
    "Process",
    "Run",
    "Scalar",
    "Source",
    "Stage",
    "Suspect",
    "Symbol",
    "Tensor",
    "TensorData",
    "Trial",
    "Tuning",
    "Value",
    "Variant",
]
