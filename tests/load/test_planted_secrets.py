"""Secrets that lie around a kernel reach no output, however it is packed."""

import re

import pytest
from helpers import by_name, cli, contents, decoded, record, report, run_scripts
from hypothesis import given, settings
from hypothesis import strategies as st

PROGRAM = """
import dataclasses, os, torch, triton, triton.language as tl

secret = lambda name: os.environ["PLANT_" + name]
CONFIG = {"block": 64, "key": secret("DICT")}
MESSAGE = tl.constexpr(f"see {secret('PATH')}/tables.bin or '{secret('SPACED')}/t.bin'")

@dataclasses.dataclass(frozen=True)
class Options:
    scale: float
    token: str

@triton.constexpr_function
def block():
    return CONFIG["block"]

@triton.autotune([triton.Config({}, num_warps=warps) for warps in (1, 2)], key=["OPTIONS"])
@triton.jit(debug=True)
def works(x, OPTIONS: tl.constexpr):
    i = tl.arange(0, block())  # tuned on COMMENT_PATH/notes.txt
    tl.device_print("/data/rows/first", i)
    tl.device_assert(tl.load(x + i) >= 0, MESSAGE)
    tl.store(x + i, OPTIONS.scale)

@triton.jit
def fails(x):
    tl.static_assert(False, MESSAGE)

whole = torch.frombuffer(bytearray(256) + secret("STORAGE").encode().ljust(256), dtype=torch.float32)
works[(1,)](whole[:64], Options(2.0, secret("FIELD")))
try:
    raise ConnectionError(secret("HANDLED"))
except ConnectionError:
    try:
        fails[(1,)](whole[:64])
    except triton.CompilationError:
        pass
raise RuntimeError(secret("UNCAUGHT"))
"""
PLACES = ["DICT", "FIELD", "STORAGE", "HANDLED", "UNCAUGHT", "PATH", "SPACED", "FOLDER", "COMMENT", "ARGUMENT", "USER"]


def spelt_by_numbers(text):
    """AMD's code holds a message as a row of numbers, each of four or eight characters."""
    words = [int(number) % 2**64 for number in re.findall(r"store i64 (-?\d+)", text)]
    words += [int(digits, 16) for digits in re.findall(r"0x([0-9a-f]{8})\b", text)]
    return "".join(word.to_bytes(8, "little").rstrip(b"\0").decode("latin-1") for word in words)


def found(secrets, texts):
    """Half a secret is a leak too."""
    texts = [*texts, *map(spelt_by_numbers, texts)]
    everything = "\n".join(texts)
    return {place for place, secret in secrets.items() if secret[:8] in everything or secret[8:] in everything}


def texts_in(folder):
    return [text for name, data in contents(folder).items() for text in decoded(name, data)]


def plant(secrets, root, target, folder):
    work = folder / f"{secrets['FOLDER']} é"
    work.mkdir()
    (work / "program.py").write_text(PROGRAM.replace("COMMENT_PATH", f"/{root}/{secrets['COMMENT']}"))
    variables = {f"PLANT_{place}": secret for place, secret in secrets.items()}
    variables["PLANT_PATH"] = f"/{root}/{secrets['PATH']}"
    variables["PLANT_SPACED"] = f"/{root}/team drive/{secrets['SPACED']}"
    variables |= {"USER": secrets["USER"], "LOGNAME": secrets["USER"]}
    options = ["--target", target, "--blobs", "--sass"]
    record(folder / "logs", "program.py", secrets["ARGUMENT"], options=options, cwd=work, env=variables, status=1)
    return folder / "logs"


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
@settings(derandomize=True, deadline=None, max_examples=2, database=None)
@given(random=st.randoms(use_true_random=True), root=st.sampled_from(["projects", "mnt", "x"]))
def test_no_planted_secret_is_found(random, root, target, tmp_path_factory):
    secrets = {place: "".join(random.choices("bcdfghjklmnpqrstvwxz", k=16)) for place in PLACES}
    folder = tmp_path_factory.mktemp("planted")
    logs = plant(secrets, root, target, folder)
    out = folder / "out"
    for name in ("site", "report.zip", "report.html"):
        cli("build", logs, "-o", out / name, "--baseline", logs, "--summary", out / "summary.md")
    cli("reproduce", logs, "--kernel", "works", "-o", out / "script")
    printed = [cli("info", logs).stdout, cli("info", logs, "--json").stdout]
    assert found(secrets, texts_in(out) + printed) == set()

    cli("build", logs, "-o", folder / "kept", "--keep-paths")  # so the search does find what is there
    assert found(secrets, texts_in(folder / "kept")) == {"PATH", "SPACED", "FOLDER", "COMMENT"}


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_the_kernel_is_still_the_kernel(target, tmp_path):
    logs = plant({place: f"hidden{place}" for place in PLACES}, "projects", target, tmp_path)
    [failure] = by_name(report(logs)["kernels"])["fails"]["findings"]
    assert "see tables.bin or 't.bin'" in failure["message"]

    cli("build", logs, "-o", tmp_path / "site", "--kernel", "works")
    [script] = (tmp_path / "site/reproducers").glob("*.py")
    assert 'tl.device_print("/data/rows/first", i)' in script.read_text()
    assert any('tt.print " /data/rows/first: "' in text for text in texts_in(tmp_path / "site/data"))
    [(_, printed)] = run_scripts([script], "--compile-only").values()
    assert "same code: yes" in printed and "--keep-paths" in printed
