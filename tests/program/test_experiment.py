"""experiment and report as a user runs them, on the mock simulator and a mock Slurm."""

import csv
import json
import math
import os
import re
import shutil
import subprocess
import tarfile
import time
from pathlib import Path
from unittest import SkipTest
from xml.etree import ElementTree

from harness import MOCK_SIMULATOR, SOURCE, TBPOINT, run_examples, run_tests, set_up_mock, tbpoint

SLOW = "slow = -mock_cycles_per_line 20"
ODD = r"""a_b & 50%{x}$#^~\ 'q' "`touch owned`" @m <é>"""


def write_traces(folder, last_blocks=8):
    script = f'. "$0" && write_workload "$1" && write_trace "$1/kernel-4.traceg" medium 4 {last_blocks} 10'
    subprocess.run(["bash", "-c", script, SOURCE / "tests/simulators/workload.sh", folder], check=True)


def describe(benchmarks=("one = one", "two = two"), configs=(SLOW,), more=""):
    lines = [
        "[simulator]",
        f"command = '{MOCK_SIMULATOR[0]}' -config gpu.config",
        "[benchmarks]",
        *benchmarks,
        "[configs]",
        "base =",
        *configs,
        more,
    ]
    Path("paper.ini").write_text("\n".join(lines))


def prepare(**parts):
    set_up_mock()
    write_traces("one")
    write_traces("two", 200)
    describe(**parts)


def experiment(*options, status=0, **more):
    return tbpoint("experiment", "paper.ini", "-o", "out", *options, status=status, **more)


def report(folder="out"):
    rows = csv.DictReader(tbpoint("report", folder, "--csv").stdout.splitlines())
    return {
        (row["benchmark"], row["config"], row["metric"]): [float(row[key] or "nan") for key in ("value", "low", "high")]
        for row in rows
    }


def full_run(traces, *options):
    log = subprocess.run(
        [*MOCK_SIMULATOR, *options, "-trace", f"{traces}/kernelslist.g"],
        capture_output=True,
        text=True,
        check=True,
        env={**os.environ, "MOCK": traces},
    )
    return sum(map(int, re.findall(r"^gpu_sim_cycle = (\d+)", log.stdout, re.M)))


def take_starts():
    count = len(Path("starts").read_text().split())
    Path("starts").write_text("")
    return count


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_alive(process):
    return subprocess.run(["grep", "-qs", r"State:\s*[RSD]", f"/proc/{process}/status"], check=False).returncode == 0


def hanging():
    return Path("hanging").read_text().split() if Path("hanging").exists() else []


def need(program):
    if not shutil.which(program):
        raise SkipTest(f"{program} is not installed")


def test_the_report_equals_full_runs_and_marks_what_may_not_differ():
    prepare(configs=(SLOW, "wide = -gpgpu_n_clusters 4", "same = -mock_unused 1"))
    shown = experiment("-j", 2).stdout
    found = report()
    for name in ("one", "two"):
        base = full_run(name)
        for config, options in (("slow", ("-mock_cycles_per_line", "20")), ("wide", ("-gpgpu_n_clusters", "4"))):
            value, low, high = found[name, config, "speedup"]
            assert abs(value * full_run(name, *options) / base - 1) < 0.002 and low < value < high, (name, config)
    means = [
        math.sqrt(one * two)
        for one, two in zip(found["one", "slow", "speedup"], found["two", "slow", "speedup"], strict=True)
    ]
    assert all(map(math.isclose, found["geomean", "slow", "speedup"], means))

    pair = json.loads(
        tbpoint("project", "out/runs/two/base/plan.json", "out/runs/two/base", "out/runs/two/slow", "--json").stdout
    )
    assert math.isclose(pair["speedup_low"], found["two", "slow", "speedup"][1], rel_tol=1e-9)
    whole = json.loads(tbpoint("report", "out", "--json").stdout)
    verdicts = {row["config"]: row["differs"] for row in whole["results"] if row["metric"] == "speedup"}
    assert (verdicts["slow"], verdicts["same"]) == ("yes", "no") and "build was mock" in whole["method"]
    assert re.search(r"same +1\.000~", shown) and max(map(len, shown.splitlines())) < 80, shown
    assert tbpoint("report", "out", "--csv").stdout.startswith("benchmark,config,metric,value,low,high\n")


