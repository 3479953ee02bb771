"""What must hold of any program, tried on seeded random ones."""

import csv
import json
import random
from pathlib import Path

from harness import run_tests, tbpoint

SEEDS = range(12)
COLUMNS = ["kernel", "grid_x", "block_x", "regs", "stream", "duration_ns", "warp_insts", "thread_insts", "mem_requests"]


def write_table(name, rows, columns):
    with open(name, "w", newline="") as table:
        csv.writer(table).writerows([columns, *rows])
    return name


def wild_launches(draw):
    """Columns that are constant, narrow, wide or full of gaps, and long enough to fill pages."""

    def wild_column():
        low, spread, gaps = (
            draw.choice([1, 2**20, 2**40]),
            draw.choice([1, 3, 1000, 2**41]),
            draw.choice([0, 0, 0.01, 0.9]),
        )
        return lambda: "" if draw.random() < gaps else str(low + draw.randrange(spread))

    names = ["k", 'f<a, "b">(int)', "=1+1", "\u00e9\u4e16", "x" * 300]
    counts = [wild_column() for _ in range(3)]
    return [
        [draw.choice(names), str(draw.randint(1, 99)), *(count() for count in counts), repr(draw.randrange(9999) / 8)]
        for _ in range(draw.choice([1, 70, 4096, 9000]))
    ]


def test_a_profile_survives_saving_and_loading():
    columns = ["kernel", "grid_x", "mem_requests", "mem_insts", "barriers", "own metric"]
    for seed in SEEDS:
        rows = wild_launches(random.Random(seed))
        tbpoint("import", write_table("table.csv", rows, columns), "-o", "once.tbp")
        tbpoint("import", "once.tbp", "-o", "twice.tbp")
        assert Path("once.tbp").read_bytes() == Path("twice.tbp").read_bytes(), seed
        loaded = json.loads(tbpoint("launches", "twice.tbp", "--json", "--method", "systematic").stdout)["launches"]
        found = [[launch["kernel"], *(launch[key] for key in ("blocks", *columns[2:]))] for launch in loaded]
        assert found == [[row[0], *(float(cell) if cell else None for cell in row[1:])] for row in rows], seed


def regular_launches(draw):
    """A few kinds of launch, whose cycles are their duration."""
    kinds = []
    for kernel in range(draw.randint(1, 6)):
        for _ in range(draw.randint(1, 3)):
            blocks = draw.randint(1, 2000)
            insts = blocks * 500 * (1 + kernel)
            kinds.append([f"k{kernel}", blocks, 128, 32, 7, insts // 3, insts, 32 * insts, insts // 4])
    return draw.choices(kinds, k=draw.randint(20, 400))


def projected(launches, method):
    tbpoint("plan", write_table("table.csv", launches, COLUMNS), "--method", method, "-o", "plan.json")
    slices = json.loads(Path("plan.json").read_text())["slices"]
    results = [[number, "", 0, launches[part["launch"]][5]] for number, part in enumerate(slices)]
    write_table("results.csv", results, ["slice", "block", "start_cycle", "end_cycle"])
    return json.loads(tbpoint("project", "plan.json", "results.csv", "--json").stdout)


def test_doubling_a_program_doubles_its_projection():
    for seed in SEEDS:
        launches = regular_launches(random.Random(seed))
        for method in ("auto", "tbpoint", "sieve"):
            once, twice = projected(launches, method), projected(launches * 2, method)
            assert twice["warp_insts"] == 2 * once["warp_insts"], (seed, method)
            assert abs(twice["cycles"] / once["cycles"] - 2) < 0.002, (seed, method, once["cycles"], twice["cycles"])


run_tests(globals())
