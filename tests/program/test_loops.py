"""Loops: found in traces, cut in slices, and projected from the mock simulator's logs and the real one's."""

import csv
import json
import lzma
import random
import re
import shutil
import sys
import tarfile
from collections import Counter
from pathlib import Path

from harness import MOCK_SIMULATOR, SOURCE, run_examples, run_tests, set_up_mock, shared, tbpoint

sys.path.append(str(SOURCE / "tests/simulators"))
from synthetic import Launch, Program, write_launches

LINE = re.compile(r"([0-9a-f]+) ([0-9a-f]{8}) \d(?: R\d+)* ([A-Z0-9_]+)")
HEAP = 0x7F0000000000
SETTLED, CROWDED = "gather-500000-100000-90", "gemm-384-512-4096"  # recorded by loop_runs.py, without their traces


def write(body, blocks=4, warps=2, launches=1, folder="traces"):
    write_launches([Launch("kernel", blocks, warps, body)] * launches, Program("", 0, 0), Path(folder))
    return folder


def streaming(trips, work=30):
    def body(warp):
        warp.compute(2)
        for step in warp.loop(trips):
            warp.load(HEAP + 128 * (trips * warp.index + step))
            warp.compute(work)
            warp.barrier()
        warp.store(HEAP - 128 * (warp.index + 1))
    return body


def loops_of(source, launch=0, *options):
    return json.loads(tbpoint("loops", source, launch, "--json", *options).stdout)["loops"]


def plan(*options, source="traces"):
    done = tbpoint("plan", source, "--gpu", "gpu.config", "-o", "plan.json", *options)
    return json.loads(Path("plan.json").read_text()), done.stderr


def by_hand(*lines):
    Path("hand.ini").write_text("method = auto\n" + "".join(f"iterations = {line}\n" for line in lines))
    return "--settings", "hand.ini"


def warps_of(path):
    """Each warp's lines, by block."""
    text = lzma.decompress(path.read_bytes()).decode() if path.suffix == ".xz" else path.read_text()
    return [[[line for line in warp.splitlines() if LINE.match(line)] for warp in block.split("\nwarp = ")[1:]]
            for block in text.split("#BEGIN_TB")[1:]]


def exported(folder="jobs"):
    shutil.rmtree(folder, ignore_errors=True)
    tbpoint("export", "plan.json", "--to", "accel-sim", "-o", folder)
    return warps_of(next(Path(folder).glob("job-0/kernel-slice*")))


def simulate_and_project(*options, status=0):
    tbpoint("simulate", "plan.json", "-o", "run", *options, "--", *MOCK_SIMULATOR)
    done = tbpoint("project", "plan.json", "run", "--json", status=status)
    return json.loads(done.stdout), done.stderr


def back_edges(lines):
    """Slowly, lane by lane: the heads to which a taken branch has sent some lane back."""
    branched = {}
    for line in lines:
        pc, mask, opcode = LINE.match(line).groups()
        lanes = [lane for lane in range(32) if int(mask, 16) >> lane & 1]
        arriving = [branched.pop(lane) for lane in (lanes or list(branched)) if lane in branched]
        if arriving and int(pc, 16) <= max(arriving):
            yield int(pc, 16)
        if opcode == "BRA":
            branched |= dict.fromkeys(lanes, int(pc, 16))


def test_real_traces_have_the_loops_that_each_lane_shows():
    with_loops = 0
    for name in ("dot304-v3-sm70", "ffma4096-v5-sm90", "matmul1-v4-sm61", "opacus387-v3-sm70", "bfs-v3-sm80"):
        folder = shared("data/traces") / name
        tbpoint("import", folder, "-o", "p.tbp")
        files = [line for line in (folder / "kernelslist.g").read_text().split() if line.startswith("kernel")]
        for launch, file in enumerate(files):
            warps = [warp for block in warps_of(next(folder.glob(f"{file}*"))) for warp in block]
            expected = Counter(head for warp in warps for head in back_edges(warp))
            if expected or launch % 10 == 0:
                found = {int(loop["head"], 16): round(loop["passes"] * (loop["mean_trips"] - 1))
                         for loop in loops_of("p.tbp", launch)}
                assert found == expected, (name, launch, found, expected)
            with_loops += bool(expected)
    assert with_loops == 36, with_loops


