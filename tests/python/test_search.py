from concurrent.futures import ThreadPoolExecutor

import lifeleap
import pytest


class Forgetful(ThreadPoolExecutor):
    """It loses the first piece of work."""

    has_lost = False

    def submit(self, *job):
        def lose():
            raise ConnectionError("the worker has gone")

        lost, self.has_lost = not self.has_lost, True
        return super().submit(lose) if lost else super().submit(*job)


def test_an_executor_gives_the_result_of_one_machine():
    with Forgetful(2) as executor:
        assert lifeleap.search(1100, size=6, seed=7, executor=executor) == lifeleap.search(
            1100, size=6, seed=7
        )


def test_a_search_goes_on_from_its_haul(tmp_path):
    first = lifeleap.search(40, seed=3, haul=tmp_path / "h")
    with ThreadPoolExecutor(2) as executor:
        whole = lifeleap.search(100, haul=tmp_path / "h", executor=executor)
    assert whole == first + lifeleap.search(60, seed=43) == lifeleap.add_hauls([tmp_path / "h"])
    assert whole.soups == 100 and whole.soup(5) == lifeleap.soup(seed=5)
    with pytest.raises(lifeleap.InvalidError, match="overlap|both"):
        whole + first
