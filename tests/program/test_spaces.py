"""explore and carve, against the papers' own programs and on tables as people save them."""

import csv
import io
import json
import lzma
import math
from pathlib import Path

from harness import SOURCE, run_tests, shared, tbpoint


def space(name):
    return shared(f"data/spaces/{name}.csv.xz")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def write(path, text):
    Path(path).write_text(text)
    return path


def explore(*arguments):
    return json.loads(tbpoint("explore", *arguments, "--json").stdout)


def carve(*arguments):
    return json.loads(tbpoint("carve", *arguments, "--json").stdout)


def small_table():
    cost = {"rows": 1, "columns": 3, "tiles": 2}
    return [["tile", "order", "fixed", "status", "time_ms"]] + [
        [str(tile), order, "7", "Ok", str(cost[order] * (1.125 + abs(tile - 4)))]
        for tile in range(1, 9) for order in cost]


def write_rows(path, rows, separator=","):
    return write(path, "".join(separator.join(row) + "\n" for row in rows))


def test_stargazer_finds_the_papers_terms():
    found = explore(space("stargazer-matrix"), "--method", "stargazer", "--theta", 0.003, "--phi", 0)
    assert [(term["term"], round(term["r_squared"], 6)) for term in found["terms"]] == [
        ("blk", 0.718899), ("simd", 0.852964), ("simd:blk", 0.968242), ("intra", 0.972715), ("intra:blk", 0.974525)]
    assert [effect["parameter"] for effect in found["importance"][:3]] == ["blk", "simd", "simd:blk"]


def test_stargazer_predicts_as_its_authors_program_does():
    reference = shared("data/spaces/reference/stargazer-matrix-test-predictions.csv").read_text()
    unseen = [line.rsplit(",", 1)[0] for line in reference.splitlines()]
    training = lzma.open(space("stargazer-matrix"), "rt").read().splitlines()
    for line in unseen[1:]:
        training.remove(line)
    arguments = (write("train.csv", "\n".join(training)), "--response", "runtime", "--method", "stargazer",
                 "--test", write("test.csv", "\n".join(unseen)))
    ours = rows_of(tbpoint("explore", *arguments, "--csv").stdout)
    assert len(ours) == 200
    for mine, theirs in zip(ours, rows_of(reference)):
        assert abs(float(mine["predicted"]) - float(theirs["predicted"])) < 1e-6, (mine, theirs)
    found = explore(*arguments)
    assert found["coefficients"] == 33 and abs(found["test_error_mean_pct"] - 2.286009) < 1e-6


def test_starchart_grows_its_authors_trees():
    lines = lzma.open(space("starchart-kmeans"), "rt").readlines()
    found = explore(write("train.csv", "".join(lines[:201])), "--method", "starchart", "--response", "runtime",
                    "--response", "wattage", "--test", write("test.csv", "".join(lines[:1] + lines[201:])))
    for tree, error in ((found, 7.180308), (found["other_responses"][0], 1.163313)):
        reference = rows_of(shared(f"data/spaces/reference/starchart-kmeans-{tree['response']}-tree.csv").read_text())
        assert len(tree["nodes"]) == len(reference) and abs(tree["test_error_mean_pct"] - error) < 1e-6
        for mine, theirs in zip(tree["nodes"], reference):
            keys = ("rows", "mean", "sse") + (("threshold", "left", "right") if mine["left"] else ())
            assert all(math.isclose(mine[key], float(theirs[key]), rel_tol=1e-8, abs_tol=1e-12) for key in keys), theirs
            assert not mine["left"] or mine["parameter"] == theirs["parameter"], theirs
    assert math.isclose(found["nodes"][0]["wattage"], 217.713)
    assert [step["training_rows"] for step in found["learning"]] == [20, 40, 80, 120]
    assert found["learning"][-1]["error_mean_pct"] < found["learning"][0]["error_mean_pct"]


def test_auto_beats_both_papers_by_a_quarter_on_one_draw():
    found = explore(space("kt-gemm-3090"), "--train", 300, "--next", 0)
    assert [parameter["name"] for parameter in found["parameters"]][-1] == "SB"
    assert found["held_out_by"] == "spare rows" and found["held_out_error_mean_pct"] < 0.75 * 26.1


def test_auto_suggests_the_best_configuration_that_is_missing():
    rows = small_table()
    found = explore(write_rows("t.csv", [row for row in rows if row[:2] not in (["4", "rows"], ["8", "columns"])]))
    assert [(each["tile"], each["order"]) for each in found["next"]] == [(4, "rows"), (8, "columns")]
    assert explore("t.csv", "--maximize", "--method", "starchart")["best_configuration"] == "tile = 1, order = columns"


def test_the_best_subspace_is_stated_in_plain_conditions():
    rows = [[str(a), kind, str(1 if 2 < a <= 6 and kind != "c" else 9)] for a in range(1, 13) for kind in "abc"] * 2
    found = explore(write_rows("t.csv", [["size", "kind", "cycles"]] + rows), "--method", "starchart")
    assert (found["best_subspace"], found["best_subspace_mean"]) == ("2 < size <= 6 and kind = a|b", 1)


def test_tables_read_alike_however_they_were_saved():
    rows = small_table()
    expected = explore(write_rows("clean.csv", rows), "--method", "starchart")
    assert [parameter["name"] for parameter in expected["parameters"]] == ["tile", "order"]
    write_rows("german.csv", [["Messung, Montag"], []] + [[cell.replace(".", ",") for cell in row] for row in rows], ";")
    write_rows("indexed.csv", [[str(i or "")] + row for i, row in enumerate(rows)])
    Path("wide.tsv").write_bytes("".join("\t".join(row) + "\r\n" for row in rows).encode("utf-16"))
    for path in ("german.csv", "indexed.csv", "wide.tsv"):
        assert explore(path, "--method", "starchart") == expected, path
    assert "best subspace" in tbpoint("clean.csv").stdout


