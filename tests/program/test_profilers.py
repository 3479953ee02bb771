"""Profilers' exports: the public samples, and small files for the quirks that those lack."""

import csv
import gzip
import io
import json
import lzma
import os
import sqlite3
import subprocess
from pathlib import Path

from harness import SOURCE, run_tests, shared, tbpoint

REFUSALS = {"summary-only": "only a summary", "no-kernel-launches": "no kernel launches",
            "binary-ncu-rep": "ncu --import", "binary-nsys-rep": "nsys export --type sqlite"}
NO_VENDOR_TOOLS = {**os.environ, "PATH": "/nonexistent", "CUDA_HOME": "", "CUDA_PATH": "", "CONDA_PREFIX": ""}
SAMPLES = SOURCE / "tests/fixtures/profilers"


def launches(path, *options, **more):
    return list(csv.DictReader(io.StringIO(tbpoint("launches", path, "--csv", *options, **more).stdout)))


def column(path, name, *options):
    return [row[name] for row in launches(path, *options)]


def written(text, name="export", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding) if isinstance(text, str) else text)
    return name


def sample(name):
    return (SAMPLES / name).read_text()


def database(script, name="export"):
    Path(name).unlink(missing_ok=True)
    connection = sqlite3.connect(name)
    connection.executescript(script)
    connection.close()
    return name


def warnings(path):
    return tbpoint("info", path).stderr


def same_shape(shown, expected):
    return [int(side) for side in (shown + "x1x1").split("x")[:3] if shown] == [
        int(side) for side in (expected + "x1x1").split("x")[:3] if expected]


def test_every_public_export_gives_its_expected_totals_and_a_plan():
    rows = list(csv.DictReader(shared("data/profiles/expected.csv").open()))
    assert rows
    for row in rows:
        path = shared("data/profiles") / row["file"]
        if row["launches"].startswith("refuse:"):
            assert REFUSALS[row["launches"][7:]] in tbpoint("info", path, status=1, env=NO_VENDOR_TOOLS).stderr, row
            continue
        tbpoint("import", path, "-o", "p.tbp")
        info, first = json.loads(tbpoint("info", "p.tbp", "--json").stdout), launches("p.tbp", "--launches", "0")[0]
        assert (info["launches"], info["kernels"]) == (int(row["launches"]), int(row["distinct_kernels"])), row
        assert info["warp_insts"] == (int(row["total_warp_insts"]) if row["total_warp_insts"] else None), row
        assert (info["duration_ns"] is None) == (not row["total_duration_ns"]), row
        assert abs((info["duration_ns"] or 0) - int(row["total_duration_ns"] or 0)) <= info["launches"] / 2, row
        assert same_shape(first["grid"], row["first_grid"]) and same_shape(first["block"], row["first_block"]), (row, first)
        tbpoint("plan", "p.tbp", "-o", "plan.json")


def test_one_run_gives_one_answer_as_csv_and_as_database():
    both = [launches(shared(f"data/profiles/{name}"))[0] for name in ("nsys-csv/v2023-julia.csv", "nsys-sqlite/v2023-julia.sqlite")]
    for key in ("duration_ns", "grid", "block", "regs", "stream", "device"):
        assert both[0][key] == both[1][key] != ""


def test_compressed_and_piped_files_are_recognised_by_content():
    for path in (SAMPLES / "ncu-long.csv", SAMPLES / "kineto.json", Path(database(sample("nsys.sql"), "db"))):
        expected = launches(path)
        for pack in (bytes, gzip.compress, lzma.compress):
            with open(written(pack(path.read_bytes()))) as piped:
                assert launches("-", stdin=piped) == expected


def test_ncu_units_change_by_launch_and_labels_repeat():
    first, second = launches(SAMPLES / "ncu-long.csv")
    assert (first["duration_ns"], second["duration_ns"]) == ("12500", "1250000")
    assert (first["grid"], first["block"], first["range"]) == ("4x2", "256", "step / forward")
    assert (first["warp_insts"], first["mem_requests"], first["smem"]) == ("1234567", "1500", "1024")
    assert (first["Memory Throughput (%)"], second["Memory Throughput (byte/s)"]) == ("61.5", "1100000000000")
    assert (first["Hit Rate (%)"], first["L2: Hit Rate (%)"], second["warp_insts"]) == ("10", "20", "")


