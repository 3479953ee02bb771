"""Two profiles by kernel, shape and phase."""

import json
from pathlib import Path

from harness import run_tests, shared, tbpoint
from terminal import Terminal


def table(path, *launches):
    Path(path).write_text("kernel,grid_x,block_x,duration_ns\n" + "".join(f"{row}\n" for row in launches))
    return path


def changed_program():
    stay = ["same,1,32,100", "jitter,1,32,1000"]
    before = table("a.csv", *stay, "slow,2,32,500", "old,1,32,70", "gemm,8,128,4000", "gemm,16,128,8000")
    after = table("b.csv", stay[0], "jitter,1,32,1030", "slow,2,32,900", "fused,1,32,20",
                  "gemm,8,128,4000", "gemm,4,256,3000")
    return before, after


def differences(*profiles):
    rows = json.loads(tbpoint("diff", *profiles, "--json").stdout)["differences"]
    return {(row["level"], row["name"], row["shape"]): row for row in rows}


def test_kernels_and_shapes_come_go_and_change():
    rows = differences(*changed_program())
    kernels = {name: row["status"] for (level, name, _), row in rows.items() if level == "kernel"}
    assert kernels == {"gemm": "changed", "slow": "slower", "old": "gone", "fused": "new",
                       "jitter": "same", "same": "same"}
    assert next(iter(kernels)) == "gemm"
    shapes = {shape: row["status"] for (_, name, shape), row in rows.items() if name == "gemm" and shape}
    assert shapes == {"8, 128": "same", "16, 128": "gone", "4, 256": "new"}
    program = rows["program", "whole program", None]
    assert (program["duration_ns_before"], program["duration_ns_after"]) == (13670, 9050)
    shares = sum(row["change_of_total_pct"] for (level, *_), row in rows.items() if level == "kernel")
    assert abs(shares - program["change_pct"]) < 1e-6


def test_the_text_leaves_out_what_is_the_same():
    profiles = changed_program()
    text = tbpoint("diff", *profiles).stdout
    assert "1 new, 1 gone, 2 changed, 2 the same" in text and "jitter" not in text
    assert "jitter" in tbpoint("diff", *profiles, "--all").stdout
    assert tbpoint(*profiles).stdout == text


def test_a_step_is_compared_however_many_were_profiled():
    step = [f"k{i},1,32,100" for i in range(12)]
    rows = differences(table("a.csv", *step * 5), table("b.csv", *(step + ["extra,1,32,300"]) * 9))
    turn = rows["phase", "a turn of the longest repeat", None]
    assert (turn["launches_before"], turn["launches_after"], turn["change_pct"]) == (12, 13, 25)


def test_a_profile_of_one_step_is_compared_as_a_step():
    step = [f"{name},1,32,100" for name in ["a", "b", "c", *[f"k{i}" for i in range(12)] * 8, "x", "y", "z", "u", "v"]]
    rows = differences(table("a.csv", *step), table("b.csv", *step * 4))
    turns = [(row["launches_after"], row["status"]) for (level, *_), row in rows.items() if level == "phase"]
    assert turns == [(104, "same"), (12, "same")]


def test_launches_or_time_that_shift_between_shapes_are_a_change():
    before = table("a.csv", *["k,1,32,100"] * 9, "k,2,32,100", "t,1,32,100", "t,2,32,300")
    after = table("b.csv", "k,1,32,100", *["k,2,32,100"] * 9, "t,1,32,300", "t,2,32,100")
    text = tbpoint("diff", before, after).stdout
    assert "2 changed, 0 the same" in text and "+200.0%" in text


def test_a_mangled_name_is_its_demangled_one():
    rows = differences(table("a.csv", "_Z5scalePfi,1,32,100"), table("b.csv", '"scale(float*, int)",1,32,100'))
    assert {row["status"] for row in rows.values()} == {"same"}


def test_a_profile_without_durations_is_compared_by_launches():
    Path("bare.csv").write_text("kernel\nk\nk\nk\n")
    kernel = differences(table("a.csv", "k,1,32,100", "k,1,32,100"), "bare.csv")["kernel", "k", None]
    assert (kernel["change_pct"], kernel["duration_ns_after"]) == (50, None)


def test_the_ranges_of_two_ranks_are_matched_across_step_numbers():
    ranks = shared("data/ml-profiles/two-ranks")
    rows = differences(ranks / "rank-0.json.gz", ranks / "rank-1.json.gz")
    steps = rows["phase", "ProfilerStep#*", None]
    assert (steps["launches_before"], steps["launches_after"]) == (1154, 1104)


def test_the_view_opens_a_kernels_shapes_and_turns_to_phases():
    with Terminal("TB {} {}".format(*changed_program()), "a.csv, then b.csv") as terminal:
        terminal.keys("j", "Enter")
        terminal.shows("4, 256")
        terminal.keys("v")
        terminal.shows("phases ─")
        terminal.keys("0", "missing.csv", "Enter")
        terminal.shows("missing.csv: ")


run_tests(globals())
