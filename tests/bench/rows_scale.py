"""A day of LLM serving, which is ten million launches, beside a tenth of it."""

from collections.abc import Iterator
from pathlib import Path

import tables
from rows_analysis import method_names
from rows_browser import browse, table_keys

from harness import TBPOINT, Bench, Cost, Line, megabytes, row, versus

LAUNCHES = 10_000_000
OWN_METHODS = ("auto", "tbpoint")


def sources(bench: Bench) -> list[Path]:
    return [tables.serving_table(bench, bench.scaled(LAUNCHES // times)) for times in (10, 1)]


def profiles(bench: Bench) -> list[Path]:
    def imported(table: Path) -> Path:
        return bench.input(f"{table.stem}.tbp", lambda path: bench.run([TBPOINT, "import", table, "-o", path]))

    return [imported(table) for table in sources(bench)]


def held(bench: Bench, work: str, costs: list[Cost], limit_mb: float = 1000) -> Iterator[Line]:
    tenth, whole = costs
    yield versus(f"{work}, {bench.scaled(LAUNCHES):,} launches", whole, "a tenth of it", tenth, 12)
    yield Line(
        "its memory",
        megabytes(whole.megabytes),
        f"a tenth of it: {megabytes(tenth.megabytes)}",
        whole.megabytes,
        limit_mb,
        "MB",
    )


def race(bench: Bench, inputs: list[Path], command: str, *options: object) -> list[Cost]:
    return bench.race(*([TBPOINT, command, path, *options] for path in inputs), repeats=min(bench.repeats, 2))


@row("day")
def day(bench: Bench) -> Iterator[Line]:
    yield from held(bench, "`import`", race(bench, sources(bench), "import", "-o", bench.output("day.tbp")))
    yield from held(bench, "`hotspots`", race(bench, profiles(bench), "hotspots"))
    script = [(view, 0, "") for view in "1345678"] + table_keys()
    yield from held(
        bench,
        "every view of the browser, with sorts and a filter",
        [browse(bench, path, script)[1] for path in profiles(bench)],
    )


@row("day-methods")
def day_methods(bench: Bench) -> Iterator[Line]:
    for method in method_names():
        costs = race(bench, profiles(bench), "plan", "--method", method, "-o", bench.output("plan.json"))
        yield from held(bench, f"`plan --method {method}`", costs, 1000 if method in OWN_METHODS else 2000)


@row("streaming")
def streaming(bench: Bench) -> Iterator[Line]:
    """A table that streams takes no more memory than the plan behind it."""
    profile = profiles(bench)[0]
    planning = bench.run([TBPOINT, "plan", profile, "-o", bench.output("plan.json")])
    for options in ([], ["--csv"], ["--json"]):
        cost = bench.run([TBPOINT, "launches", profile, *options])
        work = f"memory of `{' '.join(['launches', *options])}`, {bench.scaled(LAUNCHES // 10):,} rows"
        yield Line(
            work,
            megabytes(cost.megabytes),
            f"`plan`: {megabytes(planning.megabytes)}",
            cost.megabytes / planning.megabytes,
            2,
        )