def test_a_new_row_or_column_runs_alone_and_slices_are_kept_once():
    prepare(benchmarks=("one = one",))
    experiment()
    for_two_runs = take_starts()
    describe(("one = one",), (SLOW, "slower = -mock_cycles_per_line 30"))
    experiment()
    assert take_starts() == for_two_runs / 2

    tbpoint("plan", "two", "--gpu", "gpu.config", "--method", "tbpoint", "-o", "tuned.json")
    describe(("one = one", "tuned = tuned.json"))
    experiment()
    assert take_starts() == 2 * len(json.loads(Path("tuned.json").read_text())["slices"])
    assert {config for _, config, _ in report()} == {"base", "slow"} and math.isnan(
        report()["tuned", "slow", "speedup"][1]
    )

    slices = [path for path in Path("out/runs/one").glob("[bs]*/job-*/kernel-slice*") if not path.is_symlink()]
    assert (
        len(slices) == 3
        and {path.suffix for path in slices} == {".xz"}
        and len({path.stat().st_ino for path in slices}) == 1
    )


def test_killing_it_and_editing_the_configuration_changes_nothing():
    prepare()
    tbpoint("experiment", "paper.ini", "-o", "whole")
    Path("job-0").write_text("hang")
    with subprocess.Popen(
        [TBPOINT, "experiment", "paper.ini", "-o", "out", "-j", "3"], stderr=subprocess.DEVNULL
    ) as runner:
        wait_until(lambda: len(hanging()) == 6)
        said = tbpoint("report", "out").stderr
        assert "0 of 4 runs are done (3 under way" in said and len(hanging()) == 6, said
        assert "is at work there" in experiment(status=1).stderr
        runner.kill()
    wait_until(lambda: not any(map(is_alive, hanging())))

    Path("job-0").unlink()
    Path("gpu.config").write_text(Path("gpu.config").read_text().replace("latency 1000", "latency 9000"))
    assert "gpu.config has changed" in experiment().stderr
    assert tbpoint("report", "out", "--csv").stdout == tbpoint("report", "whole", "--csv").stdout


def test_a_failed_run_stops_no_other_and_holds_back_only_its_mean():
    prepare(benchmarks=("one = one",), configs=(SLOW, "broken = -gpgpu_n_clusters 0"))
    assert "1 of 3 runs failed" in experiment(status=1).stderr
    describe()
    Path("job-1").write_text("fail")
    assert "2 of 4 runs failed" in experiment(status=1).stderr
    found = report()
    assert ("one", "slow", "speedup") in found and not any(name in ("two", "geomean") for name, _, _ in found)
    states = [row["state"] for row in csv.DictReader(experiment("--status", "--csv").stdout.splitlines())]
    assert states == ["done", "done", "failed", "failed"]
    assert "Not all runs have finished" in tbpoint("report", "out", "--to", "latex").stdout


def test_changes_that_would_mix_results_are_refused():
    prepare()
    experiment()
    before = report()
    shutil.copytree("one", "alike")
    for parts, message in (
        ({"configs": ("slow = -mock_cycles_per_line 30",)}, "other simulator options"),
        ({"configs": (f"{SLOW} --wrapper x",)}, "other simulator options"),
        ({"benchmarks": ("one = alike",)}, "another plan"),
        ({"benchmarks": ("one = two",)}, "another plan"),
        ({"more": "[sampling]\nbudget = 90"}, "another plan"),
    ):
        describe(**parts)
        assert message in experiment(status=1).stderr, parts

    Path("other").mkdir()
    Path("other/gpu.config").write_text(Path("gpu.config").read_text() + "-mock_cold_waves 1\n")
    for old, new, message in (
        (" gpu.config", " other/gpu.config", "other simulator options"),
        ("= '", "= nice '", "another command"),
    ):
        describe()
        Path("paper.ini").write_text(Path("paper.ini").read_text().replace(old, new))
        assert message in experiment(status=1).stderr, new
    assert "an experiment's file" in tbpoint("report", "out", "--to", "latex", "-o", "paper.ini", status=1).stderr
    assert str(report()) == str(before)


