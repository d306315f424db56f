"""The hooks leave Triton as they found it, and other tools' hooks at work."""

from helpers import counts


def test_start_late_stop_and_restore(run_python):
    run, _ = run_python("""
        from triton.compiler.compiler import ASTSource, CompiledKernel
        from triton.runtime.autotuner import Autotuner
        from tpreport.capture import patches, standin
        standin.install("sm_90", patches.Patches())

        def state():
            classes = [dict(vars(kind)) for kind in (ASTSource, CompiledKernel, Autotuner)]
            hooks = triton.knobs.runtime.launch_enter_hook, triton.knobs.compilation.listener
            return classes, hooks, dict(os.environ), list(sys.meta_path)

        launch()
        before = state()
        recording = tpreport.record(logs).start()
        launch()
        launch()
        recording.stop()
        assert state() == before
        launch()
    """)
    assert counts(run) == {"add": (1, 2)}
    [variant] = run.kernels[0].variants
    assert "ld.global" in variant.stage("ptx")
    assert variant.definitions[0].source.startswith("def add(")
    assert run.kernels[0].endings == []


def test_other_listeners_and_launch_metadata_keep_working(run_python):
    run, result = run_python("""
        from zoo import fill
        triton.knobs.compilation.listener = lambda **event: print("compiled", event["src"].name)
        triton.knobs.runtime.launch_enter_hook = lambda metadata: print(metadata.get()["name"])
        with tpreport.record(logs, target="sm_90"):
            fill[(1,)](x, 1.0, N=128)
    """)
    assert result.stdout == "compiled fill\nfill [n=128]\n"
    assert counts(run) == {"fill": (1, 1)}
