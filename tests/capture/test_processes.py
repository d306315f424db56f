"""Recording across threads, child processes and nested recordings."""

from helpers import counts, record

import tpreport


def test_threads_fork_and_spawn_record_each_launch_once(run_python):
    run, _ = run_python("""
        import multiprocessing, threading
        def many():
            for n in range(200):
                launch(16 * (n + 1))

        if __name__ == "__main__":
            with tpreport.record(logs, target="sm_90"):
                launch()
                workers = [multiprocessing.get_context(way).Process(target=many) for way in ("fork", "spawn") * 2]
                workers += [threading.Thread(target=many) for _ in range(4)]
                for worker in workers:
                    worker.start()
                for worker in workers:
                    worker.join()
    """)
    assert counts(run) == {"add": (1, 1601)}
    assert run.skipped_records == 0
    assert len(run.processes) == 5
    assert run.endings == []


def test_a_recording_inside_a_run_into_the_same_folder(script, tmp_path):
    path = script("""
        launch()
        with tpreport.record(logs):
            launch()
        launch()
    """)
    record(tmp_path / "logs", path, tmp_path / "logs")
    assert counts(tpreport.read(tmp_path / "logs")) == {"add": (1, 3)}