def test_programs_with_equal_counts_keep_their_own_traces():
    prepare(benchmarks=("one = one", "two = alike"))
    shutil.copytree("one", "alike")
    subprocess.run("sed -i s/MOV/FADD/ alike/*.traceg", shell=True, check=True)
    experiment("--prepare")
    for name, opcode in (("one", b"MOV"), ("two", b"FADD")):
        traces = list(Path("out/runs", name).glob("slow/job-*/kernel-slice*"))
        assert traces and all(
            opcode in subprocess.run(["xz", "-dcf", trace], capture_output=True, check=True).stdout for trace in traces
        )


def test_a_configurations_own_file_can_be_mended_and_an_edited_plan_is_named():
    prepare(benchmarks=("one = plan.json",), configs=("wide = -config wide.config",))
    tbpoint("plan", "one", "--gpu", "gpu.config", "--method", "tbpoint", "-o", "plan.json")
    Path("wide.config").write_text("-gpgpu_n_clusters 0\n")
    experiment(status=1)
    Path("wide.config").write_text("-gpgpu_n_clusters 4\n")
    assert "after an edit" not in experiment().stderr

    plan = json.loads(Path("plan.json").read_text())
    plan["slices"][0]["weight"] = 50
    Path("plan.json").write_text(json.dumps(plan))
    tbpoint("experiment", "paper.ini", "-o", "edited")
    assert "after an edit" in tbpoint("report", "edited").stderr


def test_a_log_of_another_build_or_other_options_is_refused():
    prepare(benchmarks=("one = one",), configs=())
    experiment()
    describe(("one = one",))
    said = experiment(status=1, env={**os.environ, "MOCK_BUILD": "rebuilt"}).stderr
    assert "another build" in said and ("one", "slow", "cycles") not in report()
    with open("out/simulator-build.txt", "a") as builds:
        builds.write("rebuilt\n")
    take_starts()
    assert "2 builds" in experiment().stderr and take_starts() == 0

    for log in Path("out/runs/one/base").glob("job-*/sim.log"):
        log.write_text(log.read_text().replace("per_cluster 1 #", "per_cluster 1 #\n-mock_switch 257 #"))
    with open(log.parents[1] / "simulator-options.txt", "a") as options:
        options.write("-mock_switch 1\n")
    tbpoint("project", log.parents[1] / "plan.json", log.parents[1])
    log.write_text(log.read_text().replace("per_line 10", "per_line 11"))
    assert (
        'ran with "-mock_cycles_per_line 11"'
        in tbpoint("project", log.parents[1] / "plan.json", log.parents[1], status=1).stderr
    )


def test_moved_traces_and_lost_slices_are_mended():
    prepare(benchmarks=("two = two",))
    tbpoint("experiment", "paper.ini", "-o", "whole")
    experiment("--prepare")
    for path in Path("out/runs/two").glob("[bs]*/job-*/kernel*.xz"):
        path.write_text("damaged")
        path.unlink()
    Path("two").rename("moved")
    assert "two is not there; mend its path" in experiment(status=1).stderr
    describe(("two = moved",))
    experiment()
    assert str(report()) == str(report("whole"))


