"""Hooks the places where torch.compile times kernels against each other."""

from functools import partial
from typing import Any, NamedTuple

from tpreport.capture.patches import Function
from tpreport.capture.recorder import Recorder

_LOSS = "the report will lack torch.compile's autotuning results"
_TRIALS_LOSS = "the report will count torch.compile's autotune trials as ordinary launches"


class _Benchmark(NamedTuple):
    """A method whose launches serve only to time whole candidate kernels against each other."""

    module: str  # within torch._inductor
    owner: str
    method: str


_BENCHMARKS = (
    _Benchmark("autotune_process", "BenchmarkRequest", "benchmark"),  # templates, also in tuning processes
    _Benchmark("select_algorithm", "TritonTemplateCaller", "benchmark"),  # templates, under the profiler
    _Benchmark("codegen.subgraph", "SubgraphChoiceCaller", "benchmark"),
    _Benchmark("codegen.triton", "TritonScheduling", "benchmark_codegened_module"),  # fusions
    _Benchmark("codegen.triton", "TritonScheduling", "benchmark_combo_kernel"),
    _Benchmark("codegen.multi_kernel", "MultiKernelCall", "benchmark_sub_kernels"),
)


def install(recorder: Recorder) -> None:
    recorder.patches.attach(
        "torch._inductor.runtime.triton_heuristics",
        lambda module: _hook_configs(recorder, module.CachingAutotuner),
        _LOSS,
    )
    for benchmark in _BENCHMARKS:
        hook = partial(_hook_benchmark, recorder, benchmark)
        recorder.patches.attach(f"torch._inductor.{benchmark.module}", hook, _TRIALS_LOSS)


def _hook_configs(recorder: Recorder, autotuner_type: type) -> None:
    @recorder.patches.wrap(autotuner_type, "bench", _TRIALS_LOSS)
    def _(bench: Function) -> Function:
        def wrapper(autotuner: Any, launcher: Any, /, *args: Any, **kwargs: Any) -> Any:
            return recorder.autotuning.trial(
                autotuner, launcher.config, lambda: bench(autotuner, launcher, *args, **kwargs)
            )

        return wrapper

    def record_winner(tune: Function) -> Function:
        def wrapper(autotuner: Any, /, *args: Any, **kwargs: Any) -> Any:
            best = tune(autotuner, *args, **kwargs)
            if recorder.active:
                with recorder.journal.guard("An autotuning"):
                    winner = best or autotuner.launchers[0]
                    recorder.autotuning.inductor_tuned(autotuner, winner.config)
            return best

        return wrapper

    recorder.patches.wrap(autotuner_type, "autotune_to_one_config", _LOSS)(record_winner)
    recorder.patches.wrap(autotuner_type, "coordinate_descent_tuning", _LOSS)(record_winner)


def _hook_benchmark(recorder: Recorder, benchmark: _Benchmark, module: Any) -> None:
    @recorder.patches.wrap(getattr(module, benchmark.owner), benchmark.method, _TRIALS_LOSS)
    def _(measure: Function) -> Function:
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            return recorder.autotuning.trial(None, None, lambda: measure(*args, **kwargs))

        return wrapper
