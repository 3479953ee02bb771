"""Captures that are damaged, or that say the same in another way: each is read rightly, or the doubt is named."""

import csv
import gzip
import json
import lzma
import os
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

from harness import SOURCE, TBPOINT, run_tests, shared, tbpoint

SAMPLES = SOURCE / "tests/fixtures/profilers"
SEEDS = SOURCE / "tests/fuzz/seeds"
TWO_LAUNCHES = (2, 20, 6250)
TABLE = "kernel,grid_x,duration_ns\nscale,12,2250\ngemm,8,4000\n"


def written(content, name="input"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def database(script):
    Path("input").unlink(missing_ok=True)
    with sqlite3.connect("input") as connection:
        connection.executescript(script)
    return "input"


def info(path):
    return json.loads(tbpoint("info", path, "--json").stdout)


def totals(path):
    found = info(path)
    return found["launches"], found["blocks"], found["duration_ns"]


def notes(path):
    return " ".join(info(path)["notes"])


def column(path, name, *options):
    return [row[name] for row in csv.DictReader(tbpoint("launches", path, "--csv", *options).stdout.splitlines())]


def launch(number, start, duration=100, name="k", call="cudaLaunchKernel", host=9, gpu=0, grid=4):
    """A call, and its kernel unless that has no start."""
    events = [
        {
            "ph": "X",
            "cat": "cuda_runtime",
            "name": call,
            "pid": host,
            "tid": 1,
            "ts": 1 + 10 * number,
            "dur": 2,
            "args": {"correlation": number},
        },
        {
            "ph": "X",
            "cat": "kernel",
            "name": name,
            "pid": gpu,
            "tid": 7,
            "ts": start,
            "dur": duration,
            "args": {"correlation": number, "stream": 7, "grid": [grid, 1, 1], "block": [256, 1, 1]},
        },
    ]
    return events[:1] if start is None else events


def kineto(*groups, name="input", **more):
    return written(json.dumps({**more, "traceEvents": [event for group in groups for event in group]}), name)


def test_other_formats_give_the_same_two_launches():
    for name in ("jax.json", "rocprof.json", "nsys-columns.txt", "nsys-stats.json", "nsys-kernels.csv", "ncu-raw.txt"):
        assert totals(SAMPLES / name) == TWO_LAUNCHES and not info(SAMPLES / name)["incomplete"], name
    assert totals(database((SAMPLES / "rocpd.sql").read_text())) == TWO_LAUNCHES
    assert (column(SAMPLES / "jax.json", "device"), column(SAMPLES / "jax.json", "stream")) == (
        ["1", "1"],
        ["14", "14"],
    )
    analysis = """CREATE TABLE compute_kernel (kernel_uuid, kernel_name);
        INSERT INTO compute_kernel VALUES (1, 'scale');
        CREATE TABLE compute_dispatch (dispatch_id, kernel_uuid, start_timestamp, end_timestamp);
        INSERT INTO compute_dispatch VALUES (0, 1, 1000, 3250), (1, 1, 4000, 8000);"""
    assert totals(database(analysis)) == (2, None, 6250)


def test_a_clipped_number_is_unknown():
    ruler = "+------------+---------------+------+------+------+\n"
    titles = "| Start (ns) | Duration (ns) | GrdX | BlkX | Name |\n"
    report = ruler + titles + ruler + "|      1,000 |         2,250 | 104\u2026 |  128 | k    |\n"
    assert totals(written(report)) == (1, None, 2250) and "clipped" in notes("input")


def test_a_side_without_a_column_is_named():
    report = "Start (ns),Duration (ns),GrdX,GrdY,BlkX,BlkY,BlkZ,Name\n1000,2250,6,2,128,1,1,k\n"
    assert totals(written(report)) == (1, 12, 2250)
    assert "grids lack a y or a z" in notes("input") and "blocks lack" not in notes("input")


def test_a_metric_is_found_under_its_label_and_with_its_instances():
    report = (
        '"ID","Process ID","Kernel Name","Grid Size","Section Name","Metric Name","Metric Unit","Metric Value"\n'
        '"0","77","k","(20, 1, 1)","s","Time (gpu__time_duration.sum)","us","6.25"\n'
        '"0","77","k","(20, 1, 1)","s","Work (smsp__inst_executed.sum)","inst","96 (32; 64)"\n'
    )
    assert totals(written(report)) == (1, 20, 6250) and info("input")["warp_insts"] == 96


def test_only_some_hip_calls_give_their_grid_in_work_items():
    calls = ("hipExtModuleLaunchKernel", "hipModuleLaunchKernel", "hipLaunchKernel")
    trace = kineto(*(launch(number, 1000 * number, call=call, grid=1024) for number, call in enumerate(calls, 1)))
    assert column(trace, "blocks") == ["4", "1024", "1024"]


def test_ranks_stay_apart_in_a_merged_trace_and_in_a_folder():
    def rank(number, count, phase):
        span = {
            "ph": "X",
            "cat": "user_annotation",
            "name": phase,
            "pid": f"[TP0{number}] 9",
            "tid": 1,
            "ts": 0,
            "dur": 500,
        }
        return [
            span,
            *(
                event
                for call in range(1, count + 1)
                for event in launch(call, 1000 * call, host=span["pid"], gpu=f"[TP0{number}] {number}")
            ),
        ]

    merged = kineto(rank(0, 2, "prefill"), rank(1, 3, "decode"))
    assert (
        sorted(zip(column(merged, "rank"), column(merged, "range"), strict=True))
        == [("0", "prefill")] * 2 + [("1", "decode")] * 3
    )
    for number in (0, 1):
        kineto(launch(1, 1000), name=f"ranks/{number}.pt.trace.json", distributedInfo={"rank": number})
    assert sorted(column("ranks", "rank")) == ["0", "1"]


def test_a_decimal_comma_in_json():
    text = Path(kineto(launch(1, 1000.5, 2.25))).read_text()
    assert totals(written(text.replace("2.25", "2,25").replace("1000.5", "1000,5"))) == (1, 4, 2250)


def test_kernels_without_a_time_are_not_free():
    trace = kineto(
        *(launch(number, 1000 * number) for number in range(1, 11)),
        *(launch(number, 0, 0, "late") for number in range(11, 21)),
    )
    assert "10 of 20 launches have no time" in notes(trace) and info(trace)["duration_ns"] is None
    assert column(trace, "kernel") == ["k"] * 10 + ["late"] * 10
    tbpoint("plan", trace, "-o", "plan.json")
    assert {kernel["name"] for kernel in json.loads(Path("plan.json").read_text())["kernels"]} == {"k", "late"}


def test_a_duration_that_runs_over_its_stream_is_unknown():
    trace = kineto(*(launch(number, 1000 * number, 900_000 if number == 3 else 100) for number in range(1, 21)))
    assert "impossible" in notes(trace) and column(trace, "duration_ns")[1:4] == ["100000", "", "100000"]
    assert not notes(kineto(*(launch(number, 1000 * number, 1500 if number == 3 else 100) for number in range(1, 21))))


def test_calls_that_lost_their_kernels_but_not_those_still_queued():
    assert "3 of 9 launch calls have no kernel" in notes(
        kineto(*(launch(n, None if n % 3 == 2 else 1000 * n) for n in range(1, 10)))
    )
    assert info("input")["incomplete"]
    assert not notes(kineto(*(launch(n, None if n > 7 else 1000 * n) for n in range(1, 10))))


def test_addresses_of_zero():
    header = "-kernel name = k\n-kernel id = 1\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n"
    header += "-binary version = 70\n-accelsim tracer version = 3\n\n#traces format\n#BEGIN_TB\n"
    for address, is_doubted in (("0x0 0", True), ("0x7f0000000000 4", False)):
        loads = "".join(f"00{pc}0 ffffffff 1 R1 LDG.E 1 R2 4 1 {address}\n" for pc in (1, 2))
        written(f"{header}thread block = 0,0,0\nwarp = 0\ninsts = 3\n{loads}0030 ffffffff 0 EXIT 0 0\n#END_TB\n")
        assert ("address" in notes("input")) == is_doubted


def test_tables_as_people_type_them():
    for text in (
        TABLE + "Total,20,6250\n",
        TABLE + "SUM,,6260\n",
        TABLE + "All kernels,,6250\n",
        TABLE + ",20,6250\n",
        "kernel,grid_x,Duration (us)\nscale,12,2.25\ngemm,8,4\n",
        "kernel,grid,duration_ms\nscale,6x2,0.00225\ngemm,8,0.004\n",
        "kernel,grid_x,start_us,end_us\nscale,12,1,3.25\ngemm,8,4,8\n",
        "kernel,grid_x,duration\n,blocks,us\nscale,12,2.25\ngemm,8,4\n",
    ):
        assert totals(written(text)) == TWO_LAUNCHES, text
    assert "duration_ns" in notes(written(TABLE.replace("duration_ns", "elapsed_time")))


def test_doubtful_cells_of_a_table_are_named():
    assert totals(written('kernel,grid\nk,"128,128"\n')) == (1, None, None) and "one number or two" in notes("input")
    assert totals(written('kernel,grid\nk,"4,25,1"\nk,"1,024"\n')) == (2, 1124, None)
    assert "grid_y" in notes(written("kernel,grid_x,gridDimY\nk,6,2\n"))
    for units in (",,[millions]", ",threads,"):
        assert (
            "row of units" in tbpoint("info", written(f"kernel,grid_x,warp_insts\n{units}\nk,1,2\n"), status=1).stderr
        )


def test_a_few_giants_are_named():
    assert "in 2 of the launches" in notes(written("kernel,duration_ns\n" + "k,100\n" * 20 + "k,900000000\n" * 2))
    assert not notes(written("kernel,duration_ns\n" + "k,100\n" * 20 + "k,900000000\n" * 5))


def test_files_that_are_doubled_or_cut_off():
    for name in ("nsys-columns.txt", "nsys-stats.json", "rocprof.json"):
        assert "second list" in notes(written((SAMPLES / name).read_text() * 2)), name
    assert "listed twice" in notes(kineto(*(launch(number, 1000 * number) * 2 for number in range(1, 9))))
    text = (SAMPLES / "ncu-raw.txt").read_text()
    assert info(written(text[: text.index("gemm") + 12]))["incomplete"]


def test_names_in_another_letter_case():
    written("kernel\nk\n", "table/Launches.CSV")
    written("launch,block,thread_insts,warp_insts,mem_requests\n0,0,64,2,1\n0,1,64,2,1\n", "table/BLOCKS.csv")
    assert info("table")["warp_insts"] == 4


def test_any_line_ends_in_any_file():
    texts = [path for path in SAMPLES.iterdir() if path.suffix != ".sql"] + [
        SEEDS / "trace-grouped",
        SEEDS / "trace-raw",
    ]
    commands = [("launches", path) for path in texts] + [
        ("hotspots", SEEDS / name) for name in ("host-gprof", "host-perf")
    ]
    for command, path in commands:
        wanted = tbpoint(command, written(path.read_bytes()), "--csv").stdout
        for end in (b"\r\n", b"\r", b"\r\r\n"):
            assert tbpoint(command, written(path.read_bytes().replace(b"\n", end)), "--csv").stdout == wanted, (
                path,
                end,
            )


def test_quotes_and_no_break_spaces_in_an_ini_file():
    def plan(text):
        return tbpoint("plan", "demo", "--settings", written(text), "-o", "/dev/stdout").stdout

    clean = "[tbpoint]\nversion = 1\nmethod = random\nseed = 5\n"
    assert '"random"' in plan(clean)
    assert plan(clean.replace("random", '"random"').replace(" = 5", "\u00a0=\u00a0'5'\u00a0")) == plan(clean)


def test_an_unfinished_kernel_tuner_cache():
    entries = ",\n".join(f'"{size}": {{"size": {size}, "time": {100 / size}}}' for size in range(1, 13))
    head = '{"tune_params_keys": ["size"], "tune_params": {"size": [1]}, "cache": {\n'
    wanted = tbpoint("explore", written(head + entries + "}}"), "--csv").stdout
    for ending in ("", ",\n", ',\n"13": {"size": 1'):
        assert tbpoint("explore", written(head + entries + ending), "--csv").stdout == wanted, ending


def test_zstd_from_pzstd_and_with_a_long_window():
    def frame(window_power):
        raw_block = (len(TABLE) << 3 | 1).to_bytes(3, "little") + TABLE.encode()
        return b"\x28\xb5\x2f\xfd\x00" + bytes([window_power - 10 << 3]) + raw_block

    skippable = b"\x50\x2a\x4d\x18\x04\x00\x00\x00" + len(frame(20)).to_bytes(4, "little")
    assert totals(written(skippable + frame(20))) == totals(written(frame(30))) == TWO_LAUNCHES


def test_what_stays_unread_names_its_converter():
    for name, content, advice in (
        ("host.xplane.pb", b"\n\x20\x12\x09/host:CPU\x00", "xprof"),
        ("run.pftrace", b"\n\x04\x00\x01", "rocpd convert"),
        ("run.qdstrm", b"\x01\x00\x02", "QdstrmImporter"),
        ("run.h5", b"\x89HDF\r\n", "nsys export"),
        ("table.xlsx", b"PK\x03\x04\x00", "CSV"),
    ):
        assert advice in tbpoint("info", written(content, name), status=1).stderr, name


def test_no_output_replaces_an_input():
    written((SEEDS / "trace-grouped").read_bytes(), "traces/kernel-1.traceg")
    written("kernel-1.traceg\n", "traces/kernelslist.g")
    written("launch,cycles\n0,5\n", "truth.csv")
    written("[gpu]\nname = own\nsms = 2\n", "gpu.ini")
    os.symlink("truth.csv", "link")
    for output in ("traces/kernel-1.traceg", "traces/kernelslist.g", "truth.csv", "link", "gpu.ini"):
        before = Path(output).read_bytes()
        said = tbpoint(
            "plan",
            "traces",
            "--truth",
            "truth.csv",
            *["--gpu", "gpu.ini"] * (output == "gpu.ini"),
            "-o",
            output,
            status=1,
        ).stderr
        assert "that is an input" in said and Path(output).read_bytes() == before, output

    with open(written(TABLE, "out/slices.csv")) as table:
        assert "that is an input" in tbpoint("import", "-", "-o", table.name, stdin=table, status=1).stderr
    tbpoint("plan", "out/slices.csv", "-o", "plan.json")
    assert "that is an input" in tbpoint("export", "plan.json", "--to", "csv", "-o", "out", status=1).stderr


def test_a_signal_leaves_no_temporary_file():
    written("#!/bin/sh\ntouch started\nexec sleep 30\n", "bin/nsys")
    os.chmod("bin/nsys", 0o700)
    os.mkdir("tmp")
    report = written("NVIDIA Tegra Profiler Report 2026.1\n", "run.nsys-rep")
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        environment = {**os.environ, "PATH": f"{Path('bin').resolve()}:/usr/bin:/bin", "TMPDIR": "tmp"}
        # A job in the background, or under nohup, would hand the signal on as ignored.
        command = ["env", "--default-signal", TBPOINT, "info", report]
        with subprocess.Popen(command, env=environment, start_new_session=True) as child:
            while not Path("started").exists() and child.poll() is None:
                time.sleep(0.01)
            assert os.listdir("tmp")
            os.killpg(child.pid, number)
        assert child.returncode == -number and not os.listdir("tmp")
        os.unlink("started")


def test_whole_public_captures_raise_no_alarm():
    paths = [*shared("data/ml-profiles").glob("**/*.json.gz"), *shared("data/profiles/nsys-sqlite").glob("*.sqlite")]
    assert len(paths) >= 12
    for path in paths:
        assert not any(alarm in notes(path) for alarm in ("impossible", "no time", "have no kernel")), path


def test_compression_changes_nothing():
    for path in (SAMPLES / "jax.json", SAMPLES / "rocprof.json", SAMPLES / "nsys-columns.txt"):
        for compress in (gzip.compress, lzma.compress):
            assert totals(written(compress(path.read_bytes()))) == TWO_LAUNCHES


run_tests(globals())
