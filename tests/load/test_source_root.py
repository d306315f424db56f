from helpers import PROGRAMS, Page, page_of

import tpreport


def test_source_root_supplies_only_the_helpers_used(peer_logs, site_of, tmp_path):
    assert "0.01 * x" not in Page(page_of(site_of(peer_logs), "activate")).text
    tpreport.build(peer_logs, tmp_path, source_root=PROGRAMS.parent)
    text = Page(page_of(tmp_path, "activate")).text
    assert "0.01 * x" in text
    assert "softmax_step" not in text