def test_ncu_in_european_numbers_and_after_a_spreadsheet():
    rows = list(csv.reader(line for line in sample("ncu-long.csv").splitlines() if line.startswith('"')))
    for row in rows[1:]:
        row[-1] = row[-1].translate(str.maketrans(",.", ".,"))
    for delimiter, encoding in ((",", "utf-8-sig"), (";", "cp1252"), ("\t", "utf-16")):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows(rows)
        assert launches(written(text.getvalue(), encoding=encoding)) == launches(SAMPLES / "ncu-long.csv")


def test_any_amount_of_program_output_may_come_first():
    noise = '==PROF== Disconnected from process 1\n==ERROR== The application returned an error code (9).\n' + 'epoch 1, "loss, 0.25\n' * 90000
    for name in ("ncu-long.csv", "ncu-text.txt"):
        assert launches(written(noise + sample(name))) == launches(SAMPLES / name)
        assert "interrupted" in warnings("export")


def test_ncu_wide_csv_has_its_units_in_a_row():
    text = ('"ID","Process ID","Kernel Name","launch__grid_dim_x","launch__grid_dim_y","launch__block_size",'
            '"gpu__time_duration.sum","device__attribute_clock","dram__bytes.sum"\n"","","","","","","usecond","","Kbyte"\n'
            '"0","7","a","2","3","1,024.00","2.50","9","no data"\n"0","8","a","2","3","64","1,000","9","1.50"\n')
    first, second = launches(written(text))
    assert (first["blocks"], first["block"], first["duration_ns"], second["duration_ns"]) == ("6", "1024", "2500", "1000000")
    assert [first["dram__bytes.sum (byte)"], second["dram__bytes.sum (byte)"], second["rank"]] == ["", "1500", "1"]
    assert "device__attribute_clock" not in first
    assert "cut off" in warnings(written(text[:-20]))


def test_ncu_text_in_both_layouts_and_three_locales():
    for grouped in ("13,490,336", "13.490.336", "13 490 336"):
        text = sample("ncu-text.txt").replace("13,490,336", grouped)
        old, new = launches(written(text if "," in grouped else text.replace("9.97", "9,97")))
        assert (old["kernel"], old["duration_ns"], old["warp_insts"]) == ("f(int, float)", "9970", "13490336")
        assert (new["kernel"], new["grid"], new["block"], new["device"], new["range"]) == ("g<(int)4>()", "8x2", "32", "1", "solve")


def test_nsys_csv_of_several_releases():
    old = ("Processing [report.sqlite]\n\nStart(sec),Duration(nsec),GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,StcSMem (MB),Device,GreenCtx,Strm,Name\n"
           "0.002,50,2,1,1,32,1,1,0.049,V100 (1),,7,late\n0.0015,9,None,None,None,None,None,None,None,V100 (1),,7,[CUDA memset]\n"
           "0.001,70,4,1,1,32,1,1,0.000,V100 (0),,7,early\n")
    assert [(r["kernel"], r["start_ns"], r["smem"], r["device"]) for r in launches(written(old))] == [
        ("early", "0", "0", "0"), ("late", "1000000", "49000", "1")]


def test_nvprof_units_are_by_column_and_by_run():
    assert [(r["kernel"], r["duration_ns"], r["smem"]) for r in launches(SAMPLES / "nvprof.csv")] == [
        ("a(int)", "1500", "2048"), ("a(int)", "2000000", "64")]


def test_rocprof_grids_count_work_items_and_rows_are_grouped():
    assert [(r["kernel"], r["blocks"], r["warp_insts"], r["SQ_WAVES"]) for r in launches(SAMPLES / "rocprof.csv")] == [
        ("first", "3", "70", "12"), ("second", "1", "65536", "")]
    no_times = "Index,KernelName,grd,wgr,SQ_INSTS\n0,a.kd,512,256,5\n"
    assert column(written(no_times), "duration_ns") == [""]