def test_a_self_contained_folder_runs_elsewhere_without_its_sources():
    prepare()
    Path("mesh.icnt").write_text("k = 2;\n")
    tbpoint("experiment", "paper.ini", "-o", "whole")
    experiment("--self-contained", "--prepare")
    tbpoint("plan", "one", "--gpu", "gpu.config", "-o", "plan.json")
    tbpoint("simulate", "plan.json", "-o", "out/alone", "--self-contained", "--prepare", "--", *MOCK_SIMULATOR)
    shutil.copytree("out", "far/away", symlinks=True)
    subprocess.run(["rm", "-r", "out", "one", "two", "gpu.config", "paper.ini", "mesh.icnt", "plan.json"], check=True)

    tbpoint("experiment", "far/away/experiment.ini", "-o", "far/away")
    assert str(report("far/away")) == str(report("whole"))
    assert Path("far/away/runs/one/base/job-0/mesh.icnt").read_text() == "k = 2;\n"
    assert all(
        path.exists() and not path.readlink().is_absolute() for path in Path("far").rglob("*") if path.is_symlink()
    )
    tbpoint("simulate", "far/away/alone/plan.json", "-o", "far/away/alone", "--", *MOCK_SIMULATOR)
    assert (
        json.loads(tbpoint("project", "far/away/alone/plan.json", "far/away/alone", "--json").stdout)["cycles"] == 14300
    )


def test_a_trimmed_plan_runs_without_its_profile_and_on_moved_traces():
    prepare(benchmarks=("one = trimmed.json",), more="[traces]\none = moved")
    Path("times.csv").write_text("kernel,grid_x,duration_ns\nsmall,4,50\nlong,400,900\nsmall,4,50\nmedium,8,70\n")
    tbpoint("plan", "times.csv", "-o", "plan.json")
    tbpoint("trim", "plan.json", "--traces", "one", "--gpu", "gpu.config", "-o", "trimmed.json")
    Path("times.csv").unlink()
    Path("one").rename("moved")
    experiment()
    assert report()["one", "base", "cycles"][0] == 14300 and report()["one", "base", "sample_pct"][0] < 50

    shutil.rmtree("moved")
    describe(("one = trimmed.json",), more="[sampling]\nerror = 0.001")
    assert "if the traces have moved" in experiment().stderr and report()["one", "slow", "speedup"]


def test_a_job_is_stopped_at_its_time_limit():
    prepare(benchmarks=("one = one",), configs=(), more="[simulator]\ntime_limit = 0.2s")
    Path("job-0").write_text("hang")
    assert "longer --time-limit" in experiment(status=1).stderr
    assert "time limit" in experiment("--status").stdout
    wait_until(lambda: not any(map(is_alive, hanging())))
    Path("job-0").unlink()
    experiment("--time-limit", "1:00:00")


def test_rounds_keep_the_configurations_on_one_plan():
    prepare(benchmarks=("one = one",), more="[sampling]\nbudget = 5")
    experiment()
    first = report()["one", "slow", "cycles"]
    describe(("one = one",), more="[sampling]\nbudget = 5\nerror = 0.001")
    said = experiment().stderr
    plans = [json.loads(Path("out/runs/one", config, "plan.json").read_text())["slices"] for config in ("base", "slow")]
    assert "another round" in said and "cannot narrow" in said and plans[0] == plans[1]
    assert report()["one", "slow", "cycles"][2] < first[2]


def test_own_statistics_are_reported_where_the_logs_have_them():
    prepare(more="[statistics]\nissued = gpgpu_n_tot_w_icount = (\\d+)\nabsent = no_such_count")
    said = experiment().stderr
    found = report()
    assert found["one", "slow", "issued"][0] == 4120 and ("one", "slow", "absent") not in found and "for absent" in said
    assert "the metrics are" in tbpoint("report", "out", "--metric", "ipc", status=1).stderr


