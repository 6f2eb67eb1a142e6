"""Random soups, and searches of them on one machine or on many."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from . import _core
from ._records import Record, parse
from .answers import Identity, Object
from .errors import Error, InvalidError
from .pattern import Path, Pattern, Progress

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

# The ranges that an executor has at a time, and the soups in one: from a blink to some seconds of work.
RANGES_IN_FLIGHT = 1024
SOUPS_PER_RANGE = (500, 20_000)

# A range whose worker is lost is handed out so many times in all.
TRIES = 3


class _Soup(NamedTuple):
    rule: str
    width: int
    height: int
    density: str | None
    population: int | None
    symmetry: str
    root: str | None


def _recipe(
    size: int | tuple[int, int],
    density: float | None,
    population: int | None,
    symmetry: str,
    rule: str,
    root: str | None,
) -> _Soup:
    if root is not None and (size, density, population) != (16, None, None):
        raise InvalidError("Catagolue's soups have their own size and density")
    if density is not None and not 0 <= density <= 1:
        raise InvalidError(f"a density goes from 0 to 1, not {density}")
    width, height = size if isinstance(size, tuple | list) else (size, size)
    percent = None if density is None else f"{100 * density:.6f}".rstrip("0").rstrip(".") + "%"
    return _Soup(rule, width, height, percent, population, symmetry, root)


def _new_seed() -> int:
    return int.from_bytes(os.urandom(4), "little") % 10**9


def soup(
    size: int | tuple[int, int] = 16,
    *,
    seed: int | None = None,
    density: float | None = None,
    population: int | None = None,
    symmetry: str = "C1",
    rule: str = "B3/S23",
    id: str | None = None,
) -> Pattern:
    """The soup that the shell's `random` makes from a `seed`, or Catagolue's of an `id`. Half is alive by default."""
    if id is not None and seed is not None:
        raise InvalidError("give a seed or an id, and not both")
    seed = _new_seed() if seed is None and id is None else seed
    return Pattern(_core.soup(_recipe(size, density, population, symmetry, rule, id), seed))


@dataclass(frozen=True, repr=False)
class Find(Record):
    """A long-lived soup, and its population when it has settled."""

    seed: int
    lifespan: int
    population: int


@dataclass(frozen=True, repr=False)
class Growing(Record):
    """A soup that is proved to grow for ever, and the guns and puffers that it becomes."""

    seed: int
    parts: tuple[Identity, ...]


@dataclass(frozen=True, repr=False)
class Haul(Record):
    """What a search found. It depends only on which soups were run. Hauls of other seeds add up with `+`."""

    soups: int
    seed: int
    root: str | None
    objects: tuple[Object, ...]
    top: tuple[Find, ...]
    longest_to_die: tuple[Find, ...]
    growing: tuple[Growing, ...]
    unsettled: tuple[int, ...]
    unsettled_count: int
    out_of_memory: tuple[int, ...]
    explodes: bool
    _text: str = field(repr=False)

    def soup(self, seed: int) -> Pattern:
        """One of its soups again."""
        import json

        options = json.loads(self._text)["options"]
        if options is None:
            raise InvalidError("this haul does not say what its soups were")
        population = options["population"] and int(options["population"])
        size = int(options["width"]), int(options["height"])
        recipe = _Soup(options["rule"], *size, options["density"], population, options["symmetry"], self.root)
        return Pattern(_core.soup(recipe, seed))

    def save(self, path: Path) -> None:
        """Write a haul file, which `add_hauls` and the shell's `hauls` read."""
        _core.Haul(self._text).save(path)

    def __add__(self, other: Haul) -> Haul:
        return add_hauls([self, other]) if isinstance(other, Haul) else NotImplemented


def _typed(haul: _core.Haul) -> Haul:
    text = haul.text()
    return parse(Haul, text, _text=text)


def add_hauls(hauls: Iterable[Haul | Path]) -> Haul:
    """The sum of hauls and haul files. Their seeds must not overlap."""
    parts = (_core.Haul(haul._text) if isinstance(haul, Haul) else _core.Haul.open(haul) for haul in hauls)
    total = next(parts, None)
    if total is None:
        raise InvalidError("there is no haul to add up")
    for part in parts:
        total.absorb(part)
    return _typed(total)


