"""What varied across a kernel's launches."""

from tpreport.analysis.tallies import MOST_RANGES, Tally


def test_what_varied_and_what_stayed(peer_logs, facts_of):
    diff = facts_of(peer_logs, "add").usage.real
    assert {tally.words: tally.ranges for tally in diff.varied["n"].kept.values()} == {
        "1024": [(0, 1), (3, 3)],
        "1000": [(2, 2)],
    }
    assert set(diff.varied) == {
        "variant",
        "n",
        "x_ptr shape",
        "y_ptr shape",
        "out_ptr shape",
    }  # though each has new addresses
    assert (diff.same["grid"], diff.same["x_ptr dtype"]) == ("[4, 1, 1]", "float32")
    assert [tally.count for tally in diff.distinct.kept.values()] == [3, 1]


def test_ranges_join_across_batches_and_stop_growing():
    tally = Tally("value")
    tally.add([[0, 2], [1]])
    tally.add([[3], list(range(10, 100, 2))])
    tally.add([[200]])
    assert tally.count == 50
    assert tally.ranges[:2] == [(0, 3), (10, 10)]
    assert len(tally.ranges) == MOST_RANGES + 1
