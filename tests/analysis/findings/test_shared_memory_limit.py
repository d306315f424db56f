"""A variant that cannot launch."""

from helpers import Page, page_of


def test_the_page_leads_with_the_need_the_limit_and_the_knobs(corpus, site_of):
    text = Page(page_of(site_of(corpus / "fail-shared-memory"), "oversized_tiles")).text
    assert "Needs 393,216 bytes of shared memory; sm_90 allows 232,448" in text[: text.index("Reproduce ")]
    assert "Set num_stages = 3 (now 6)" in text and "TILE = 128" in text