def nested(warp):
    warp.compute(3)
    for _ in warp.loop(3 + warp.block):
        warp.compute(2)
        for _ in warp.loop(10):
            warp.compute(4)
    for _ in warp.loop(7):
        warp.compute(1)


def test_nesting_trips_and_work_are_found_in_any_layout_and_kept_in_the_profile():
    found = loops_of(write(nested))
    total = 2 * sum(3 + trips * 53 + 14 + 1 for trips in range(3, 7))
    facts = [(loop["head"], loop["branch"], loop["depth"], loop["passes"], loop["mean_trips"], loop["most_trips"],
              round(loop["work_pct"] * total / 100)) for loop in found]
    assert facts == [("0x30", "0xa0", 0, 8, 4.5, 6, 36 * 53), ("0x50", "0x90", 1, 36, 10, 10, 36 * 50),
                     ("0xb0", "0xc0", 0, 8, 7, 7, 8 * 14)], facts

    def twice(warp):
        for _ in warp.loop(2):
            nested(warp)
    assert loops_of(write(twice, folder="twice"))[0]["work_pct"] > 99

    tbpoint("import", "traces", "-o", "p.tbp")
    assert loops_of("p.tbp") == loops_of(as_raw("traces")) == found
    assert "import its Accel-Sim trace" in tbpoint("loops", SOURCE / "tui/demo", 0, status=1).stderr


def as_raw(folder):
    """The same launch as the tracer writes it, with the warps of all blocks taking turns."""
    grouped = Path(folder, "kernel-1.traceg")
    queues = [(f"{block} 0 0 {warp} ", iter(lines))
              for block, warps in enumerate(warps_of(grouped)) for warp, lines in enumerate(warps)]
    turns = [index for index, warp in enumerate(lines for warps in warps_of(grouped) for lines in warps) for _ in warp]
    random.Random(1).shuffle(turns)
    Path("raw").mkdir(exist_ok=True)
    Path("raw/kernel-1.trace").write_text(grouped.read_text().split("#BEGIN_TB")[0] + "".join(
        f"{queues[turn][0]}{next(queues[turn][1])}\n" for turn in turns))
    Path("raw/kernelslist").write_text("kernel-1.trace\n")
    return "raw"