def test_rows_that_do_not_fit_their_header_are_refused():
    text = "Dispatch_ID,Grid_Size,Workgroup_Size,Sig,Obj,Kernel_Name,Start_Timestamp,End_Timestamp\n0,64,64,a,5,9\n"
    assert "export:2: the row has 6 cells but the header has 8" in tbpoint("info", written(text), status=1).stderr


def test_rocprof_database_is_read_through_its_view():
    script = """CREATE TABLE rocpd_dispatch_1a (n, s, e); INSERT INTO rocpd_dispatch_1a VALUES ('b', 50, 60), ('a', 10, 14);
                CREATE VIEW kernels AS SELECT n AS name, s AS start, e AS "end", 'Default' AS stream, 1000 AS grid_x, 1 AS grid_y,
                1 AS grid_z, 256 AS workgroup_x, 1 AS workgroup_y, 1 AS workgroup_z, 4 AS grid_size_x FROM rocpd_dispatch_1a;"""
    assert [(r["kernel"], r["duration_ns"], r["blocks"]) for r in launches(database(script))] == [("a", "4", "4"), ("b", "10", "4")]


def test_nvprof_database_has_two_tables_that_may_be_absent_or_empty():
    strings = "CREATE TABLE StringTable (_id_, value); INSERT INTO StringTable VALUES (1, '_Z1fv');"
    table = 'CREATE TABLE CUPTI_ACTIVITY_KIND_{0} (name, start, "end", gridX, blockX);'
    row = "INSERT INTO CUPTI_ACTIVITY_KIND_{0} VALUES (1, 1600000000000000001, 160000000000000000{1}, 2, 32);"
    both = strings + "".join((table + row).format(*kind) for kind in (("KERNEL", 4), ("CONCURRENT_KERNEL", 8)))
    assert sorted(column(database(both), "duration_ns")) == ["3", "7"]
    for script in (strings, strings + table.format("KERNEL")):
        assert "no kernel launches" in tbpoint("info", database(script), status=1).stderr


def test_nsys_database_ranges_ranks_and_a_kernel_without_its_call():
    rows = launches(database(sample("nsys.sql")))
    assert [(r["range"], r["rank"]) for r in rows] == [("step / registered", "0"), ("", "1"), ("", "0")]
    assert column("export", "launch", "--range", "reg*") == ["0"]
    assert column("export", "launch", "--rank", "0", "--stream", "8-9") == ["2"]
    assert "several ranks" in tbpoint("plan", "export", "-o", "plan.json").stderr
    tbpoint("plan", "export", "--device", "1", "-o", "plan.json")
    assert [piece["launch"] for piece in json.loads(Path("plan.json").read_text())["slices"]] == [1]
    assert "no launch is in that selection" in tbpoint("plan", "export", "--device", "5", "-o", "p", status=1).stderr


def test_nsys_ranges_of_the_main_thread_hold_pytorchs_backward_pass():
    script = sample("nsys.sql") + """
        INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (60, 16777219, 99);
        DELETE FROM NVTX_EVENTS WHERE globalTid = 16777218;"""
    named = """
        CREATE TABLE ThreadNames (nameId, priority, globalTid);
        INSERT INTO StringIds VALUES (5, 'pt_autograd_0');
        INSERT INTO ThreadNames VALUES (5, 0, 16777219);"""
    assert [launches(database(script + more))[2]["range"] for more in ("", named)] == ["", "registered"]


def test_nsys_database_of_other_versions():
    script = sample("nsys.sql")
    assert len(launches(database(script.replace("KIND_KERNEL", "KIND_KERNEL_V2") + "DROP TABLE NVTX_EVENTS;"))) == 3
    assert "schema 4.0.0 is newer" in warnings(database(script.replace("3.20.2", "4.0.0")))
    assert "2 CUDA graph launches hide" in warnings(database(
        script + "CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE (id); INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (1), (2);"))
    assert "no kernel launches" in tbpoint("info", database(script + "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL;"), status=1).stderr
    assert len(launches(database(script.replace("gridX", "width")))) == 3


