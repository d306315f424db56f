"""Captures and replays, with a stand-in for torch's CUDAGraph. tests/gpu has the real one."""

from helpers import Page, page_of

import tpreport

STAND_IN = """
        class Graph:
            capturing = False
            def capture_begin(self):
                Graph.capturing = True
            def capture_end(self):
                Graph.capturing = False
            def replay(self):
                pass

        def captured(*sizes):
            graph = Graph()
            graph.capture_begin()
            for size in sizes:
                size.replay() if isinstance(size, Graph) else launch(size)
            graph.capture_end()
            return graph

        def pretend():
            triton.runtime.driver.active.get_current_stream = lambda device=None: 7
            torch.cuda.is_current_stream_capturing = lambda: Graph.capturing
            torch.cuda.is_initialized = lambda: True
            torch.cuda.get_device_name = lambda: "a GPU"
            torch.cuda.synchronize = lambda: None

        torch.cuda.graphs.CUDAGraph = Graph
"""


def test_each_replay_counts_and_no_capture_does(run_python, tmp_path):
    text = """
        with tpreport.record(logs, target="sm_90"):
            pretend()
            launch(16)
            small, large, unused = captured(32, 48), captured(512), captured(1024)
            both = captured(small, large)
            for graph in (small, large, small, both):
                graph.replay()
    """
    run, _ = run_python(STAND_IN + text)
    calls = [launch.call for launch in run.kernels[0].launches]
    assert [call.arguments["n"].value for call in calls] == [16, 32, 48, 512, 32, 48, 32, 48, 512]
    assert [call.replayed for call in calls] == [False] + [True] * 8
    assert not run.notes
    assert tpreport.build(tmp_path / "logs", tmp_path / "site").report.kernels[0].replayed_launches == 8
    assert "CUDA graph replays made 8 of them" in Page(page_of(tmp_path / "site", "add")).text


def test_replays_that_cannot_be_seen_are_named(run_python):
    text = """
        earlier = captured()
        with tpreport.record(logs, target="sm_90"):
            pretend()
            earlier.replay()
            Graph.capturing = True  # by some other library
            launch()
            Graph.capturing = False
    """
    run, _ = run_python(STAND_IN + text)
    assert [launch.call.captured for launch in run.kernels[0].launches] == [True]
    assert ["before recording began" in note for note in run.notes] == [True, False]
    assert "not torch's" in run.notes[1]