def test_a_bad_file_is_refused_with_its_line_and_a_saved_one_is_not():
    prepare()
    clean = Path("paper.ini").read_text()
    for text, message in (
        ("", "needs `command"),
        (clean + "[sampling]\nbudgte = 5", ":10: [sampling] has no"),
        (clean + "slow = -a_b 1", ":9: slow is there already"),
        (clean + "[other]\na = b", "not under"),
        (clean.replace("two =", "geomean ="), "of its own"),
        (clean + "[traces]\nthree = x", "three"),
        (clean + "[statistics]\ncycles = x", "anyway"),
        (clean + "[statistics]\nx = (", ":10:"),
        (clean + "-gpgpu_cache:dl2 S:1", "name = OPTIONS"),
        (clean + "[simulator]\ntime_limit = 5", "90s"),
    ):
        Path("paper.ini").write_text(text)
        assert message in experiment(status=1).stderr, text
    assert not Path("out").exists() and "has not run there" in tbpoint("report", ".", status=1).stderr

    Path("paper.ini").write_text(clean)
    tbpoint("experiment", "paper.ini", "-o", "whole")
    saved = clean.replace("= two", '= "two"  ; quoted').replace("gpu.config", "gpu.config" + " " * 300 + "# long")
    Path("paper.ini").write_bytes(saved.replace("\n", "\r\n").encode("utf-16"))
    Path("elsewhere").mkdir()
    tbpoint("experiment", "../paper.ini", "-o", "../out", cwd="elsewhere")
    assert str(report()) == str(report("whole"))


def run_with_odd_names():
    prepare(
        benchmarks=(f"{ODD} = one", "../[up] = two"),
        configs=(f"{ODD} = -mock_cycles_per_line 20", "same = -mock_unused 1"),
    )
    experiment()
    assert sorted(path.name[:3] for path in Path("out/runs").iterdir()) == ["%2E", "a_b"]


def test_names_stay_text_in_the_figure():
    need("gnuplot")
    run_with_odd_names()
    tbpoint("report", "out", "--to", "svg", "-o", "|touch owned;.svg")
    texts = ["".join(node.itertext()).strip() for node in ElementTree.parse("|touch owned;.svg").iterfind(".//{*}text")]
    assert texts.count(ODD) == 2 and texts.count("†") == 3 and "geomean" in texts, texts
    tbpoint("report", "out", "--to", "pdf", "--metric", "cycles", "-o", "cycles.pdf")
    assert Path("cycles.pdf").read_bytes().startswith(b"%PDF") and not Path("owned").exists()
    assert (
        "gnuplot is not there"
        in tbpoint("report", "out", "--to", "pdf", "-o", "x.pdf", status=1, env={"PATH": "/absent"}).stderr
    )
    assert Path("x.pdf.gp").exists()


def test_names_stay_text_in_the_table():
    run_with_odd_names()
    table = tbpoint("report", "out", "--to", "latex").stdout
    assert (
        r"a\_b \& 50\%\{x\}\$\#\textasciicircum{}\textasciitilde{}\textbackslash{} " in table and "../{[}{}up" in table
    )
    rows = [line for line in table.splitlines() if line.endswith(r"\\")]
    assert [len(re.findall(r"(?<!\\)&", row)) for row in rows] == [2, 4, 4, 4] and rows[-1].count("dagger") == 1


SLURM = {
    "sbatch": """
[[ $* =~ --array=0-([0-9]+) ]] && tasks=$((BASH_REMATCH[1] + 1))
((tasks <= 2)) || { echo 'Batch job submission failed: Invalid job array specification' && exit 1; }
(($(wc -l <$MOCK/queue) + tasks <= ${MOST:-99})) || { echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' && exit 1; }
echo "$$ $*" >>$MOCK/arrays
while [[ $1 == -* ]]; do shift; done
for ((task = 0; task < tasks; task++)); do echo "$$_$task PD $*"; done >>$MOCK/queue
echo "$$;other"
""",
    "squeue": '[[ $* != *--clusters=other* ]] || { echo "CLUSTER: other" && cut -d" " -f1,2 $MOCK/queue; }',
    "scancel": '[[ $1 == --clusters=other && ! $SCANCEL_PARTITION ]] || exit 0\n'
    'for task; do sed -i "/^$task /d" $MOCK/queue; done',
}


def mock_slurm(**variables):
    Path("bin").mkdir(exist_ok=True)
    Path("queue").touch()
    for name, script in SLURM.items():
        Path("bin", name).write_text("#!/usr/bin/env bash\n" + script)
        Path("bin", name).chmod(0o755)
    return {**os.environ, "PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}", **variables}


