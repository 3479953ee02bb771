"""Plans, run folders and experiments in the browser, and the tour's four tasks; on the mock simulator."""

import json
import re
import shutil
from pathlib import Path

from harness import MOCK_SIMULATOR, SOURCE, run_tests, set_up_mock, tbpoint
from programs import Launch, write_profile, write_traces
from terminal import Terminal, wait_until

SIZES = ((80, 24), (160, 50))


def model():
    """Four steps of five layers. The third step is the costliest, and so is the fourth layer of each."""
    launches = []
    for step in range(4):
        launches += [Launch(name) for name in ("embed", "mask", "cast")]
        for layer in range(5):
            size = 40 + 4 * (step == 2) + 8 * (layer == 3)
            gemm = Launch("gemm", blocks=8, duration_us=10 * size, lines=50 * size)
            launches += [Launch("norm"), gemm, Launch("bias"), Launch("gelu"), Launch("add")]
        launches += [Launch(name) for name in ("head", "loss", "update")]
    return launches


def traces():
    set_up_mock()
    Path("mock").symlink_to(MOCK_SIMULATOR[0])
    return write_traces("traces", model(), list(range(1, len(model()) + 1)))


def simulated(folder="run"):
    tbpoint("plan", traces(), "--gpu", "gpu.config", "-o", "plan.json")
    tbpoint("simulate", "plan.json", "--traces", "traces", "-o", folder, "--", *MOCK_SIMULATOR)
    return json.loads(tbpoint("project", "plan.json", folder, "--json").stdout)


def experiment():
    Path("paper.ini").write_text(f"[simulator]\ncommand = '{MOCK_SIMULATOR[0]}' -config gpu.config\n"
                                 f"[benchmarks]\nmodel = {traces()}\n"
                                 "[configs]\nbase =\nquick = -gpgpu_kernel_launch_latency 700\n")
    tbpoint("experiment", "paper.ini", "-o", "out")


def do_task(terminal, task):
    tour = (SOURCE / "doc/tour.md").read_text()
    keys, seen = re.search(rf"^\| {task} \| `([^`]*)` \| `([^`]*)`", tour, re.M).groups()
    terminal.keys(*keys.split())
    terminal.shows(seen)


def cursor_row(terminal):
    return next(line for line in terminal.screen().splitlines() if line.startswith("│▸"))


def kernel_error(terminal):
    return float(re.search(r"([\d.]+)% +│", cursor_row(terminal))[1])


def test_the_tour_finds_the_costliest_layer_and_plans_one_step():
    write_profile("p.json", model())
    tbpoint("plan", "p.json", "--phase", "A1", "-o", "batch.json")
    for size in SIZES:
        with Terminal("TB p.json", "method auto", size) as terminal:
            do_task(terminal, "find the costliest layer")
            terminal.shows("is turn 4")
            assert " A3.A4 " in cursor_row(terminal)
            terminal.keys("Enter")
            terminal.shows("A3.A4 › launches")
        with Terminal("TB p.json", "method auto", size) as terminal:
            do_task(terminal, "plan one step only")
            terminal.keys("e", "Enter", "Enter")
            terminal.shows("Wrote plan.json")
            terminal.keys("q", "d")
            terminal.is_restored(0)
        assert Path("plan.json").read_bytes() == Path("batch.json").read_bytes()
        Path("plan.json").unlink()


def test_the_tour_halves_the_error_of_a_kernel():
    write_profile("p.json", model() * 10)
    for size in SIZES:
        with Terminal("TB p.json", "method auto", size) as terminal:
            before = kernel_error(terminal)
            do_task(terminal, "halve a kernel's predicted error")
            wait_until(lambda limit=before / 2: 0.75 * limit < kernel_error(terminal) <= limit, terminal.screen)
            terminal.keys("q", "d")
            terminal.is_restored(0)


def test_the_tour_shows_why_a_speed_up_is_small():
    experiment()
    for size in SIZES:
        with Terminal("TB out", "2 of 2 runs are done", size) as terminal:
            do_task(terminal, "see why a speed-up is small")
            assert re.search(r"gemm.* 88\.9% .* 1\.01 ", cursor_row(terminal))
            terminal.keys("v")
            terminal.shows("4 x 31")
            terminal.keys("v")
            terminal.shows("warp_ipc")
            terminal.keys("Escape")
            terminal.shows("2 of 2 runs are done")