def test_a_long_loop_is_cut_to_the_budget_and_projected():
    set_up_mock()
    write(streaming(600))
    made, _ = plan("--budget", 20)
    (cut,) = made["slices"][0]["loops"]
    first, last = cut["kept"]
    assert made["version"] == 2 and 18 < made["work"]["sample_pct"] <= 20 and cut["trips"] == 600, made
    assert loops_of("traces", 0, "--gpu", "gpu.config", "--budget", 20)[0]["first_kept"] == first

    for index, lines in enumerate(warp for block in exported() for warp in block):
        steps = [(int(line.split()[-2], 16) - HEAP) // 128 - 600 * index for line in lines if "LDG" in line]
        assert steps == [0, *range(first, last + 1), 599], steps

    answer, _ = simulate_and_project()
    true = 1000 + 10 * 2 * (4 + 600 * 33)
    assert answer["cycles_low"] < true < answer["cycles_high"] and abs(answer["cycles"] / true - 1) < 0.03, answer
    assert answer["warp_insts"] == 8 * (4 + 600 * 33) and answer["loop_cuts"][0]["unevenness_pct"] == 0


def test_a_cut_that_does_not_pay_or_is_forbidden_is_not_made():
    set_up_mock()
    for trips, work, options in ((50, 250, ()), (600, 3, ()), (600, 30, ("--loops", "off")),
                                 (600, 30, ("--method", "tbpoint")), (600, 30, ("--budget", 100)),
                                 (600, 30, ("--method", "auto", "--intra", "off"))):
        write(streaming(trips, work), blocks=8 if trips == 50 else 4)
        made, _ = plan("--budget", 20, *options)
        assert made["version"] == 1 and "loops" not in made["slices"][0], (trips, work, options)

    write(lambda warp: streaming(500 if warp.index == 0 else 10)(warp), blocks=200)
    assert "loops" not in plan("--budget", 20)[0]["slices"][0]
    assert "neither auto nor off" in tbpoint("plan", "traces", "--loops", "no", "-o", "x", status=2).stderr


def test_of_nested_loops_the_one_that_saves_more_is_cut():
    set_up_mock()
    for outer, inner, head in ((4, 500, "0x20"), (300, 8, "0x10")):
        def body(warp, outer=outer, inner=inner):
            warp.compute(1)
            for _ in warp.loop(outer):
                warp.compute(1)
                for _ in warp.loop(inner):
                    warp.compute(8)
        write(body)
        assert [cut["head"] for cut in plan("--budget", 20)[0]["slices"][0]["loops"]] == [head]


def unequal(warp):
    for _ in warp.loop(600 - warp.number):
        warp.compute(30)
        warp.barrier()
    if warp.number:
        warp.barrier()


def spinning(warp):
    for _ in warp.loop(3000):
        warp.load([HEAP], "LDG.E.STRONG.GPU")
        warp.compute(3)


def grid_sync(warp):
    for _ in warp.loop(600):
        warp.compute(30)
        for _ in warp.loop(4):
            warp.load([HEAP], "LDG.E.STRONG.GPU")


def on_mbarriers(warp):
    for _ in warp.loop(600):
        warp.compute(30)
        warp.emit("0 SYNCS.PHASECHK.TRANS64.TRYWAIT 0 0")


def test_an_unsafe_loop_stays_whole_and_the_plan_says_why():
    set_up_mock()
    for body, why in ((unequal, "unequal barriers"), (spinning, "spin loop"), (grid_sync, "waits for other"),
                      (on_mbarriers, "waits for other")):
        write(body)
        made, said = plan("--budget", 20)
        assert "loops" not in made["slices"][0] and why in said and any(why in line for line in made["warnings"]), said
        assert why in tbpoint("plan", "traces", *by_hand("0 0x0 5-9"), "-o", "x", status=1).stderr

    def histogram(warp):
        for step in warp.loop(600):
            warp.load(HEAP + 128 * step, "LDG.E.STRONG.GPU")
            warp.access("0 RED.E.ADD.STRONG.GPU 1 R2", [HEAP - 128], 4)
            warp.compute(30)
    write(histogram)
    assert "loops" in plan("--budget", 20)[0]["slices"][0]


def call(warp, trips):
    """A function behind the kernel, with a loop."""
    warp.emit("0 CALL.REL.NOINC 0 0")
    back, warp.pc = warp.pc, 0x800
    for _ in warp.loop(trips):
        warp.compute(5)
    warp.emit("0 RET.REL.NODEC 0 0")
    warp.pc = back


def calling_loop(warp):
    for _ in warp.loop(100):
        call(warp, 80)


def two_calls(warp):
    call(warp, 2000)
    warp.store(HEAP)
    call(warp, 2000)


def detour(warp):
    for step in warp.loop(400):
        warp.emit("0 BRA 0 0", 32 * (step % 9 == 0))
        if step % 9 == 0:
            warp.pc = 0x900
            warp.emit("0 BRA 0 0")
            warp.pc = 0x10
        warp.compute(20)
    for _ in warp.loop(400):
        warp.compute(20)


def test_functions_and_rare_paths_are_no_loops_of_their_own():
    set_up_mock()
    for body, trips, heads in ((calling_loop, [100, 80], ["0x0"]), (two_calls, [2000], ["0x800"]),
                               (detour, [400, 400], ["0x0", "0x160"])):
        assert [loop["most_trips"] for loop in loops_of(write(body))] == trips
        (made,) = plan("--budget", 20)[0]["slices"]
        kept = [warp for block in exported() for warp in block]
        assert [cut["head"] for cut in made["loops"]] == heads, made
        assert abs(sum(map(len, kept)) / made["warp_insts"] - made["loop_share"]) < 0.01, made
        assert body != two_calls or all(any("STG" in line for line in warp) for warp in kept)


def test_skipped_iterations_that_do_other_work_are_a_sign():
    def conflicts_at_first(warp):
        for step in warp.loop(600):
            warp.load(HEAP + 128 * (600 * warp.index + step))
            warp.compute(30)
            warp.emit(f"1 R3 LDS 1 R2 4 1 0x7fe000000000 {128 if step < 200 else 4}")

    def long_in_the_middle(warp):
        for step in warp.loop(600):
            warp.compute(200 if 250 < step < 350 else 1)
            warp.pc = 0xD00

    set_up_mock()
    write(conflicts_at_first)
    plan("--budget", 20)
    assert simulate_and_project()[0]["loop_cuts"][0]["unevenness_pct"] > 50
    write(long_in_the_middle)
    plan("--budget", 20)
    assert "differ in length" in tbpoint("export", "plan.json", "--to", "accel-sim", "-o", "jobs").stderr


def random_body(seed):
    """Nested loops whose barriers are numbered, in their immediate. Warps and lanes may leave early."""
    def body(warp):
        shape, met = random.Random(seed), iter(range(1 << 30))

        def code(depth, draw, is_uniform):
            for _ in range(draw.randrange(1, 4)):
                kind, inner = draw.choice("lllbc" if depth < 2 else "bcc"), draw.random()
                trips, spread = draw.randrange(2, 14), draw.choice((0, 0, 1))
                warp.compute(1)
                if kind == "b" and is_uniform:
                    warp.emit(f"0 BAR.SYNC 0 0 {next(met)}")
                elif kind == "l":
                    for _ in warp.loop(trips + warp.block + spread * warp.number):
                        code(depth + 1, random.Random(inner), is_uniform and not spread)

        if warp.number == 3 and shape.random() < 0.5:
            return
        code(0, random.Random(seed), True)
        for step in warp.loop(20):
            warp.lines.append(f"{warp.pc:04x} {1 << 31 - step:08x} 0 EXIT 0 0")
            warp.pc += 16
            warp.lanes = 31 - step
    return body


def test_cut_blocks_keep_their_barriers_matched_and_their_exits():
    set_up_mock()
    dropped = 0
    for seed in range(40):
        draw = random.Random(seed)
        whole = warps_of(Path(write(random_body(seed), blocks=3, warps=4), "kernel-1.traceg"))
        chosen = [f"0 {loop['head']} {(first := draw.randrange(loop['most_trips']))}-{first + draw.randrange(3)}"
                  for loop in loops_of("traces") if draw.random() < 0.7]
        plan(*by_hand(*chosen))
        cut = exported()

        for before, after in zip(whole, cut, strict=True):
            barriers = [[line.split()[-1] for line in warp if "BAR" in line] for warp in after]
            assert all(own in ([], barriers[0]) for own in barriers), (seed, barriers)
            dropped += sum("BAR" in line for line in before[0]) - len(barriers[0])
            for all_lines, kept in zip(before, after, strict=True):
                rest = iter(all_lines)
                assert all(line in rest for line in kept), seed
                assert [line for line in kept if "EXIT" in line] == [line for line in all_lines if "EXIT" in line], seed

        if seed % 8 == 0:
            plan(*by_hand(*chosen), source=as_raw("traces"))
            assert exported() == cut, seed
    assert dropped > 500, dropped


def test_an_edited_plan_that_would_part_the_barriers_is_refused():
    set_up_mock()
    write(unequal)
    made, _ = plan()
    for kept, message in (([200, 250], "different barriers"), ([0, 250], '"kept" must'), ([5, 900], '"kept" must')):
        cut = {"head": "0x0", "branch": "0x1f0", "trips": 600, "kept": kept}
        made["slices"][0] |= {"loops": [cut], "loop_share": 0.1}
        Path("plan.json").write_text(json.dumps(made))
        assert message in tbpoint("export", "plan.json", "--to", "accel-sim", "-o", "jobs", status=1).stderr


def test_waves_and_loops_of_one_launch_are_cut_together_by_plan_and_by_trim():
    set_up_mock()
    write(streaming(200, work=4), blocks=160, warps=1, launches=3)
    true = 3 * (1000 + 40 * 10 * (4 + 200 * 7))
    Path("launches.csv").write_text("kernel,grid_x,block_x,duration_ns\n" + "kernel,160,32,50000\n" * 3)
    tbpoint("plan", "launches.csv", "--gpu", "gpu.config", "-o", "first.json")

    for words in (("plan", "traces", "--gpu", "gpu.config"), ("trim", "first.json", "--traces", "traces")):
        shutil.rmtree("run", ignore_errors=True)
        tbpoint(*words, "--budget", 5, "-o", "plan.json")
        made = json.loads(Path("plan.json").read_text())
        assert all("blocks" in one and "loops" in one for one in made["slices"]), made
        answer, _ = simulate_and_project()
        assert answer["cycles_low"] < true < answer["cycles_high"] and abs(answer["cycles"] / true - 1) < 0.06, answer
        assert abs(answer["sample_pct"] - made["work"]["sample_pct"]) < 0.5

    tbpoint("trim", "plan.json", "--budget", 5, "--loops", "off", "-o", "whole.json")
    assert not any("loops" in one for one in json.loads(Path("whole.json").read_text())["slices"])


def test_without_the_model_the_interval_is_wide_and_rounds_end_at_the_whole_launch():
    set_up_mock()
    write(streaming(2000, work=8))
    plan("--budget", 4)
    answer, said = simulate_and_project("--cold")
    assert "launch 0 has not settled" in said and answer["cycles_high"] > 2 * answer["cycles"], said

    answer, said = simulate_and_project("--cold", "--until-error", 10)
    slices = json.loads(Path("run/refined-plan.json").read_text())["slices"]
    assert [round(one.get("loop_share", 1), 2) for one in slices] == [0.04, 0.16, 1], slices
    assert answer["cycles"] == 1000 + 10 * 2 * (4 + 2000 * 11) and "settled" not in said


def test_what_cannot_show_a_cut_is_refused():
    set_up_mock()
    write(streaming(600))
    plan("--budget", 20)
    Path("results.csv").write_text("slice,block,start_cycle,end_cycle\n0,,0,400000\n")
    assert "--loops off" in tbpoint("project", "plan.json", "results.csv", status=1).stderr
    refused = tbpoint("export", "plan.json", "--to", "macsim", "--traces", "x", "-o", "m", status=1)
    assert "--loops off" in refused.stderr
    assert "loops.csv" in tbpoint("export", "plan.json", "--to", "csv", "-o", "c").stderr
    assert next(csv.DictReader(Path("c/loops.csv").read_text().splitlines()))["trips"] == "600"

    Path("full.launches.csv").write_text("launch,cycles\n0,400000\n")
    said = tbpoint("plan", "traces", "--budget", 20, "--truth", "full.launches.csv", "-o", "x")
    assert "cannot replay loop cuts" in said.stderr and "(predicted)" in said.stdout + said.stderr, said
    scores = tbpoint("evaluate", "traces", "--budget", 20, "--truth", "full.launches.csv", "--csv")
    assert [row["sample_pct"] for row in csv.DictReader(scores.stdout.splitlines())][:2] == ["100"] * 2, scores.stdout

    simulate_and_project()
    plan("--budget", 30)
    assert "another plan" in tbpoint("project", "plan.json", "run", status=1).stderr


def test_a_second_loop_misses_and_writes_back_as_in_the_whole_launch():
    """Each row is read, and then read again and written. L2 has lost it by then, but not in a plain cut."""
    def body(warp):
        for writes in (False, True):
            warp.compute(1)
            for step in warp.loop(1000):
                warp.load(HEAP + 128 * (1000 * warp.index + step))
                warp.compute(6)
                if writes:
                    warp.store(2 * HEAP + 128 * (1000 * warp.index + step))

    set_up_mock()
    with open("gpu.config", "a") as config:
        config.write("-gpgpu_n_mem 1\n-gpgpu_n_sub_partition_per_mchannel 2\n")
    write(body)
    plan("--budget", 20)
    simulate_and_project()
    (model,) = json.loads(Path("run/cache-model.json").read_text())["slices"]
    scale = model["launch"]["l1_accesses"] / model["slice"]["l1_accesses"]
    assert model["launch"]["dram_reads"] == 2 * 8 * 1000 * 4, model["launch"]
    for figure, tolerance in (("l1_misses", 0.02), ("dram_reads", 0.02), ("dram_writes", 0.2)):
        assert abs(scale * model["slice"][figure] / model["launch"][figure] - 1) < tolerance, (figure, model)


def recorded(workload):
    with tarfile.open(SOURCE / "tests/fixtures/loop-runs.tar.xz") as archive:
        archive.extractall()
    rows = csv.DictReader((SOURCE / "tests/simulators/full-runs.csv").read_text().splitlines())
    return Path(workload, "recorded"), next(int(row["cycles"]) for row in rows if row["program"] == workload)


def project_recorded(folder, *options):
    done = tbpoint("project", folder / "plan.json", folder / "base", "--json", *options)
    return json.loads(done.stdout), done.stderr


def test_a_real_run_that_has_settled_is_close_and_one_that_crowds_is_named():
    folder, true = recorded(SETTLED)
    answer, said = project_recorded(folder)
    assert abs(answer["cycles"] / true - 1) < 0.04 and answer["cycles_high"] < 1.1 * answer["cycles"] and not said

    folder, true = recorded(CROWDED)
    answer, said = project_recorded(folder, "--refine", "next.json")
    assert answer["cycles"] > 1.15 * true and answer["cycles_low"] < true and "launch 0 has not settled" in said
    assert "crowd" in said and "loops" not in json.loads(Path("next.json").read_text())["slices"][1]


def test_a_rate_that_drifts_or_traffic_that_differs_widens_the_interval():
    folder, _ = recorded(SETTLED)
    log = folder / "base/job-0/sim.log"
    sound, (before, _) = log.read_text(), project_recorded(folder)
    start, end = (int(count) for count in re.findall(r"^gpu_tot_sim_insn = (\d+)", sound, re.M)[:2])

    def speeding_up(match):
        done = (int(match[1]) - start) / (end - start)
        return f"inst.: {start + int((end - start) * done ** 1.4)}" if done > 0 else match[0]

    for text, sign in ((re.sub(r"inst\.: (\d+)", speeding_up, sound), "rate was still changing"),
                       (re.sub(r"dram reads = (\d+)", lambda match: f"dram reads = {2 * int(match[1])}", sound),
                        "traffic differs")):
        log.write_text(text)
        answer, said = project_recorded(folder)
        assert sign in said
        assert answer["cycles_high"] / answer["cycles"] > 1.1 * before["cycles_high"] / before["cycles"]


def test_the_manual_runs_as_written():
    set_up_mock()
    write(streaming(600))
    Path("gpgpusim.config").symlink_to("gpu.config")
    Path("trace.config").touch()
    Path("accel-sim.out").symlink_to(MOCK_SIMULATOR[0])
    assert run_examples("doc/loops.md", leave_out=("T =", "make")) >= 4


run_tests(globals())
