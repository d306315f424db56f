import ast
import json
import os
import re
import shutil
import signal
import socket
import sys
import zipfile

import pytest
from helpers import (
    EXAMPLE_LOGS,
    PROGRAMS,
    ROOT,
    Page,
    check_links,
    cli,
    contents,
    decoded,
    execute,
    page_of,
    program,
    record,
    records,
    run_scripts,
    write_records,
)  # fmt: skip
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import tpreport
from tpreport.site import writer as building


def test_links_resolve_and_names_suit_jekyll(site_of):
    site = site_of(EXAMPLE_LOGS)
    assert check_links(site) > 100
    assert not [path for path in site.rglob("*") if path.name[0] in "_." or path.suffix == ".md"]
    assert "real tensor data" in Page(site / "index.html").text


def test_corpus_links_and_zip_size(corpus, site_of, tmp_path):
    assert all(check_links(site_of(corpus / name)) for name in ("zoo", "llama", "liger", "amd-gfx942", "launch-only"))
    assert tpreport.build(corpus / "llama", tmp_path / "llama.zip").bytes < 17_000_000


@pytest.mark.parametrize("name", ["site", "report.zip", "report.html"])
def test_the_same_logs_give_the_same_bytes(name, tmp_path):
    for jobs in (1, 2):
        cli(
            "build",
            EXAMPLE_LOGS,
            "-o",
            tmp_path / str(jobs) / name,
            env={"TPREPORT_JOBS": jobs, "PYTHONHASHSEED": jobs},
        )
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


def test_info_json_is_report_json(site_of):
    assert cli("info", EXAMPLE_LOGS, "--json").stdout == (site_of(EXAMPLE_LOGS) / "report.json").read_text()


def test_the_committed_example_is_current(tmp_path):
    tpreport.build(EXAMPLE_LOGS, tmp_path, title="Example report", notes=ROOT / "site_example/notes.md")
    committed = contents(ROOT / "site_example/site")
    assert (
        committed.keys() == contents(tmp_path).keys() and committed["report.json"] == contents(tmp_path)["report.json"]
    )
    assert sum(map(len, contents(ROOT / "site_example").values())) < 3_000_000


def test_a_rebuild_replaces_only_its_own_files(tmp_path):
    site = tmp_path / "site"
    tpreport.build(EXAMPLE_LOGS, site)
    stale, kept = page_of(site, "matmul"), page_of(site, "scale")
    shutil.copytree(EXAMPLE_LOGS, site / "logs")
    (site / "kernels/mine.txt").write_text("mine")
    tpreport.build(site / "logs", site, kernels="scale")
    assert not stale.exists() and page_of(site, "scale") == kept
    assert contents(site / "logs") == contents(EXAMPLE_LOGS) and (site / "kernels/mine.txt").exists()


@pytest.mark.parametrize("name", ["logs", "logs/amd.ndjson", "logs.zip", "page.html"])
def test_other_peoples_output_is_refused(name, tmp_path):
    shutil.make_archive(tmp_path / "logs", "zip", shutil.copytree(EXAMPLE_LOGS, tmp_path / "logs"))
    (tmp_path / "page.html").write_text("<p>mine")
    before = contents(tmp_path)
    assert "left alone" in cli("build", tmp_path / "logs", "-o", tmp_path / name, status=2).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("os.killpg(0, signal.SIGINT)", 130, ""),
        ("os.kill(parent, signal.SIGTERM)", 143, ""),
        ("os.kill(os.getpid(), signal.SIGKILL)", 2, "worker process was killed"),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))", 2, "File too large"),
    ],
)
def test_a_fault_leaves_the_earlier_site_and_no_litter(fault, status, words, tmp_path):
    tpreport.build(EXAMPLE_LOGS, tmp_path / "site", kernels="scale")
    before = sorted(tmp_path.rglob("*")), contents(tmp_path)
    code = (
        "import os, resource, signal; from tpreport import cli; from tpreport.site import writer as build\n"
        "parent, write = os.getpid(), build.write_kernel\n"
        f"build.write_kernel = lambda site, facts, change: (facts.kernel.name == 'centre' and {fault}, write(site, facts, change))[1]\n"
        "cli.main()"
    )
    result = execute(
        sys.executable,
        "-c",
        code,
        "build",
        EXAMPLE_LOGS,
        "-o",
        "site",
        cwd=tmp_path,
        env={"TPREPORT_JOBS": 2},
        status=status,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    )
    assert words in result.stderr and "Traceback" not in result.stderr
    assert (sorted(tmp_path.rglob("*")), contents(tmp_path)) == before


