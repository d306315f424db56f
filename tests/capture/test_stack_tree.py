"""Stacks are found from marks on frames, and stored as a tree."""

from helpers import by_name

import tpreport


def stacks_of_launches(logs):
    """Without Triton's own frames."""
    run = tpreport.read(logs)
    stacks = (run.stacks[launch.call.stack] for launch in by_name(run.kernels)["fill"].launches)
    return [[frame for frame in stack if "/triton/" not in frame.file] for stack in stacks]


def test_thousands_of_deep_call_sites_take_a_few_bytes_a_launch(run_light, tmp_path):
    result = run_light("""
        import glob, os
        size = lambda: sum(map(os.path.getsize, glob.glob("logs/*")))
        exec("def step():\\n" + "    launch()\\n" * 2000)
        def descend(depth):
            return descend(depth - 1) if depth else step()
        for turn in range(22):
            if turn == 2:
                before = size()
            descend(40)
        print((size() - before) / (20 * 2000))
    """)
    assert float(result.stdout) <= 20
    stacks = stacks_of_launches(tmp_path / "logs")
    assert [stack[-2].line for stack in stacks] == list(range(2, 2002)) * 22
    assert all(sum(frame.name == "descend" for frame in stack) == 41 for stack in stacks[::97])


def test_a_generator_is_seen_under_whoever_resumes_it(run_light, tmp_path):
    run_light("""
        def launching():
            while True:
                yield launch()
        shared = launching()
        def first():
            next(shared)
        def second():
            next(shared)
        for caller in (first, second, first):
            caller()
    """)
    assert [stack[-3].name for stack in stacks_of_launches(tmp_path / "logs")] == ["first", "second", "first"]


def test_a_tracer_keeps_its_frames_and_no_frame_is_kept_alive(run_light):
    run_light("""
        import sys, weakref
        lines = []
        def tracer(frame, event, argument):
            if frame.f_code.co_name == "traced":
                lines.append(event)
                return tracer
        def traced():
            launch()
            launch()
        def holding():
            local = Pointer()
            launch()
            return weakref.ref(local)
        assert holding()() is None
        sys.settrace(tracer)
        traced()
        sys.settrace(None)
        assert lines == ["call", "line", "line", "return"], lines
    """)
