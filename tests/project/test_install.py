"""Each way to get tpreport works away from this checkout, on the Python that runs the tests."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from helpers import EXAMPLE_LOGS, PROGRAMS, Page, check_links, execute, page_of


def new_venv(folder, *options):
    execute(sys.executable, "-m", "venv", *options, folder)
    return folder / "bin"


@pytest.fixture(autouse=True)
def no_borrowed_packages(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """A Python with the tests' libraries, torch and Triton among them, but no tpreport.

    The checkout is installed by a .pth file, and those are not read in a folder that a .pth file names.
    """
    folder = tmp_path_factory.mktemp("bare")
    python = new_venv(folder, "--without-pip") / "python"
    [packages] = folder.glob("lib/*/site-packages")
    libraries = Path(find_spec("torch").origin).parent.parent
    (packages / "libraries.pth").write_text(os.fspath(libraries))
    assert "No module named 'tpreport" in execute(python, "-I", "-c", "import tpreport.cli", status=1).stderr
    return python


@pytest.fixture(params=["wheel", "git URL"])
def package(request, checkout, tmp_path):
    if request.param == "git URL":
        return f"git+{checkout.as_uri()}"
    execute(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", checkout)
    [wheel] = tmp_path.glob("dist/*.whl")
    return wheel


def test_an_install_without_torch_records_and_builds(package, bare_python, tmp_path):
    tools = new_venv(tmp_path / "venv")
    execute(tools / "pip", "install", "--no-compile", package)

    def tpreport(*arguments, **options):
        return execute(tools / "tpreport", *arguments, cwd=tmp_path, **options)

    tpreport("build", EXAMPLE_LOGS, "-o", "example")
    assert check_links(tmp_path / "example")
    assert "needs Triton" in tpreport("info", EXAMPLE_LOGS, "--assemble", status=2).stderr

    shutil.copytree(PROGRAMS, tmp_path / "programs")
    tpreport("run", "-o", "logs", "--target", "sm_90", "--", bare_python, "programs/small.py")
    tpreport("build", "logs", "-o", "site")
    assert check_links(tmp_path / "site")
    assert "def activate" in Page(page_of(tmp_path / "site", "activate")).text


def test_a_clone_builds_without_being_installed(checkout, bare_python, tmp_path):
    execute(bare_python, "-m", "tpreport", "build", "site_example/logs", "-o", tmp_path / "site", cwd=checkout)
    assert check_links(tmp_path / "site")
