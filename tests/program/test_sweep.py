"""sweep as a user runs it, on the mock simulator and a mock Slurm."""

import csv
import io
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import SOURCE, TBPOINT, run_tests, tbpoint

MOCK = [str(SOURCE / "tests/simulators/mock_simulator.sh"), "-config", "gpu.config"]
SWEEP = ["sweep", "plan.json", "options.txt", "-o", "out"]


def prepare(options, *planning):
    subprocess.run(["bash", "-c", '. "$0" && write_workload traces && write_config gpu.config',
                    SOURCE / "tests/simulators/workload.sh"], check=True)
    Path("mock").mkdir()
    os.environ["MOCK"] = str(Path("mock").resolve())
    Path("options.txt").write_text(options)
    tbpoint("plan", "traces", "--gpu", "gpu.config", "-o", "plan.json", *planning)


def sweep(*options, status=0):
    done = tbpoint(*SWEEP, "--csv", *options, "--", *MOCK, status=status)
    return list(csv.DictReader(io.StringIO(done.stdout)))


def take_starts():
    starts = Path("mock/starts")
    count = len(starts.read_text().split())
    starts.write_text("")
    return count


def full_run(*options):
    log = subprocess.run([*MOCK, *options, "-trace", "traces/kernelslist.g"], capture_output=True, text=True, check=True)
    return sum(int(line.split()[-1]) for line in log.stdout.splitlines() if line.startswith("gpu_sim_cycle"))


def test_each_configuration_is_planned_for_its_gpu_and_equals_a_full_run():
    prepare("sms = -gpgpu_n_clusters 2 4  # a comment\n-mock_cycles_per_line {1,3}0\n", "--method", "tbpoint")
    rows = sweep("-j", 2)
    assert [(row["sms"], row["mock_cycles_per_line"]) for row in rows] == [("2", "1"), ("2", "3"), ("4", "1"), ("4", "3")]
    for row in rows:
        assert int(row["cycles"]) == full_run("-gpgpu_n_clusters", row["sms"], "-mock_cycles_per_line",
                                              row["mock_cycles_per_line"] + "0")
    folder = Path("out", rows[3]["folder"])
    assert json.loads(tbpoint("project", folder / "plan.json", folder, "--json").stdout)["cycles"] == int(rows[3]["cycles"])
    assert len({trace.stat().st_ino for trace in Path("out").glob("run-*/job-1/kernel-*")}) == 2
    found = json.loads(tbpoint("explore", "out/sweep.csv", "--json").stdout)
    assert (found["response"], [each["name"] for each in found["parameters"]]) == ("cycles", ["sms", "mock_cycles_per_line"])


def test_planning_again_keeps_the_plans_settings():
    choices = ("--exclude", "medium", "--launches", "1-", "--seed", 7, "--budget", 40)
    prepare("gpgpu_shader_cta = 4\n", *choices)
    row, = sweep()
    assert int(row["cycles_low"]) <= int(row["cycles"]) <= int(row["cycles_high"])
    Path("gpu.config").write_text(Path("gpu.config").read_text() + "-gpgpu_shader_cta 4\n")
    tbpoint("plan", "traces", "--gpu", "gpu.config", "-o", f"out/{row['folder']}/direct.json", *choices)
    assert Path("out", row["folder"], "direct.json").read_text() == Path("out", row["folder"], "plan.json").read_text()


def test_a_configuration_resumes_by_the_plan_that_it_was_begun_with():
    prepare("gpgpu_shader_cta = 4\n")
    row, = sweep()
    folder = Path("out", row["folder"])
    take_starts()

    # As if another release had chosen other slices from the same settings.
    Path("other.config").write_text(Path("gpu.config").read_text() + "-gpgpu_shader_cta 4\n")
    tbpoint("plan", "traces", "--gpu", "other.config", "--budget", 100, "-o", "other.json")
    other = json.loads(Path("other.json").read_text())
    other["settings"] = json.loads((folder / "plan.json").read_text())["settings"]
    shutil.rmtree(folder)
    folder.mkdir()
    (folder / "plan.json").write_text(json.dumps(other))
    tbpoint("simulate", folder / "plan.json", "--profile", "traces", "-o", folder, "--", *MOCK, "-gpgpu_shader_cta", 4)
    assert take_starts()

    resumed, = sweep()
    assert take_starts() == 0 and float(resumed["sample_pct"]) > float(row["sample_pct"])

    tbpoint("plan", "traces", "--gpu", "gpu.config", "--budget", 40, "-o", "plan.json")
    assert "choose another folder" in tbpoint(*SWEEP, "--", *MOCK, status=1).stderr


def test_a_plan_that_now_keeps_communication_is_not_taken_for_the_earlier_one():
    prepare("gpgpu_shader_cta = 4\n")
    trace = Path("traces/kernel-4.traceg")
    trace.write_text(trace.read_text().replace("medium", "ncclKernel_AllReduce"))
    tbpoint("plan", "traces", "--gpu", "gpu.config", "-o", "plan.json")
    sweep()
    tbpoint("plan", "traces", "--gpu", "gpu.config", "--keep-communication", "-o", "plan.json")
    assert "choose another folder" in tbpoint(*SWEEP, "--", *MOCK, status=1).stderr