def test_kineto_order_ranges_and_hidden_graphs():
    rows = launches(SAMPLES / "kineto.json")
    assert [(r["kernel"], r["duration_ns"], r["grid"], r["range"], r["rank"]) for r in rows] == [
        ("early", "3136", "5x2", "ProfilerStep#1 / forward", "3"),
        ("late", "10000", "", "ProfilerStep#1 / forward", "3")]
    assert "1 CUDA graph launches hide" in warnings(SAMPLES / "kineto.json")


def test_kineto_with_unescaped_names_still_loads():
    expected, text = launches(SAMPLES / "kineto.json"), sample("kineto.json")
    for name in ("C:\\Users\\new\\x.py(3): f", "C:\\dir\\", 'run("a", "b")', 'say "hi"', 'x", y', '{"k": "v"} z', "a\tb", 'cfg {"a": "b", "c": "d"} x', 'ok \\"too\\", "'):
        for layout in (text, text.replace("\n", "")):
            assert launches(written(layout.replace("HOST_EVENT", name))) == expected, name


def test_a_cut_off_kineto_trace_loads_with_a_warning_and_other_json_does_not():
    text = sample("kineto.json")
    assert "cut off" in warnings(written(text[: text.index('"early"')]))
    assert column("export", "kernel") == ["late"]
    assert "traceEvents" in tbpoint("info", SOURCE / "tests/fixtures/v1-plan.json", status=1).stderr
    assert "not valid JSON" in tbpoint("info", written(text.replace('"ph": ', '"ph" ')), status=1).stderr


def test_summaries_get_the_command_that_lists_launches():
    for text, command in (('"Process ID","Kernel Name","Invocations","Minimum"\n', "ncu --csv"), ("Time (%),Instances,Name\n", "nsys profile"),
                          ('"Type","Time(%)","Calls","Avg","Name"\n', "--print-gpu-trace"), ('"Name","Calls","TotalDurationNs"\n', "rocprofv3")):
        assert command in tbpoint("info", written(text), status=1).stderr


def test_binary_reports_are_converted_by_the_vendors_tool_when_it_is_there():
    database(sample("nsys.sql"), "db")
    Path("bin").mkdir()
    Path("tmp").mkdir()
    scripts = {"ncu": f'test -f "$2" && cat "{SAMPLES}/ncu-long.csv"', "nsys": 'test -f "$6" && cp db "$5"'}
    with_tools = {**os.environ, "PATH": f"{Path('bin').resolve()}:/usr/bin:/bin", "TMPDIR": "tmp"}
    for tool, magic, count in (("ncu", b"NVR\0", 2), ("nsys", b"NVIDIA Tegra Profiler Report", 3)):
        report = written(magic, "it's $(touch x).rep")
        advice = tbpoint("info", report, status=1, env=NO_VENDOR_TOOLS).stderr.split("convert it with: ")[1]
        Path("bin", tool).write_text(f"#!/bin/sh\n{scripts[tool]}\n")
        Path("bin", tool).chmod(0o755)
        assert len(launches(report, env=with_tools)) == count
        subprocess.run(["sh", "-c", advice], env=with_tools, check=True)
        assert len(launches("profile.csv" if tool == "ncu" else "profile.sqlite")) == count
        Path("bin", tool).write_text("#!/bin/sh\necho too old >&2; exit 1\n")
        assert "it failed (too old)" in tbpoint("info", report, status=1, env=with_tools).stderr
    assert not Path("x").exists() and not list(Path("tmp").iterdir())


def test_a_metrics_run_and_a_timing_run_are_joined():
    metrics = written("kernel,grid_x,warp_insts,duration_ns,hits\n_Z1aIiEvv,2,10,999,0.5\n_Z1aIiEvv,4,30,999,0.25\n", "metrics.csv")
    timing = "kernel,grid_x,duration_ns\nvoid n::a<(int)1>(),2,5\nb,1,6\nvoid n::a<(int)1>(),4,7\n"
    tbpoint("import", metrics, "--join", written(timing), "-o", "both.tbp")
    assert [(r["duration_ns"], r["warp_insts"], r["hits"]) for r in launches("both.tbp")] == [("5", "10", "0.5"), ("6", "", ""), ("7", "30", "0.25")]
    for broken, cause in ((timing.replace(",4,", ",8,"), "another shape"), (timing.replace("b,", "a,"), "2 launches with metrics but 3")):
        assert cause in tbpoint("info", metrics, "--join", written(broken), status=1).stderr


