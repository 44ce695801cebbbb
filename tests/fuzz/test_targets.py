import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("reader", TARGETS)
def test_the_fuzzers_start_from_files_that_are_read(reader):
    target = TARGETS[reader]
    assert {target.read_as(seed) for seed in target.seeds()} == {None}
