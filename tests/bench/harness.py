"""What the rows of `make bench` share: inputs, measuring, and lines of the table."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

TBPOINT = os.environ["TBPOINT"]
Command = Sequence[object]


class Unavailable(Exception):
    """A peer is not installed. The table says so in place of the row."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass(frozen=True)
class Line:
    """One line of the table. `result` should be at most `limit`; both are in `unit`."""

    work: str
    ours: str
    peer: str
    result: float
    limit: float
    unit: str = "x"


@dataclass(frozen=True)
class Bench:
    folder: Path
    size: float  # 1 for the sizes that the table is about
    repeats: int
    by_cpu: bool  # compare CPU time, which a busy machine disturbs less than wall time

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.size))

    def input(self, name: str, make: Callable[[Path], object]) -> Path:
        """The file or folder of that name, which `make` writes unless an earlier run has."""
        path = self.folder / f"size-{self.size:g}" / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                make(Path(scratch, name))
                Path(scratch, name).rename(path)
        return path

    def output(self, name: str) -> Path:
        """A path that is cleared before each measured run."""
        return self.folder / "output" / name

    def run(self, command: Command, stdout: Path | None = None, **environment: str) -> Cost:
        """Runs once, with an empty import cache unless XDG_CACHE_HOME is given."""
        shutil.rmtree(self.output(""), ignore_errors=True)
        self.output("").mkdir(parents=True)
        report = self.output("cost")
        # A child of this interpreter would count the interpreter's memory as its own.
        words = [need("time"), "-f", "%M", "-o", str(report), *map(str, command)]
        variables = {**os.environ, "XDG_CACHE_HOME": str(self.output("cache")), **environment}
        with open(stdout or os.devnull, "wb") as sink, tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=sink, stderr=errors, env=variables)
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            if child.returncode:
                errors.seek(0)
                raise RuntimeError(f"{' '.join(words[5:12])} failed: {errors.read().decode()}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Cost(cpu_seconds if self.by_cpu else seconds, cpu_seconds, int(report.read_text()) * 1024 / 1e6)

    def race(self, *commands: Command, repeats: int | None = None) -> list[Cost]:
        """Runs the commands in turn, several times over, and gives each one's fastest run."""
        rounds = [[self.run(command) for command in commands] for _ in range(repeats or self.repeats)]
        return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds)]


Row = Callable[[Bench], Iterator[Line]]
ROWS: dict[str, Row] = {}
OPTIONAL: set[str] = set()


def row(name: str, optional: bool = False) -> Callable[[Row], Row]:
    """Registers a function of a rows_*.py file. An optional row runs only when it is named."""

    def register(function: Row) -> Row:
        ROWS[name] = function
        if optional:
            OPTIONAL.add(name)
        return function

    return register


def need(program: str) -> str:
    path = shutil.which(program)
    if not path:
        raise Unavailable(f"{program} is not installed")
    return path


def seconds(value: float) -> str:
    return f"{value * 1e3:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def megabytes(value: float) -> str:
    return f"{value:.0f} MB" if value < 999.5 else f"{value / 1e3:.3g} GB"


def size_of(*paths: Path) -> str:
    return megabytes(sum(path.stat().st_size for path in paths) / 1e6)


def versus(work: str, ours: Cost, peer_name: str, peer: Cost, limit: float) -> Line:
    """Our time as a multiple of the peer's."""
    return Line(work, seconds(ours.seconds), f"{peer_name}: {seconds(peer.seconds)}", ours.seconds / peer.seconds, limit)


def growth(bench: Bench, work: str, small: Command, large: Command, limit: float = 12) -> Line:
    """For two commands of which the second has ten times the input."""
    tenth, whole = bench.race(small, large)
    return versus(work, whole, "a tenth of it", tenth, limit)
