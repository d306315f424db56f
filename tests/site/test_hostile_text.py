"""Text from a log stays text: in pages, file names, scripts, Markdown and the terminal."""

import ast
import re

from helpers import Page, check_links, cli, records, write_records
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import tpreport

ANY_TEXT = st.text(min_size=1)
MARKUP = ANY_TEXT.map("</script></pre>\"'><boom onboom=1>{}".format)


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


@settings(
    derandomize=True,
    deadline=None,
    max_examples=20,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],  # all examples may share `in_this_process`
)
@given(text=MARKUP | ANY_TEXT)
@example(text="../../" + "n" * 300)
@example(text='_a::b[é]\n```\n# [boom](http://example.invalid) <boom>\x1b[2J\0"""\nboom()')
def test_any_name_stays_text(text, in_this_process, peer_logs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    site = folder / "site"
    built = tpreport.build(write_records(folder / "log", renamed(records(peer_logs), text)), site, title=text)

    assert sum(kernel.launches for kernel in built.report.kernels) == 5
    assert sorted(path.name for path in folder.iterdir()) == ["log", "site"]
    assert check_links(site)
    for path in site.rglob("*"):
        assert re.fullmatch(r"[A-Za-z0-9][\w.-]{0,140}", path.name, re.ASCII)
    for page in map(Page, site.rglob("*.html")):
        assert "boom" not in page.tags
        assert "onboom" not in page.attributes
        assert page.tags.count("script") == 1
    for script in (site / "reproducers").glob("*.py"):
        names = {node.id for node in ast.walk(ast.parse(script.read_text())) if isinstance(node, ast.Name)}
        assert "boom" not in names
    assert not re.search("<boom|<a ", MarkdownIt().enable("table").render(built.markdown()))


def test_the_terminal_gets_no_control_characters(peer_logs, tmp_path):
    log = write_records(tmp_path / "log", renamed(records(peer_logs), "a\x1b[2Jb"))
    assert "a\\x1b[2Jb" in cli("info", log).stdout
