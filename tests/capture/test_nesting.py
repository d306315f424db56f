"""A recording inside a recorded program."""

from helpers import counts

import tpreport


def test_the_inner_recording_and_its_children_keep_the_outer_target(run_light, tmp_path):
    run_light("""
        import subprocess, sys, tpreport
        if sys.argv[1:]:
            launch()
        else:
            with tpreport.record("inner"):
                launch()
                subprocess.run([sys.executable, __file__, "child"], check=True)
            launch()
    """)
    inner = tpreport.read(tmp_path / "inner")
    assert counts(inner) == {"fill": (1, 2)}
    assert [(variant.target, variant.dry) for variant in inner.kernels[0].variants] == [("sm_90", True)]