def test_a_second_run_does_only_what_failed_or_is_new():
    prepare("-mock_cycles_per_line 10 20 30 40 50 60\n", "--method", "tbpoint")
    Path("mock/job-1").write_text("fail")
    first, = sweep("--draw", 1, status=1)
    assert (first["status"], first["cycles"], take_starts()) == ("failed", "", 3)
    Path("mock/job-1").unlink()
    rows = sweep("--draw", 2)
    assert rows[0]["folder"] == first["folder"] != rows[1]["folder"]
    assert ([row["status"] for row in rows], take_starts()) == (["done", "done"], 1 + 3)
    assert [row["status"] for row in sweep("--status")].count("not run") == 4 and take_starts() == 0


def test_an_interrupt_stops_the_simulators_and_keeps_the_results():
    prepare("-mock_cycles_per_line 10 20 30\n", "--method", "tbpoint")
    sweep("--draw", 1)
    Path("mock/job-1").write_text("hang")
    hanging = Path("mock/hanging")
    with subprocess.Popen([TBPOINT, *SWEEP, "--", *MOCK], stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (hanging.exists() and hanging.read_text()):
            time.sleep(0.02)
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert not Path("/proc", hanging.read_text().split()[0]).exists()
    assert Path("out/sweep.csv").read_text().count(",done,") == 1


def test_speed_ups_are_paired_and_two_bases_never_meet():
    prepare("-mock_cycles_per_line 10 20\n")
    base, slow = sweep()
    folders = [Path("out", row["folder"]) for row in (base, slow)]
    pair = json.loads(tbpoint("project", "plan.json", *folders, "--json").stdout)
    assert abs(float(slow["speedup_low"]) - pair["speedup_low"]) < 1e-9 and base["speedup"] == "1"

    Path("gpu.config").write_text(Path("gpu.config").read_text().replace("latency 1000", "latency 2000"))
    Path("options.txt").write_text("-mock_cycles_per_line 10 20 30\n")
    assert "other simulator options" in tbpoint(*SWEEP, "--", *MOCK, status=1).stderr
    options = Path("out", slow["folder"], "simulator-options.txt")
    options.write_text("-mock_older 1\n" + options.read_text())
    assert "another base configuration" in tbpoint(*SWEEP, "--status").stderr
    tbpoint("plan", "demo", "-o", "plan.json")
    assert "another plan" in tbpoint(*SWEEP, "--status", status=1).stderr


def test_slurm_runs_every_configuration():
    prepare("-mock_cycles_per_line 10 20\n", "--method", "tbpoint")
    Path("bin").mkdir()
    for name, script in (("squeue", ""), ("sbatch", 'while [[ $1 == -* ]]; do shift; done\n'
                         'for ((i = 0; i < $# - 1; i++)); do SLURM_ARRAY_TASK_ID=$i bash "$@"; done\necho $$\n')):
        Path("bin", name).write_text("#!/usr/bin/env bash\n" + script)
        Path("bin", name).chmod(0o755)
    path = f"{Path('bin').resolve()}:{os.environ['PATH']}"

    def states(*options):
        done = tbpoint(*SWEEP, "--json", *options, "--", *MOCK, env={**os.environ, "PATH": path})
        return [row["status"] for row in json.loads(done.stdout)["configurations"]]

    assert states("--slurm", "--draw", 1) == ["under way"]
    assert sorted(states("--status")) == ["done", "not run"]
    assert states("--slurm", "--wait") == ["done", "done"] and take_starts() == 6


def test_the_model_fills_the_same_table():
    prepare("-gpgpu_n_clusters 1 2\n-gpgpu_kernel_launch_latency 0 1000\n-mock_cycles_per_line 10\n")
    done = tbpoint(*SWEEP, "--model", "--gpu", "gpu.config")
    assert "does not follow -mock_cycles_per_line" in done.stderr and not Path("mock/starts").exists()
    cycles = [int(row["cycles"]) for row in csv.DictReader(Path("out/model.csv").open())]
    assert cycles[0] > cycles[2] and abs(cycles[1] - cycles[0] - 4 * 1000) <= 1


def test_a_bad_sweep_file_is_refused_with_its_line():
    prepare("")
    for text, message in (("", "names no option"), ("\n-a_b\n", "options.txt:2: a_b has no values"),
                          ("-a_b 1\n-a_b 2\n", "there already"), ("-a_b 1 1\n", "twice"), ("-a_b {1,2\n", "braces"),
                          ("cycles = -a_b 1\n", "own column"), ("$(a) 1\n", "expected"),
                          ("".join(f"-a_{i} 1 2\n" for i in range(20)), "--draw")):
        Path("options.txt").write_text(text)
        assert message in tbpoint(*SWEEP, "--", *MOCK, status=1).stderr, text
    assert not Path("out").exists()


run_tests(globals())
