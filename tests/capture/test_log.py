"""What a long recording costs in disk and memory."""

import sys

from helpers import NO_COVERAGE, execute

import tpreport


def test_repeats_are_small_and_memory_stays_flat(run_python):
    run, result = run_python("""
        import pathlib

        def size():
            return sum(path.stat().st_size for path in pathlib.Path(logs).iterdir())

        with tpreport.record(logs, target="sm_90"):
            launch()
            start = size()
            for _ in range(1000):
                launch()
            print((size() - start) / 1000)
            for round in range(3):
                most = 0
                for n in range(40_000):
                    launch(16 * (round * 40_000 + n + 1))
                    if n % 1000 == 0:
                        most = max(most, sys.getallocatedblocks())
                print(most)
    """)
    per_launch, first, _, last = map(float, result.stdout.split())
    assert per_launch <= 40
    assert last - first < 10_000
    sizes = [launch.call.arguments["n"].value for launch in run.kernels[0].launches]
    assert sizes[1001:] == list(range(16, 16 * 120_001, 16))


def test_a_full_disk_gives_one_warning(script, tmp_path):
    path = script("""
        import resource
        with tpreport.record(logs, target="sm_90"):
            launch()
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
            for _ in range(20_000):
                launch()
        print("finished")
    """)
    result = execute(sys.executable, path, tmp_path / "logs", env=NO_COVERAGE)
    assert result.stdout == "finished\n"
    assert result.stderr.count("tpreport:") == 1
    assert 1000 < len(tpreport.read(tmp_path / "logs").kernels[0].launches) < 20_000
