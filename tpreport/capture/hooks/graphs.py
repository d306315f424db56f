"""Hooks the calls that stand for many launches: that of a compiled graph, and the replay of a CUDA graph."""

from typing import Any

from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

_SLOWER = "recording will slow compiled graphs down"
_NO_REPLAYS = "the report will lack the replays of CUDA graphs"


def install(recorder: Recorder) -> None:
    recorder.patches.attach(
        "torch._inductor.output_code", lambda module: _hook_compiled(recorder, module.CompiledFxGraph), _SLOWER
    )
    recorder.patches.attach("torch.cuda.graphs", lambda module: _hook_cuda(recorder, module.CUDAGraph), _NO_REPLAYS)


def _hook_compiled(recorder: Recorder, graph_type: type) -> None:
    @recorder.patches.wrap(graph_type, "__call__", _SLOWER)
    def _(run: Function) -> Function:
        def wrapper(graph: Any, inputs: Any) -> Any:
            graphs = recorder.compiled_graphs
            thread = recorder.journal.thread
            outer = thread.graph_call  # a custom operation may call another graph
            call = None
            try:
                call = graphs.begin(graph, inputs) if recorder.active else None
            except Exception as error:
                recorder.journal.trouble("A compiled graph's call", error)
            thread.graph_call = call
            returned = False
            try:
                result = run(graph, inputs)
                returned = True
                return result
            finally:
                thread.graph_call = outer
                if call is not None and (call.left or call.learnt is not None):
                    with recorder.journal.guard("A compiled graph's call"):
                        graphs.end(call, returned)

        return wrapper


def _hook_cuda(recorder: Recorder, graph_type: type) -> None:
    @recorder.patches.wrap(graph_type, "capture_begin", _NO_REPLAYS)
    def _(begin: Function) -> Function:
        def wrapper(graph: Any, /, *args: Any, **kwargs: Any) -> Any:
            result = begin(graph, *args, **kwargs)
            if recorder.active:
                with recorder.journal.guard("A CUDA graph"):
                    recorder.compiled_graphs.meet_cuda_graph()
                    recorder.cuda_graphs.begin_capture(graph)
            return result

        return wrapper

    @recorder.patches.wrap(graph_type, "capture_end", _NO_REPLAYS)
    def _(end: Function) -> Function:
        def wrapper(graph: Any, /, *args: Any, **kwargs: Any) -> Any:
            with recorder.journal.guard("A CUDA graph"):
                recorder.cuda_graphs.end_capture(graph)
            return end(graph, *args, **kwargs)

        return wrapper

    @recorder.patches.wrap(graph_type, "replay", _NO_REPLAYS)
    def _(replay: Function) -> Function:
        def wrapper(graph: Any, /, *args: Any, **kwargs: Any) -> Any:
            result = replay(graph, *args, **kwargs)  # it only queues the graph, and one that raises has not run
            if recorder.active:
                try:
                    recorder.compiled_graphs.meet_cuda_graph()
                    recorder.cuda_graphs.replay(graph)
                except Exception as error:
                    recorder.journal.trouble("A CUDA graph's replay", error)
            return result

        return wrapper