def test_build_opens_nothing_that_a_log_names_and_imports_no_compiler(peer_logs, tmp_path):
    write_records(tmp_path / "log", records(peer_logs))
    code = (
        "import sys, tpreport; opened = []\n"
        "sys.addaudithook(lambda event, args: event in ('open', 'pickle.find_class') and opened.append(str(args[0])))\n"
        "tpreport.build('log', 'site'); print(*opened, *sys.modules, sep='\\n')"
    )
    touched = execute(sys.executable, "-c", code, cwd=tmp_path, env={"TPREPORT_JOBS": 1}).stdout.split("\n")
    assert "log" in touched and not {"torch", "triton", "mkdocs", "material"} & set(touched)
    assert not [
        name for name in touched if name.startswith((str(PROGRAMS), str(peer_logs), os.environ["TRITON_CACHE_DIR"]))
    ]


def test_source_root_supplies_only_the_helpers_used(peer_logs, site_of, tmp_path):
    assert "0.01 * x" not in Page(page_of(site_of(peer_logs), "activate")).text
    tpreport.build(peer_logs, tmp_path, source_root=PROGRAMS.parent)
    text = Page(page_of(tmp_path, "activate")).text
    assert "0.01 * x" in text and "softmax_step" not in text


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_nothing_private_reaches_the_output(target, tmp_path):
    home = tmp_path / "zephyrine"
    work = home / "secret projé"
    for folder in (work, home / "one", home / "two"):
        folder.mkdir(parents=True)
        (folder / "util.py").write_text(
            f"import triton\n@triton.jit\ndef f(x): return x * {len(folder.name)}.{ord(folder.name[0])}\n"
        )
    script = program(
        work,
        """
        import runpy
        one, two = (runpy.run_path(os.path.expanduser(f"~/{name}/util.py"), run_name=name)["f"] for name in ("one", "two"))
        @triton.jit(debug=True)
        def checked(x_ptr, WHERE: tl.constexpr):
            x = tl.load(x_ptr + tl.arange(0, 128))
            tl.device_assert(x > 0, "positive")
            tl.store(x_ptr + tl.arange(0, 128), one(two(x)))
        @triton.jit
        def broken(x_ptr): tl.static_assert(False, WHO)
        WHO = tl.constexpr("no")
        checked[(1,)](torch.ones(128), os.path.expanduser("~/data.bin")); owner = "zephyrine"
        broken[(1,)](torch.ones(1))
    """,
    )
    variables = {
        "HOME": home,
        "USER": "zephyrine",
        "LOGNAME": "zephyrine",
        "MY_TOKEN": "hunter2",
        "TRITON_CACHE_DIR": home / "cache",
    }
    record("logs", script, options=["--target", target, "--sass", "--blobs"], cwd=work, env=variables, status=1)
    (work / "logs/dedicated_log_triton_trace_zephyrine_.ndjson").write_text("garbage")
    secrets = ["zephyrine", "secret proj", "hunter2", str(tmp_path.parent), sys.prefix, sys.base_prefix + "/lib"]
    secrets += [socket.gethostname()] * (len(socket.gethostname()) > 9)

    def leaks(output, *options):
        cli("build", work / "logs", "-o", tmp_path / "out" / output, *options)
        texts = [text for name, data in contents(tmp_path / "out").items() for text in decoded(name, data)]
        return {
            secret: text[max(text.index(secret) - 80, 0) :][:200]
            for text in texts
            for secret in secrets
            if secret in text
        }

    assert leaks("site") == leaks("report.zip") == leaks("report.html") == {}
    page = page_of(tmp_path / "out/site", "checked").read_text()
    assert sorted(re.findall(r'data-file="(.*?)"', page)) == ["dir2/util.py", "program.py", "util.py"]
    [data] = [
        json.loads(path.read_text().partition(",")[2][:-3])
        for path in (tmp_path / "out/site/data").iterdir()
        if "util" in path.read_text()
    ]
    assert sorted(data["files"]) == ["dir2/util.py", "program.py", "util.py"]
    [(_, text)] = run_scripts((tmp_path / "out/site/reproducers").glob("checked-*.py"), "--compile-only").values()
    assert "same code: yes" in text
    assert {"zephyrine", "secret proj"} <= leaks("kept", "--keep-paths").keys()


