"""User names, host names and private folders reach no output."""

import json
import re
import socket
import sys

import pytest
from helpers import cli, contents, decoded, page_of, program, record, records, run_scripts, write_records

TWO_HELPERS_AND_A_FAILURE = """
    import runpy

    def helper(name):
        return runpy.run_path(os.path.expanduser(f"~/{name}/util.py"), run_name=name)["f"]

    one, two = helper("one"), helper("two")
    WHO = tl.constexpr("no")

    @triton.jit(debug=True)
    def checked(x_ptr, WHERE: tl.constexpr):
        x = tl.load(x_ptr + tl.arange(0, 128))
        tl.device_assert(x > 0, "positive")
        tl.store(x_ptr + tl.arange(0, 128), one(two(x)))

    @triton.jit
    def broken(x_ptr):
        tl.static_assert(False, WHO)

    checked[(1,)](torch.ones(128), os.path.expanduser("~/data.bin")); owner = "zephyrine"
    broken[(1,)](torch.ones(1))
"""

AN_ASSERTION_THAT_NAMES_ITS_FILE = """
    MESSAGE = tl.constexpr(f"not positive in {__file__}")

    @triton.jit(debug=True)
    def checked(x_ptr, BLOCK: tl.constexpr):
        x = tl.load(x_ptr + tl.arange(0, BLOCK))
        tl.device_assert(x > 0, MESSAGE)
        tl.store(x_ptr + tl.arange(0, BLOCK), x + 1)

    checked[(1,)](torch.ones(256), int(sys.argv[1]))
"""


@pytest.fixture
def home(tmp_path):
    return tmp_path / "zephyrine"


@pytest.fixture
def work(home):
    folder = home / "secret projé"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def variables(home):
    return {
        "HOME": home,
        "USER": "zephyrine",
        "LOGNAME": "zephyrine",
        "MY_TOKEN": "hunter2",
        "TRITON_CACHE_DIR": home / "cache",
    }


@pytest.fixture
def leaks(tmp_path):
    """leaks(texts) gives each secret that they hold, with the text around it."""
    secrets = ["zephyrine", "secret proj", "hunter2", str(tmp_path.parent), sys.prefix, sys.base_prefix + "/lib"]
    if len(socket.gethostname()) > 9:  # a shorter name may turn up by chance
        secrets.append(socket.gethostname())

    def find(texts):
        return {secret: around(secret, text) for text in texts for secret in secrets if secret in text}

    return find


def around(secret, text):
    start = max(text.index(secret) - 80, 0)
    return text[start : start + 200]


def texts_in(folder):
    return [text for name, data in contents(folder).items() for text in decoded(name, data)]


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_nothing_private_reaches_the_output(target, home, work, variables, leaks, tmp_path):
    for factor, folder in enumerate((work, home / "one", home / "two"), 2):
        folder.mkdir(exist_ok=True)
        (folder / "util.py").write_text(f"import triton\n@triton.jit\ndef f(x): return x * {factor}.5\n")
    script = program(work, TWO_HELPERS_AND_A_FAILURE)
    record("logs", script, options=["--target", target, "--sass", "--blobs"], cwd=work, env=variables, status=1)
    (work / "logs/dedicated_log_triton_trace_zephyrine_.ndjson").write_text("garbage")

    for output in ("site", "report.zip", "report.html"):
        cli("build", work / "logs", "-o", tmp_path / "out" / output)
    assert leaks(texts_in(tmp_path / "out")) == {}

    # Files of one name stay apart, alike in the page and in its data.
    site = tmp_path / "out/site"
    files = ["dir2/util.py", "program.py", "util.py"]
    assert sorted(re.findall(r'data-file="(.*?)"', page_of(site, "checked").read_text())) == files
    [data_script] = [path.read_text() for path in (site / "data").iterdir() if "util" in path.read_text()]
    assert sorted(json.loads(data_script.partition(",")[2].removesuffix(");\n"))["files"]) == files

    [(_, printed)] = run_scripts((site / "reproducers").glob("checked-*.py"), "--compile-only").values()
    assert "same code: yes" in printed

    cli("build", work / "logs", "-o", tmp_path / "kept", "--keep-paths")
    assert {"zephyrine", "secret proj"} <= leaks(texts_in(tmp_path / "kept")).keys()


def test_a_comparison_of_ir_shows_no_private_folder(work, variables, leaks, tmp_path):
    script = program(work, AN_ASSERTION_THAT_NAMES_ITS_FILE)
    for block in ("128", "256"):
        record(block, script, block, cwd=work, env=variables)

    cli("build", work / "256", "--baseline", work / "128", "-o", tmp_path / "site")
    assert "not positive in" in (tmp_path / "site/report.json").read_text()
    assert leaks(texts_in(tmp_path / "site")) == {}

    printed = cli("diff", work / "128", work / "256", "--ir").stdout
    assert "not positive in" in printed
    assert leaks([printed]) == {}


@pytest.mark.parametrize("name", ["llama", "zoo", "amd-gfx942", "launch-only"])
def test_corpus_paths_are_removed(name, corpus, site_of):
    for file, data in contents(site_of(corpus / name)).items():
        for text in decoded(file, data):
            assert not re.search("/home/|/scratch/|/storage/|dev/project", text), file


def test_only_the_terminal_shows_a_damaged_logs_private_name(peer_logs, tmp_path):
    name = "dedicated_log_triton_trace_zephyrine_rank_none_pid_1_host_bigbox_.ndjson"
    write_records(tmp_path / "logs" / name, [*records(peer_logs), "garbage"])
    assert name in cli("build", tmp_path / "logs", "-o", tmp_path / "site").stderr
    assert not [file for file, data in contents(tmp_path / "site").items() if re.search(b"zephyrine|bigbox", data)]
