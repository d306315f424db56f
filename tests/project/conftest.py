import shutil

import pytest
from helpers import ROOT, execute, need


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """The working tree's files, less the ignored ones, as a repository of their own."""
    folder = tmp_path_factory.mktemp("checkout")
    listing = execute("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    execute("git", "init", cwd=folder)
    execute("git", "add", "--all", cwd=folder)
    execute("git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", "commit", "-m", "all", cwd=folder)
    return folder


@pytest.fixture
def actionlint(checkout):
    """actionlint(text) gives its complaints about a workflow of this repository."""
    need(shutil.which("actionlint"), "actionlint")

    def complaints(text):
        path = checkout / ".github/workflows/under-test.yml"
        path.write_text(text)
        result = execute("actionlint", path, cwd=checkout, status=None)
        path.unlink()
        return result.stdout + result.stderr

    return complaints