def queue():
    return [line.split() for line in Path("queue").read_text().splitlines()]


def run_queue():
    for task, _, *words in queue():
        subprocess.run(
            ["sh", *words], cwd="out", env={**os.environ, "SLURM_ARRAY_TASK_ID": task.split("_")[1]}, check=True
        )
    Path("queue").write_text("")


def test_slurm_gets_small_arrays_on_its_cluster_under_one_limit():
    prepare(more="[sampling]\nmethod = tbpoint")
    experiment("--slurm", "-j", 3, env=mock_slurm())
    experiment("--slurm", "-j", 3, env=mock_slurm())
    arrays = Path("arrays").read_text().splitlines()
    assert (
        len(queue()) == 12
        and sum(int(re.search(r"%(\d+)", array)[1]) for array in arrays if "afterany" not in array) == 3
    )
    assert all(f"afterany:{earlier.split()[0]} " in later for earlier, later in zip(arrays, arrays[2:], strict=False))

    experiment("--cancel", env=mock_slurm(SCANCEL_PARTITION="x"))
    assert not queue()
    assert "no room for 5 more" in experiment("--slurm", status=1, env=mock_slurm(MOST="7")).stderr
    stopped = queue()[0][0]
    Path("queue").write_text(Path("queue").read_text().split("\n", 1)[1])
    Path(f"out/slurm-{stopped}.out").write_text("slurmstepd: error: *** JOB 7 CANCELLED DUE TO TIME LIMIT ***\n")
    run_queue()
    assert "longer --time-limit" in experiment("--status", env=mock_slurm()).stdout
    experiment("--slurm", "--time-limit", "90s", env=mock_slurm())
    assert len(queue()) == 6 and "--time=2 " in Path("arrays").read_text()
    run_queue()
    assert report()["one", "base", "cycles"][0] == 14300 and take_starts() == 12


def test_folders_of_release_1_0_0_resume_and_project():
    prepare()
    with tarfile.open(SOURCE / "tests/fixtures/1.0.0-folders.tar.xz") as archive:
        archive.extractall()
    for lost in ("run/job-1/sim.log", next(Path("sweep").glob("run-*/job-1/sim.log"))):
        Path(lost).unlink()
    tbpoint("simulate", "plan.json", "-o", "run", "--", *MOCK_SIMULATOR)
    assert json.loads(tbpoint("project", "plan.json", "run", "--json").stdout)["cycles"] == 14300 and take_starts() == 1

    rows = list(
        csv.DictReader(
            tbpoint(
                "sweep", "plan.json", "options.txt", "-o", "sweep", "--csv", "--", *MOCK_SIMULATOR
            ).stdout.splitlines()
        )
    )
    assert [int(row["cycles"]) for row in rows] == [full_run("one", "-gpgpu_n_clusters", sms) for sms in "2244"]
    assert take_starts() == 1 and float(rows[2]["speedup"]) > 1


def test_an_experiment_of_release_1_1_0_is_reported():
    with tarfile.open(SOURCE / "tests/fixtures/1.1.0-experiment.tar.xz") as archive:
        archive.extractall()
    assert [report()["one", config, "cycles"][0] for config in ("base", "slow")] == [14300, 24600]


def test_the_manual_runs_as_written():
    need("gnuplot")
    set_up_mock()
    for name in ("bfs", "hotspot", "spmv"):
        write_traces(f"traces/{name}")
    Path("gpu.config").rename("gpgpusim.config")
    Path("trace.config").touch()
    Path("accel-sim.out").symlink_to(MOCK_SIMULATOR[0])
    Path("paper.ini").write_text((SOURCE / "doc/experiments.md").read_text().split("```ini\n")[1].split("```")[0])
    assert run_examples("doc/experiments.md", leave_out=("rsync", "tbpoint experiment paper/")) >= 5
    assert Path("speedups.pdf").exists()


run_tests(globals())
