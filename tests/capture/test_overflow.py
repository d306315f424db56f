"""Past its budget a log stops growing, and keeps exact counts, each compilation and the latest launches."""

import shutil
import signal
from itertools import takewhile

from helpers import Page, by_name, cli, counts, page_of, records, write_records

import tpreport

LONG_JOB = """
    import os, shutil
    for turn in range(60_000):
        if turn == 20_000:
            shutil.copytree("logs", "earlier")
            launch(64)
            try:
                launch(100)
            except Exception:
                pass
        launch()
    launch(256)
    os.kill(os.getpid(), 9)
"""


def test_a_long_job_that_is_killed(run_light, tmp_path):
    run_light(LONG_JOB, "--log-budget", "64kB", status=-signal.SIGKILL)
    logs = tmp_path / "logs"
    assert sum(path.stat().st_size for path in logs.iterdir()) < 350_000  # all of it would take 750 kB
    [kernel] = tpreport.read(logs).kernels
    assert (len(kernel.variants), len(kernel.launches)) == (4, 60_002)
    assert sum(variant.error is not None for variant in kernel.variants) == 1
    launches = list(kernel.launches)
    assert not any(launch.call.thinned for launch in launches[:1000] + launches[-1000:])
    assert launches[-1].call.arguments["BLOCK"].value == 256
    assert any(launch.call.arguments["BLOCK"].value == 64 for launch in launches if not launch.call.thinned)

    built = tpreport.build(logs, tmp_path / "site")
    thinned = by_name(built.report.kernels)["fill"].thinned_launches
    assert thinned == sum(launch.call.thinned for launch in launches) > 30_000
    assert f"{thinned:,} launches in the middle of the run" in Page(tmp_path / "site/index.html").text
    assert f"leave out {thinned:,}" in Page(page_of(tmp_path / "site", "fill")).text

    number = next(launch.number for launch in launches if launch.call.thinned)
    refused = cli("reproduce", logs, "--launch", number, "-o", tmp_path / "script", status=2)
    assert "passed its budget" in refused.stderr
    cli("export", logs, "-o", tmp_path / "export")
    assert counts(tpreport.read(tmp_path / "export"))["fill"][1] == 60_002

    summary = records(logs, "*.thinned.ndjson")
    header, *definitions = takewhile(lambda one: isinstance(one, list) or one.get("type") != "thinned", summary)
    write_records(logs / "next.thinned.partial", [header | {"segment": header["segment"] + 1}, *definitions])
    shutil.copytree(tmp_path / "earlier", logs / "earlier")
    assert counts(tpreport.read(logs)) == {"fill": (4, 60_002)}
