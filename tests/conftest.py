import fcntl
import os
import shutil
import tarfile
from pathlib import Path

import pytest
from helpers import PROGRAMS, record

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
            options = ["--target", target, "--statistics", "--blobs"]
            caches = {"TRITON_CACHE_DIR": folder / "triton", "TORCHINDUCTOR_CACHE_DIR": folder / "inductor"}
            record(folder / "logs", program, *arguments, options=options, status=status, cwd=sources, env=caches)
            for path in (sources, *caches.values()):
                shutil.rmtree(path, ignore_errors=True)

        return once("-".join([Path(program).stem, target, *arguments]), make) / "logs"

    return get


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
