"""A later run of a command supersedes the earlier one. All else adds up."""

import sys

import pytest
from helpers import EXAMPLE_LOGS, Page, cli, counts, execute, light_program, records, report, write_records

import tpreport


def test_a_fixed_failure_leaves_the_report_but_not_the_folder(run_light, tmp_path):
    logs = tmp_path / "logs"
    run_light("launch(BLOCK=100)", status=1)
    cli("build", logs, "-o", tmp_path / "site", "--fail-on", "error", status=1)
    before = {path: path.read_bytes() for path in logs.iterdir()}
    run_light("launch()")
    assert all(path.read_bytes() == data for path, data in before.items())

    cli("build", logs, "-o", tmp_path / "site", "--fail-on", "error")
    assert "Left out: 1 earlier run" in Page(tmp_path / "site/index.html").text
    cli("build", logs, "-o", tmp_path / "site", "--fail-on", "error", "--all-runs", status=1)
    assert report(logs, "--all-runs")["notes"] == []
    assert counts(tpreport.read(logs)) == {"fill": (1, 1)}
    assert counts(tpreport.read(logs, all_runs=True)) == {"fill": (2, 1)}


def test_other_arguments_targets_and_ranks_add_up(run_light, tmp_path):
    run_light("launch()", env={"RANK": 0})
    run_light("launch()", env={"RANK": 1})
    run_light("launch()", "--target", "sm_80", env={"RANK": 1})
    run_light("launch()", arguments=["--big"], env={"RANK": 1})
    assert counts(tpreport.read(tmp_path / "logs")) == {"fill": (2, 4)}


def test_all_recordings_of_one_program_are_one_run(tmp_path):
    text = """
        import multiprocessing, tpreport

        def step():
            with tpreport.record("logs", target="sm_90"):
                launch()

        if __name__ == "__main__":
            step()
            step()
            for _ in range(2):
                worker = multiprocessing.get_context("spawn").Process(target=step)
                worker.start()
                worker.join()
    """
    for _ in range(2):
        execute(sys.executable, light_program(tmp_path, text), cwd=tmp_path)
        assert counts(tpreport.read(tmp_path / "logs")) == {"fill": (1, 4)}


def one_run(number, start, host, rank):
    """The AMD example, as if the one command had been run then and there."""
    header = {"id": f"p{number}", "run": f"r{number}", "command": "c", "host": host, "rank": rank}
    header |= {"run_start": start, "start": start + 1}
    items = records(EXAMPLE_LOGS, "amd*")
    return [item | header if "tpreport" in item else item for item in items]


@pytest.mark.parametrize(
    ("runs", "kept"),
    [
        ([(0, "a", None), (9000, "a", None)], ["p1"]),
        ([(0, "a", None), (1, "a", None)], ["p0", "p1"]),  # at the same time
        ([(0, "a", None), (9000, "b", None)], ["p0", "p1"]),  # another node
        ([(0, "a", 0), (9000, "b", 0)], ["p0", "p1"]),  # single jobs on two nodes
        ([(0, "a", 0), (0, "b", 1), (9000, "c", 0), (9000, "d", 1)], ["p2", "p3"]),  # one job, placed anew
    ],
)
def test_which_runs_stay(runs, kept, tmp_path):
    for number, run in enumerate(runs):
        write_records(tmp_path / str(number), one_run(number, *run))
    assert sorted(process.id for process in tpreport.read(tmp_path).processes) == kept
