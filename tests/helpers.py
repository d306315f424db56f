"""Ways to drive tpreport as a user does, and to look into what it wrote."""

import base64
import io
import json
import os
import re
import subprocess
import sys
import textwrap
import zipfile
import zlib
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parent.parent
PROGRAMS = ROOT / "tests/programs"
FIXTURES = ROOT / "tests/fixtures"
EXAMPLE_LOGS = ROOT / "site_example/logs"
TPREPORT = [sys.executable, "-m", "tpreport"]
NO_COVERAGE = {"COVERAGE_PROCESS_CONFIG": ""}  # for a child whose imports are counted or whose files are limited


def need(found, what):
    """A missing tool skips a test on a laptop, and fails it in CI."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def program(folder, text):
    """A script that can import the kernels in tests/programs."""
    path = Path(folder, "program.py")
    head = (
        f"import os, sys; sys.path.insert(0, {str(PROGRAMS)!r}); import torch, triton, triton.language as tl, tpreport"
    )
    path.write_text(head + textwrap.dedent(text))
    return path


LIGHT_PROGRAM = """
import triton, triton.language as tl

@triton.jit
def fill(x, BLOCK: tl.constexpr):
    tl.store(x + tl.arange(0, BLOCK), 1.0)

class Pointer:
    dtype = tl.float32
    def data_ptr(self):
        return 1024

def launch(BLOCK=128):
    fill[(1,)](Pointer(), BLOCK)

"""


def light_program(folder, text):
    """A script in which `launch()` launches `fill`. It needs no torch, and so starts several times as fast."""
    path = Path(folder, "light.py")
    path.write_text(LIGHT_PROGRAM + textwrap.dedent(text))
    return path


def records(logs, pattern="*.ndjson"):
    return [json.loads(line) for path in sorted(Path(logs).glob(pattern)) for line in path.read_text().splitlines()]


def write_records(path, items):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(json.dumps(item) + "\n" for item in items))
    return path


def counts(run):
    return {kernel.name: (len(kernel.variants), len(kernel.launches)) for kernel in run.kernels}


def execute(*command, status=0, env=None, **options):
    environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, **options)
    assert status is None or result.returncode == status, (
        f"{result.returncode}\n{result.stdout}\n{result.stderr[-6000:]}"
    )
    return result


def cli(*arguments, **options):
    return execute(*TPREPORT, *arguments, **options)


def record(logs, program, *arguments, options=("--target", "sm_90"), **others):
    return cli("run", "-o", logs, *options, "--", sys.executable, program, *arguments, **others)


def report(logs, *options):
    return json.loads(cli("info", logs, "--json", *options).stdout)


def by_name(kernels):
    return {kernel["name"] if isinstance(kernel, dict) else kernel.name: kernel for kernel in kernels}


def rules(kernel, *severities):
    return {finding["rule"] for finding in kernel["findings"] if not severities or finding["severity"] in severities}


def run_scripts(scripts, *flags):
    """Each script's exit status and output, from a process that cannot import tpreport."""
    result = execute(sys.executable, PROGRAMS / "run_scripts.py", input=json.dumps([list(map(str, scripts)), flags]))
    return {Path(script).name: tuple(outcome) for script, outcome in json.loads(result.stdout).items()}


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes() for path in sorted(Path(folder).rglob("*")) if path.is_file()
    }


def decoded(name, data):
    """A file's name and text, and every text packed inside it: zip members, deflated stages and PTX byte lists."""
    yield name
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from decoded(member, archive.read(member))
        return
    text = data.decode(errors="replace")
    yield text
    for packed in re.findall(r'(?<=[">])(?:eA|eF|eJ|eN)[A-Za-z0-9+/]{6,}=*(?=["<])', text):
        yield from decoded("", zlib.decompress(base64.b64decode(packed)))
    if ".b8 " in text:
        numbers = re.findall(r"\.b8 (?:\S+ = \{)?([\d, ]+)", text)
        yield "".join(chr(int(number)) for row in numbers for number in re.findall(r"\d+", row))


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.ids, self.tags, self.attributes, self.parts = [], set(), [], set(), []
        self.feed(Path(path).read_text())
        self.text = re.sub(r"\s+", " ", "".join(self.parts))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}
        self.links += [value for name, value in attributes if name in ("href", "src")]
        self.ids |= {value for name, value in attributes if name == "id"}

    def handle_data(self, data):
        self.parts.append(data)


def page_of(site, name):
    return Path(site) / by_name(json.loads((Path(site) / "report.json").read_text())["kernels"])[name]["page"]


def check_links(site):
    """Every link stays inside the site and resolves. Returns how many there were."""
    pages = {path.resolve(): Page(path) for path in Path(site).rglob("*.html")}
    links = [(path, urlsplit(link)) for path, page in pages.items() for link in page.links if link != "data:,"]
    for path, link in links:
        assert not link.scheme and not link.netloc and not link.path.startswith("/"), (path, link)
        target = (path.parent / unquote(link.path)).resolve() if link.path else path
        assert target.is_file() and target.is_relative_to(Path(site).resolve()), (path, link)
        assert not link.fragment or "=" in link.fragment or link.fragment in pages[target].ids, (path, link)
    return len(links)