def test_corpus_paths_are_removed(corpus, site_of):
    for name in ("llama", "zoo", "amd-gfx942", "launch-only"):
        for file, data in contents(site_of(corpus / name)).items():
            assert not any(re.search("/home/|/scratch/|/storage/|dev/project", text) for text in decoded(file, data)), (
                file
            )


def renamed(items, text):
    """Puts the text wherever a log holds a name or a line."""
    for item in items:
        item["stack"][0] |= {"name": text, "loc": text, "filename": text}
        if item["event_type"] == "launch":
            item["name"] = text
            item["extracted_args"][text] = {"type": "str", "value": text}
        else:
            payload = item["payload"]
            payload["metadata"] |= {"name": text, "triton_version": text, text: text}
            payload["file_content"][f"k.{text}"] = text
            if "activate" in payload["python_source"]["code"]:
                payload["python_source"] |= {"code": text, "file_path": text}
    return items


@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(text=st.text(min_size=1).map("</script></pre>\"'><boom onboom=1>{}".format) | st.text(min_size=1))
@example(text="../../" + "n" * 300)
@example(text='_a::b[é]\n```\n# [boom](http://example.invalid) <boom>\x1b[2J\0"""\nboom()')
def test_any_name_stays_text(text, peer_logs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    log = write_records(folder / "log", renamed(records(peer_logs), text))
    built = tpreport.build(log, folder / "site", title=text)
    assert sum(kernel.launches for kernel in built.report.kernels) == 5
    assert sorted(path.name for path in folder.iterdir()) == ["log", "site"] and check_links(folder / "site")
    assert all(re.fullmatch(r"[A-Za-z0-9][\w.-]{0,140}", path.name, re.ASCII) for path in (folder / "site").rglob("*"))
    for page in map(Page, (folder / "site").rglob("*.html")):
        assert "boom" not in page.tags and "onboom" not in page.attributes and page.tags.count("script") == 1
    for script in (folder / "site/reproducers").glob("*.py"):
        assert "boom" not in {getattr(node, "id", None) for node in ast.walk(ast.parse(script.read_text()))}
    assert not re.search("<boom|<a ", MarkdownIt().enable("table").render(built.markdown()))


def test_the_terminal_gets_no_control_characters(peer_logs, tmp_path):
    log = write_records(tmp_path / "log", renamed(records(peer_logs), "a\x1b[2Jb"))
    assert "a\\x1b[2Jb" in cli("info", log).stdout


def test_huge_values_and_histories_give_small_pages(peer_logs, tmp_path):
    items = records(peer_logs)
    launch = next(item for item in items if item["event_type"] == "launch") | {"stack": []}
    launch["extracted_args"] = {
        name: {k: v for k, v in arg.items() if k != "tensor_hash"} for name, arg in launch["extracted_args"].items()
    }
    items += [
        launch | {"extracted_args": launch["extracted_args"] | {"n": {"type": "int", "value": n}}}
        for n in range(10_000)
    ]
    items.insert(
        1, launch | {"extracted_args": launch["extracted_args"] | {"BLOCK": {"type": "str", "value": "x" * 4_000_000}}}
    )
    tpreport.build(write_records(tmp_path / "log", items), tmp_path / "site")
    page = page_of(tmp_path / "site", "add")
    assert page.stat().st_size < 250_000
    assert "cut from 4,000,002 characters" in Page(page).text and "all lie from 0 to 9999" in Page(page).text


def test_notes_are_markdown_without_html_or_images(tmp_path):
    (tmp_path / "notes.md").write_text(
        "**Slow** <boom> ![x](http://example.invalid/x.png)\n```ttir\n%0 = tt.load %p\n```"
    )
    cli("build", EXAMPLE_LOGS, "-o", tmp_path / "site", "--notes", tmp_path / "notes.md", "--title", "Bug 1")
    html = (tmp_path / "site/index.html").read_text()
    assert "<strong>Slow</strong> &lt;boom&gt;" in html and "<img" not in html and "<h1>Bug 1</h1>" in html
    assert '<span class="nf">tt.load</span>' in html


def test_size_warnings_name_the_remedy(monkeypatch, tmp_path):
    assert tpreport.build(EXAMPLE_LOGS, tmp_path / "report.zip").warnings == []
    assert "index.html" in zipfile.ZipFile(tmp_path / "report.zip").namelist()
    monkeypatch.setattr(building, "ATTACHMENT_LIMIT", 1000)
    monkeypatch.setattr(building, "PAGES_LIMIT", 1000)
    for name, limit in (("report.zip", "attachment limit"), ("site", "Pages' limits")):
        [warning] = tpreport.build(EXAMPLE_LOGS, tmp_path / name).warnings
        assert limit in warning and "--no-blobs or --kernel" in warning


def test_inside_a_strict_mkdocs_project(tmp_path):
    tpreport.build(EXAMPLE_LOGS, tmp_path / "docs/report")
    (tmp_path / "docs/index.md").write_text("# Home\n[Kernels](report/index.html)\n")
    (tmp_path / "mkdocs.yml").write_text("site_name: Test\ntheme:\n  name: material\n")
    execute(sys.executable, "-m", "mkdocs", "build", "--strict", cwd=tmp_path)
    assert contents(tmp_path / "site/report") == contents(tmp_path / "docs/report")


@pytest.mark.parametrize(
    ("kernel", "check", "status"),
    [("scale", "warning", 0), ("centre", "error", 0), ("centre", "warning", 1), ("add_bias", "error", 1)],
)
def test_fail_on(kernel, check, status, tmp_path):
    cli("build", EXAMPLE_LOGS, "-o", tmp_path, "--kernel", kernel, "--fail-on", check, status=status)
    assert page_of(tmp_path, kernel).exists()


def test_extract(tmp_path):
    cli("extract", EXAMPLE_LOGS, "--kernel", "centre", "-o", tmp_path)
    [ptx], [amdgcn] = tmp_path.rglob("*.ptx"), tmp_path.rglob("*.amdgcn")
    assert ".entry centre" in ptx.read_text() and "def centre(" in amdgcn.with_suffix(".py").read_text()


def test_a_site_inside_the_log_folder_is_not_read_as_a_log(tmp_path):
    logs = shutil.copytree(EXAMPLE_LOGS, tmp_path / "logs")
    assert tpreport.build(logs, logs / "site").report == tpreport.build(logs, logs / "site").report


def test_only_the_terminal_shows_a_damaged_logs_private_name(peer_logs, tmp_path):
    name = "dedicated_log_triton_trace_zephyrine_rank_none_pid_1_host_bigbox_.ndjson"
    write_records(tmp_path / "logs" / name, [*records(peer_logs), "garbage"])
    assert name in cli("build", tmp_path / "logs", "-o", tmp_path / "site").stderr
    assert not [file for file, data in contents(tmp_path / "site").items() if re.search(b"zephyrine|bigbox", data)]