def test_real_nvprof_metrics_join_their_timeline():
    folder = shared("data/profiles/nvprof-csv")
    (row,) = launches(folder / "trace-all-metrics.txt", "--join", folder / "trace-mangled-us.txt")
    assert (row["duration_ns"], row["warp_insts"], row["block"], row["mem_requests"]) == ("3264", "344", "1024", "119")


WIDE = "ID,Process ID,Kernel Name,CC,gpu__time_duration.sum\n,,,,us\n"


def test_what_spreadsheets_and_stray_output_do_to_ncu_tables():
    assert column(written(WIDE + "1,7,b,8.6,2.976\n0,7,a,8.6,3.04\n"), "duration_ns") == ["3040", "2976"]
    assert column(written(WIDE + "0,7,a,8.6,2.976\n"), "duration_ns") == ["2976000"]
    assert column(written('Done."ID"' + WIDE[2:].replace("\n", "\nloss 3\n", 1).upper() + "0,7,a,8.6,(!) n/a\n"), "source_id") == ["0"]
    assert "row of units missing" in tbpoint("info", written(WIDE.replace(",,,,us\n", "") + "0,7,a,8.6,3\n"), status=1).stderr
    assert launches(written('{"loss": 1}\n' + sample("ncu-text.txt"))) == launches(SAMPLES / "ncu-text.txt")
    assert "cut off" in warnings(written(sample("ncu-text.txt").rsplit("\n", 2)[0]))
    window = 'ID,Function Name,Block Size [block],gpu__time_duration.sum [us]\n0,a,"64,    2,    1",1.25\n'
    assert [(r["block"], r["duration_ns"]) for r in launches(written(window))] == [("64x2", "1250")]


def test_values_that_cannot_be_trusted_are_not_used():
    rounded = "Kernel_Name,Workgroup_Size,Start_Timestamp,End_Timestamp\na,64,8.81933E+15,8.81934E+15\n"
    assert column(written(rounded), "duration_ns") == [""] and "rounded its timestamps" in warnings("export")
    assert "whole number" in tbpoint("info", written("GrdX,Name\n1.5,a\n"), status=1).stderr
    assert "fraction or thousands" in tbpoint("info", written("Duration (us),GrdX,Name\n2.336,1,a\n"), status=1).stderr
    text = sample("kineto.json").replace("0.125", "-inf").replace('"dur": 10,', '"dur": -1,')
    assert column(written(text), "duration_ns") == ["3136", ""]


def test_repeated_rocprof_counters_add_up():
    text = sample("rocprof.csv")
    assert [(r["warp_insts"], r["SQ_WAVES"]) for r in launches(written(text + text.split("\n", 2)[2]))][0] == ("140", "24")


def test_a_table_with_a_context_is_not_taken_for_nvprof():
    assert column(written("kernel,device,context,stream,warp_insts\na,0,1,7,50\n"), "warp_insts") == ["50"]


def test_logs_without_a_table_say_why():
    assert "no permission" in tbpoint("info", written("==ERROR== no permission\n"), status=1).stderr
    assert "--csv" in tbpoint("info", written("==7== Profiling result:\n Start  Duration  Regs*\n"), status=1).stderr


def test_a_join_follows_full_names_and_devices_whatever_the_order():
    metrics = written("kernel,device,warp_insts\nf<Add>,0,1\nf<Mul>,0,2\nf<Add>,1,3\n", "metrics.csv")
    timing = written("kernel,device,duration_ns\nf<Add>,1,5\nf<Mul>,0,5\nf<Add>,0,5\n")
    assert column(metrics, "warp_insts", "--join", timing) == ["3", "2", "1"]


run_tests(globals())
