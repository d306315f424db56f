"""Installing, the README's commands, and the CI recipes."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from helpers import EXAMPLE_LOGS, ROOT, Page, check_links, cli, execute, need

from tpreport.analysis import findings

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The working tree's tracked files, as a repository of their own."""
    folder = tmp_path_factory.mktemp("checkout")
    for name in execute("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split(
        "\0"
    )[:-1]:
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    execute(
        "sh",
        "-c",
        "git init -q && git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm all",
        cwd=folder,
    )
    return folder


def test_a_wheel_and_a_git_url_build_a_site_without_torch(checkout, tmp_path):
    execute(sys.executable, "-m", "build", "--outdir", tmp_path, checkout)
    execute(sys.executable, "-m", "venv", tmp_path / "venv")
    tools = tmp_path / "venv/bin"
    for source in (next(tmp_path.glob("*.whl")), f"git+{checkout.as_uri()}"):
        execute(tools / "pip", "install", "-q", "--no-compile", source)
        execute(tools / "tpreport", "build", EXAMPLE_LOGS, "-o", "site", cwd=tmp_path)
        assert check_links(tmp_path / "site")
        assert "needs Triton" in execute(tools / "tpreport", "info", EXAMPLE_LOGS, "--assemble", status=2).stderr
        execute(tools / "pip", "uninstall", "-qy", "tpreport")


def test_the_readmes_commands(tmp_path):
    """The example program stands in for the reader's; it ends in a compile error."""
    shutil.copy(ROOT / "site_example/program.py", tmp_path / "train.py")
    lines = re.findall(r"(?m)^tpreport .*", (ROOT / "README.md").read_text())
    assert len(lines) >= 5
    for line in lines:
        words = [sys.executable if word == "python" else word for word in shlex.split(line, comments=True)[1:]]
        if words[0] == "run" and "--target" not in words:
            words[1:1] = ["--target", "sm_90"]
        cli(*words, cwd=tmp_path, status=int(words[0] == "run" or "--fail-on" in words))
    assert "add_bias" in Page(tmp_path / "site/index.html").text and (tmp_path / "report.html").exists()


def test_the_manual_covers_every_rule_and_option():
    rules = set(re.findall(r'Finding\(\s*"([a-z-]+)"', Path(findings.__file__).read_text()))
    assert rules == {path.stem for path in (ROOT / "templates/findings").iterdir()}
    assert rules == set(re.findall(r"findings/([a-z-]+)\.md", (ROOT / "docs/findings.md").read_text()))
    manual = (ROOT / "docs/reference.md").read_text()
    for command in ("build", "run", "info", "reproduce", "diff", "extract", "export"):
        assert {
            option for option in re.findall(r"--[a-z-]+", cli(command, "--help").stdout) if option not in manual
        } <= {"--help"}


def test_workflows_pass_actionlint(checkout):
    need(shutil.which("actionlint"), "actionlint")
    (checkout / ".github/workflows").mkdir(parents=True)
    for name in ("artifact.yml", "pages.yml"):  # as a local action, its inputs and metadata are checked too
        (checkout / ".github/workflows" / name).write_text(
            (ROOT / "docs/ci" / name).read_text().replace("OWNER/tpreport@main", "./")
        )
    assert execute("actionlint", cwd=checkout).stdout == ""


@pytest.mark.parametrize("name", ["artifact.yml", "pages.yml", "gitlab.yml"])
def test_the_recipes_record_step(name, tmp_path):
    [line] = re.findall(r"tpreport run .*", (ROOT / "docs/ci" / name).read_text())
    (tmp_path / "kernels.py").write_text(
        (ROOT / "site_example/program.py").read_text().replace("    add_bias[", "    # ")
    )
    execute("bash", "-c", line, cwd=tmp_path)
    assert "matmul" in cli("info", tmp_path / "logs").stdout


def test_the_actions_shell_steps(checkout, tmp_path):
    values = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
    values |= {
        "inputs.logs": EXAMPLE_LOGS,
        "inputs.baseline": EXAMPLE_LOGS,
        "inputs.fail-on": "regression error",
        "inputs.title": "$(boom) 'x'",
    }
    runner = {
        "RUNNER_TEMP": tmp_path,
        "GITHUB_ACTION_PATH": checkout,
        "GITHUB_STEP_SUMMARY": "summary",
        "GITHUB_OUTPUT": "outputs",
    }
    statuses = []
    for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
        variables = {name: values[text.strip("${} ")] for name, text in step.get("env", {}).items()}
        statuses.append(
            execute(
                "bash", "-eo", "pipefail", "-c", step["run"], cwd=tmp_path, env=runner | variables, status=None
            ).returncode
        )
        if step.get("id"):
            values["steps.build.outputs.status"] = (tmp_path / "outputs").read_text().strip().removeprefix("status=")
    assert statuses == [0, 0, 1]
    assert "$(boom) 'x'" in Page(tmp_path / "site/index.html").text
    assert "**failed** (error) in add\\_bias" in (tmp_path / "summary").read_text()