def search(
    count: int,
    *,
    seed: int | None = None,
    size: int | tuple[int, int] = 16,
    density: float | None = None,
    population: int | None = None,
    symmetry: str = "C1",
    rule: str = "B3/S23",
    root: str | None = None,
    top: int = 10,
    limit: int | None = None,
    haul: Path | None = None,
    every: float = 60,
    executor: Executor | None = None,
    progress: Progress = None,
) -> Haul:
    """Run `count` soups to their ends, from `seed` on. With a `root` they are Catagolue's, and a seed is an index.

    A `haul` file is written `every` so many seconds, and the same call goes on from it. An `executor` is any of
    `concurrent.futures`, such as Dask's `client.get_executor()`. It is handed ranges of seeds, one thread's work
    each, and the result is that of one machine.
    """
    recipe = _recipe(size, density, population, symmetry, rule, root)
    kept = _core.Haul.open(haul) if haul is not None and os.path.exists(haul) else None
    if seed is None:
        seed = _typed(kept).seed if kept is not None else 0 if root is not None else _new_seed()
    if executor is None:
        file = None if haul is None else (haul, every)
        return _typed(_core.search(recipe, (seed, count), (top, limit), file, False, progress))

    if not 0 <= count <= 2**64 - seed:
        raise InvalidError("the seeds must lie from 0 to 2^64-1")
    # A search of no soups checks the options here, before any worker gets them.
    total = _core.search(recipe, (seed, 0), (top, limit), None, False, None)
    if kept is not None:
        total.absorb(kept)
    done, saved = _typed(total).soups, time.monotonic()
    ranges = _missing_ranges(total, seed, count)
    try:
        for soups, text in _hand_out(executor, recipe, (top, limit), ranges):
            total.absorb(_core.Haul(text))
            done += soups
            if progress is not None:
                progress(done / count)
            if haul is not None and time.monotonic() - saved >= every:
                total.save(haul)
                saved = time.monotonic()
    finally:
        if haul is not None:
            total.save(haul)
    return _typed(total)


def _missing_ranges(haul: _core.Haul, seed: int, count: int) -> Iterator[tuple[int, int]]:
    """The first seed and the count of each piece of work that `haul` lacks."""
    import json

    done = [
        (int(run["first"]), int(run["first"]) + int(run["count"]))
        for run in json.loads(haul.text())["ranges"]
    ]
    if done and (done[0][0] < seed or done[-1][1] > seed + count):
        raise InvalidError(
            "the haul file has seeds outside this search; give its seed and at least its count"
        )
    length = min(max(count // RANGES_IN_FLIGHT, SOUPS_PER_RANGE[0]), SOUPS_PER_RANGE[1])
    gaps = zip([seed, *(end for _, end in done)], [*(start for start, _ in done), seed + count], strict=True)
    return ((first, min(length, end - first)) for start, end in gaps for first in range(start, end, length))


def _hand_out(
    executor: Executor, recipe: _Soup, options: tuple[int, int | None], ranges: Iterator[tuple[int, int]]
) -> Iterator[tuple[int, str]]:
    """The count and the haul of each range, as they come."""
    from concurrent.futures import FIRST_COMPLETED, wait

    running: dict[Future[str], tuple[tuple[int, int], int]] = {}
    try:
        while True:
            for seeds in islice(ranges, RANGES_IN_FLIGHT - len(running)):
                running[executor.submit(_search_range, recipe, seeds, options)] = seeds, 1
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                seeds, tries = running.pop(future)
                is_lost = future.cancelled() or not isinstance(future.exception(), Error | None)
                if is_lost and tries < TRIES:
                    running[executor.submit(_search_range, recipe, seeds, options)] = seeds, tries + 1
                else:
                    yield seeds[1], future.result()
    finally:
        for future in running:
            future.cancel()


def _search_range(recipe: _Soup, seeds: tuple[int, int], options: tuple[int, int | None]) -> str:
    return _core.search(recipe, seeds, options, None, True, None).text()