def test_a_finished_folder_shows_its_projection_without_its_plan_or_traces():
    cycles = f"{simulated()['cycles']:,.0f} cycles, 95% between"
    assert cycles in tbpoint("plan.json", "run").stdout
    Path("plan.json").unlink()
    shutil.rmtree("traces")
    assert cycles in tbpoint("run").stdout
    with Terminal("TB run", cycles) as terminal:
        terminal.shows("of the doubt is in gemm")


def test_two_folders_with_plans_of_their_own_are_compared():
    small = simulated()["cycles"]
    Path("gpu.config").write_text(Path("gpu.config").read_text().replace("n_clusters 2", "n_clusters 4"))
    tbpoint("plan", "traces", "--gpu", "gpu.config", "--seed", "2", "-o", "plan.json")
    tbpoint("simulate", "plan.json", "--traces", "traces", "-o", "large", "--", *MOCK_SIMULATOR)
    large = json.loads(tbpoint("project", "plan.json", "large", "--json").stdout)["cycles"]
    text = tbpoint("run", "large").stdout
    assert f"baseline: {small:,.0f} cycles" in text
    assert f"variant: {large:,.0f} cycles; speed-up {small / large:.3f}" in text


def test_the_timeline_compares_times_when_the_clocks_differ():
    traces()
    write_profile("p.json", model())
    tbpoint("plan", "p.json", "--gpu", "gpu.config", "-o", "plan.json")
    for megahertz in (1000, 2000):
        tbpoint("simulate", "plan.json", "--traces", "traces", "-o", megahertz, "--", *MOCK_SIMULATOR,
                "-gpgpu_clock_domains", f"{megahertz}:1000:1000:1000")
    found = json.loads(tbpoint("project", "plan.json", "1000", "--versus", "2000", "--json").stdout)
    assert found["speedup"] == 1 and 1 < found["timeline_speedup"] < 2


def test_a_plan_alone_opens_and_leads_to_its_profile():
    tbpoint("plan", traces(), "--gpu", "gpu.config", "--budget", "40", "-o", "plan.json")
    with Terminal("TB plan.json", "A plan of") as terminal:
        terminal.keys("1")
        terminal.shows("budget 40%")


def test_an_unfinished_folder_says_so_and_gives_no_cycles():
    simulated()
    Path("run/job-0/sim.log").unlink()
    done = tbpoint("run")
    assert "cycles," not in done.stdout and "job" in done.stderr


def test_one_key_refines_where_the_doubt_is():
    before = simulated()
    Path("starts").write_text("")
    with Terminal('MOCK="$PWD" TB run', "of the doubt is in gemm") as terminal:
        terminal.keys("R")
        terminal.shows("more slice")
        terminal.keys("s")
        terminal.shows("Saved")
    assert f"{before['cycles']:,.0f} cycles" in tbpoint("run").stdout

    tbpoint("simulate", "plan.json", "--traces", "traces", "-o", "run", "--", *MOCK_SIMULATOR)
    after = json.loads(tbpoint("project", "plan.json", "run", "--json").stdout)
    assert after["cycles_high"] - after["cycles_low"] < before["cycles_high"] - before["cycles_low"]
    assert "job-0" not in Path("starts").read_text().split()


def test_a_refinement_runs_from_the_browser():
    before = simulated()
    with Terminal('MOCK="$PWD" TB run', "of the doubt is in gemm") as terminal:
        terminal.keys("R")
        terminal.shows("Run them")
        terminal.keys("r")
        terminal.shows("Simulator:")
        assert not Path("run/refined-plan.json").exists()
        terminal.keys("C-u", "./mock -config gpu.config", "Enter", "h", "Enter")
        terminal.shows("The jobs are done")
    after = json.loads(tbpoint("project", "plan.json", "run", "--json").stdout)
    assert after["sample_pct"] > before["sample_pct"]


run_tests(globals())