def test_an_unfinished_kernel_tuner_cache_is_read():
    found = explore(SOURCE / "tests/fuzz/seeds/space-tuner", "--method", "starchart")
    assert (found["response"], found["measured_rows"], found["failed_rows"]) == ("time", 3, 2)
    assert found["best_configuration"] == "block_size_x = 128, layout = b"


def test_other_runs_do_not_leak_into_the_parameters():
    write("t.csv", "a,Run1 (ms),Run2 (ms)\n1,1,3\n2,4,6\n3,8,8\n")
    for response, best in (("Run2 (ms)", 3), ("run*", 2)):
        found = explore("t.csv", "--response", response, "--method", "starchart")
        assert ([parameter["name"] for parameter in found["parameters"]], found["best"]) == (["a"], best)


def test_degenerate_tables_get_a_result():
    tables = ("a,b,y\n1,2,5\n2,4,5\n3,6,5\n4,8,5\n", "a,y\n1,5\n1,5\n1,6\n2,7\n2,7\n", "a,b,y\n1,9,0\n2,3,-4\n3,5,2\n",
              "a,b,y\n" + "".join(f"{a},{a},{a * a}\n" for a in range(1, 9)))
    for text in tables:
        for method in ("auto", "stargazer", "starchart"):
            assert explore(write("t.csv", text), "--method", method, "--next", 0)["held_out_error_mean_pct"] >= 0


def test_predictions_are_bounded():
    write("t.csv", "a,y\n" + "".join(f"{a},{2**a}\n" for a in range(1, 9)))
    done = tbpoint("explore", "t.csv", "--method", "stargazer", "--log", "--csv",
                   "--test", write("far.csv", "a,note\n5,x\n900,y\n-900,z\n"))
    assert [round(float(row["predicted"])) for row in rows_of(done.stdout)] == [32, 512, 1]


def test_bad_tables_get_a_clear_message():
    for text, options, message in (
            ("", (), "empty"), ("1,2\n3,4\n", (), "header"), ("a,y\n", (), "no configurations"),
            ("a,y\n1,2\n", (), "only one configuration"), ("a,y\n1,2\n1,3\n", (), "more than one value"),
            ("a,y\n1,2\n2,3\n3,4,5\n", (), "t.csv:4"), ("a,y\n1,2\n2,3\n", ("--response", "z"), "it has a, y"),
            ("a,y\n1,2\n2,3\n", ("--parameters", "a,y"), "both"), ("a,y\n1,0\n2,3\n", ("--log",), "no logarithm"),
            ("a,b,time\n1,1,2 ms\n2,3,3 ms\n", (), '"2 ms"'),
            ('{"tune_params_keys": [', (), "not valid JSON")):
        assert message in tbpoint("explore", write("t.csv", text), *options, status=1).stderr, text
    assert "threads_per_block" in tbpoint("carve", write("t.csv", "a,y\n1,2\n"), status=1).stderr


def test_carving_gives_the_papers_example():
    write("g80.ini", "[gpu]\nsms = 16\nwarp_size = 32\nthreads_per_sm = 768\nblocks_per_sm = 8\n"
          "registers_per_sm = 8192\nshared_bytes_per_sm = 16384\nl2_bytes = 0\n")
    write("t.csv", "instructions,regions,blocks,threads_per_block,registers,shared_bytes\n"
          "15150,769,65536,256,13,2088\n9000,400,65536,256,40,2088\n")
    example, too_large = carve("t.csv", "--gpu", "g80.ini", "--all")["configurations"]
    assert (f"{example['efficiency']:.2e}", round(example["utilization"])) == ("3.93e-12", 227)
    assert (example["blocks_per_sm"], example["carving"], too_large["carving"]) == (2, "front", "cut")


def test_carving_reads_ptx_beside_the_table_and_obeys_thresholds():
    Path("variants").mkdir()
    write("variants/k.ptx", (SOURCE / "tests/fuzz/seeds/variant-tiled").read_text())
    table = write("variants/t.csv", "ptx,ptxas,loops,blocks,threads_per_block\n"
                  "k.ptx,k.ptx,256,100,256\nk.ptx,k.ptx,1,100,256\n")
    first, _ = carve(table, "--all")["configurations"]
    assert (first["instructions"], first["regions"]) == (4 + 256 * 10, 769)
    found = carve(table, "--require", "bytes_per_instruction<0.82")
    assert (found["cut"], [row["loops"] for row in found["configurations"]]) == (1, [256])
    assert "compares no column" in tbpoint("carve", table, "--require", "speed>3", status=1).stderr


def test_carving_four_percent_keeps_the_best():
    for name in ("ktt-pnpoly-2080ti", "ktt-convolution-2080ti"):
        found = carve(space(name), "--keep", 4, "--gpu", "rtx2060")
        best = min(float(row["time_us"] or "inf") for row in csv.DictReader(lzma.open(space(name), "rt")))
        gap = 100 * (min(row["time_us"] for row in found["configurations"]) / best - 1)
        assert 3.9 < found["kept_pct"] <= 4 and gap <= 1
        assert math.isclose(gap, found["gap_pct"], abs_tol=1e-9) and found["random_gap_pct"] > gap


run_tests(globals())
