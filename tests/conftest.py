import fcntl
import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from helpers import PROGRAMS, execute, light_program, need, record

import tpreport


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """once(name, make) gives a folder that `make` filled, one time for all of xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def get(name, make):
        with open(base / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (base / f"{name}.done").exists():
                shutil.rmtree(base / name, ignore_errors=True)
                (base / name).mkdir()
                make(base / name)
                (base / f"{name}.done").touch()
        return base / name

    return get


@pytest.fixture(scope="session", autouse=True)
def own_caches(once):
    """Compilations start cold, and the user's caches stay untouched."""
    folder = once("caches", lambda folder: None)
    os.environ.update(TRITON_CACHE_DIR=str(folder / "triton"), TORCHINDUCTOR_CACHE_DIR=str(folder / "inductor"))


@pytest.fixture(scope="session")
def recorded(once):
    """recorded(program, target, *arguments) gives its logs. The sources that it ran from are then deleted."""

    def get(program, target, *arguments, status=0):
        def make(folder):
            sources = shutil.copytree(PROGRAMS, folder / "sources")
            options = ["--target", target, "--statistics", "--blobs", "--blob-limit", "1MB"]
            caches = {"TRITON_CACHE_DIR": folder / "triton", "TORCHINDUCTOR_CACHE_DIR": folder / "inductor"}
            record(folder / "logs", program, *arguments, options=options, status=status, cwd=sources, env=caches)
            for path in (sources, *caches.values()):
                shutil.rmtree(path, ignore_errors=True)

        return once("-".join([Path(program).stem, target, *arguments]), make) / "logs"

    return get


@pytest.fixture
def run_light(tmp_path):
    """run_light(text, *options) records a `light_program` for sm_90 into tmp_path/logs."""

    def run(text, *options, arguments=(), **others):
        script = light_program(tmp_path, text)
        return record("logs", script, *arguments, options=["--target", "sm_90", *options], cwd=tmp_path, **others)

    return run


@pytest.fixture(scope="session")
def site_of(once):
    return lambda logs: once(f"site-{logs.parent.name}-{logs.name}", lambda folder: tpreport.build(logs, folder))


@pytest.fixture(scope="session")
def corpus_folder():
    if not os.environ.get("TPREPORT_CORPUS"):
        pytest.skip("TPREPORT_CORPUS does not name a corpus of tritonparse logs")
    return Path(os.environ["TPREPORT_CORPUS"])


@pytest.fixture(scope="session")
def corpus(once, corpus_folder):
    def unpack(folder):
        with tarfile.open(corpus_folder / "traces.tar.xz") as tar:
            tar.extractall(folder, filter="data")

    return once("corpus", unpack)


@pytest.fixture(scope="session")
def peer_logs(once):
    """small.py, as the real tritonparse recorded it."""

    def make(folder):
        execute(sys.executable, "under_peer.py", folder / "logs", "sm_90", "small.py", cwd=PROGRAMS)

    return once("peer", make) / "logs"


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    need(path, "Chromium")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def page(chromium):
    """A page that fails its test on a console error or a request that leaves the machine."""
    context = chromium.new_context(
        viewport={"width": 1500, "height": 900}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []
    page.set_default_timeout(15_000)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
    yield page
    context.close()
    assert faults == []
