"""The browser in a real terminal."""

import os
import pty
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import SkipTest

from harness import MOCK_SIMULATOR, SOURCE, TBPOINT, run_examples, run_tests, set_up_mock, tbpoint
from programs import RUN, WINDOW, write_profile, write_traces
from terminal import PATIENCE_SECONDS, Terminal, is_gone, wait_until


def recovery_copies():
    return list(Path(".local/state/tbpoint").glob("*.recovered"))


def test_open_tune_export_gives_the_plan_of_the_command_line():
    tbpoint("import", "demo", "-o", "app.tbp")
    with Terminal("TB app.tbp", "method auto") as terminal:
        terminal.keys("Enter")
        terminal.shows("Dendrogram")
        terminal.keys("Enter")
        terminal.shows("stall prob")
        terminal.keys("t", "Right", "Right")
        terminal.shows("32 of 69 launches")
        terminal.keys("Down", "Left", "Down", "0.45", "Enter", "e", "Enter", "Enter")
        terminal.shows("Wrote plan.json")
        terminal.keys("q", "d")
        terminal.is_restored(0)
    tbpoint("plan", "app.tbp", "--inter", "0.15", "--intra", "0.15", "--variation", "0.45", "-o", "batch.json")
    assert Path("plan.json").read_bytes() == Path("batch.json").read_bytes()


def test_iterations_chosen_by_hand_give_the_plan_of_their_saved_settings():
    sys.path.append(str(SOURCE / "tests/simulators"))
    import looping

    looping.write("decode", [1, 20, 1600], Path("traces"))
    with Terminal("TB traces --gpu rtx2060 --budget 30", "method auto") as terminal:
        terminal.keys("2", "G", "4")
        terminal.shows("100 trips")
        terminal.keys("I", "Enter", "C-u", "10-29", "Enter")
        terminal.shows("0, 10-29, 99 by hand")
        terminal.keys("I", "Enter", "C-u", "500-", "Enter")
        terminal.shows("only the iterations 0 to 99")
        terminal.keys("S", "C-u", "hand.ini", "Enter", "e", "Enter", "Enter")
        terminal.shows("Wrote plan.json")
        terminal.keys("I", "G", "Enter")
        terminal.shows("simulate 100%")
        terminal.keys("q", "d")
        terminal.is_restored(0)
    assert "iterations = 1 0x20 10-29" in Path("hand.ini").read_text()
    tbpoint("plan", "traces", "--settings", "hand.ini", "-o", "batch.json")
    assert Path("plan.json").read_bytes() == Path("batch.json").read_bytes()
    assert '"kept": [10, 29]' in Path("plan.json").read_text()


def test_the_tour_goes_as_written():
    steps = re.findall(r"^\| `([^`]*)` \| `([^`]*)` \|", (SOURCE / "doc/tour.md").read_text(), re.MULTILINE)
    assert len(steps) > 5
    with Terminal() as terminal:
        for keys, seen in steps:
            terminal.keys(*keys.split())
            terminal.shows(seen)
    assert run_examples("doc/tour.md") > 2 and run_examples("doc/tuning.md") == 1


def test_saved_tuning_reproduces_the_plan():
    with Terminal() as terminal:
        for keys, result in (("a j j j Enter", "36 of 69"), ("3 G k x", "is split"), ("2 G p", "is pinned"), ("1 X", "left out"),
                             ("j T Left Enter", "4 overrides"), ("e Enter Enter", "Wrote"), ("S Enter", "Saved")):
            terminal.keys(*keys.split())
            terminal.shows(result)
    tbpoint("plan", "demo", "--settings", "demo.tuning", "-o", "batch.json")
    assert Path("plan.json").read_bytes() == Path("batch.json").read_bytes()


def test_resizing_down_to_one_cell_and_back_changes_nothing():
    with Terminal() as terminal:
        terminal.keys("2", "j", "j")
        terminal.shows("Launch 4")
        before = terminal.screen()
        for width, height in ((40, 10), (5, 3), (1, 1), (160, 50), (80, 24)):
            terminal.tmux("resize-window", "-x", str(width), "-y", str(height))
            wait_until(lambda: ("Thresholds" in terminal.screen()) == (width == 160), terminal.screen)
            time.sleep(0.3)  # tmux passes on at most four sizes a second
        wait_until(lambda: terminal.screen() == before, terminal.screen)
        terminal.keys("q")
        terminal.is_restored(0)


def test_suspending_restores_the_terminal_and_resuming_measures_it():
    with Terminal() as terminal:
        terminal.keys("C-z")
        terminal.is_restored(128 + signal.SIGTSTP)
        terminal.tmux("resize-window", "-x", "160", "-y", "50")
        terminal.keys("fg", "Enter")
        terminal.shows("Thresholds")
        terminal.keys("q")
        terminal.is_restored(0)


def test_sigterm_restores_the_terminal_and_keeps_the_tuning():
    with Terminal() as terminal:
        terminal.keys("X")
        terminal.shows("unsaved")
        os.kill(terminal.children()[0], signal.SIGTERM)
        terminal.is_restored(128 + signal.SIGTERM)
    assert "exclude_kernel" in recovery_copies()[0].read_text()


def test_a_hang_up_keeps_the_tuning():
    with Terminal() as terminal:
        terminal.keys("X")
        terminal.shows("unsaved")
    with Terminal(expect="Recover unsaved tuning") as terminal:
        terminal.keys("Enter")
        terminal.shows("45.9% left out")


def test_a_lost_terminal_ends_it_even_without_a_signal():
    ours, its = pty.openpty()
    child = subprocess.Popen([TBPOINT, "demo"], stdin=its, stdout=its, stderr=subprocess.DEVNULL,
                             start_new_session=True, env={**os.environ, "TERM": "vt100"})
    os.close(its)
    try:
        seen = bytearray()
        wait_until(lambda: select.select([ours], [], [], 0)[0] and not seen.extend(os.read(ours, 65536)) and b"dinit" in seen)
        os.close(ours)
        assert child.wait(PATIENCE_SECONDS) == -signal.SIGHUP
    finally:
        child.kill()


def test_redirected_output_and_a_dumb_terminal_get_plain_text():
    with Terminal("TB demo >out; TERM=dumb TB demo", "dinitcs") as terminal:
        terminal.is_restored(0)
    assert "dinitcs" in Path("out").read_text() and "\x1b" not in Path("out").read_text()


def test_a_piped_profile_leaves_the_keyboard_working():
    with Terminal("printf 'kernel\\nk\\n' | TB -", "standard input") as terminal:
        terminal.keys("q")
        terminal.is_restored(0)


def test_a_bad_profile_is_reported_after_the_terminal_is_restored():
    with Terminal("TB absent", "tbpoint: absent: cannot open it") as terminal:
        terminal.is_restored(1)


def test_loading_shows_progress_and_can_be_cancelled():
    with Terminal("mkfifo stalled; TB stalled", "Opening") as terminal:
        terminal.keys("Escape")
        terminal.shows("cancelled")
        terminal.is_restored(1)


def test_an_idle_browser_never_wakes():
    with Terminal() as terminal:
        status = Path(f"/proc/{terminal.children()[0]}/status")

        def sleeps_for_a_second():
            before = status.read_text().split("voluntary_ctxt_switches", 1)[1]
            time.sleep(1)
            after = status.read_text()
            return after.endswith(before) and "S (sleeping)" in after

        wait_until(sleeps_for_a_second, status.read_text)


def test_the_mouse_moves_a_slider():
    with Terminal() as terminal:
        terminal.keys("t")
        terminal.shows("Thresholds")
        row, line = next((i, line) for i, line in enumerate(terminal.screen().splitlines()) if "▸inter" in line)
        terminal.keys("-l", "".join(f"\x1b[<0;{line.index('─') + 1};{row + 1}{end}" for end in "Mm"))
        terminal.shows("69 of 69 launches")


def test_colour_and_glyphs_fit_the_terminal():
    with Terminal("TERM=ansi LANG=C TB demo --theme dark") as terminal:
        coloured = terminal.tmux("capture-pane", "-p", "-e")
        assert coloured.isascii() and "\x1b[36m" in coloured and "38;5" not in coloured
    with Terminal("NO_COLOR=1 TB demo") as terminal:
        plain = terminal.tmux("capture-pane", "-p", "-e")
        assert "█" in plain and not any(f"\x1b[3{digit}" in plain for digit in range(9))


def test_options_go_on_top_of_restored_tuning():
    Path("demo.tuning").write_text("inter = 0.5\nintra = 0.4\n")
    with Terminal("TB demo --inter 0.05", "Restore saved tuning") as terminal:
        terminal.keys("Enter")
        terminal.shows("options on top")
        terminal.keys("j")
        terminal.shows("inter 0.05, intra 0.40")


def start_mock_jobs(terminal):
    terminal.keys("r", "Enter", "C-u", "./mock -config gpu.config", "Enter", "h", "C-u", "3", "Enter")


def mock_workload():
    script = '. "$1/workload.sh"; write_workload traces; write_config gpu.config; mkdir notes; ln -s "$1/mock_simulator.sh" mock'
    subprocess.run(["bash", "-c", script, "-", SOURCE / "tests/simulators"], check=True)
    return Terminal('MOCK="$PWD/notes" TB traces --gpu gpu.config --method tbpoint', "3 of 4 launches")


def test_the_plan_view_runs_the_jobs_and_shows_the_projection():
    with mock_workload() as terminal:
        Path("notes/job-0").write_text("fail\n")
        start_mock_jobs(terminal)
        terminal.shows("2 done  1 failed")
        Path("notes/job-0").unlink(missing_ok=True)
        start_mock_jobs(terminal)
        terminal.shows("14,300 cycles")
    assert len(Path("notes/starts").read_text().split()) == 4
    assert '"cycles": 14300' in tbpoint("project", "run/tbpoint-plan.json", "run", "--json").stdout


def test_a_profiles_plan_is_trimmed_before_it_runs():
    set_up_mock()
    Path("mock").symlink_to(MOCK_SIMULATOR[0])
    write_profile("p.json", WINDOW)
    write_traces("traces", RUN, [38, 39, 58])
    with Terminal('MOCK="$PWD" TB p.json --gpu gpu.config', "3 of 21 launches") as terminal:
        terminal.keys("r", "Enter", "traces", "Enter", "t", "C-u", "./mock -config gpu.config", "Enter", "h", "Enter")
        terminal.shows("1 of 3 launches are cut")
        terminal.keys("Escape")
        terminal.shows("121,600 cycles")


def test_no_simulator_outlives_the_browser():
    with mock_workload() as terminal:
        Path("notes/job-1").write_text("hang\n")
        start_mock_jobs(terminal)
        terminal.shows("1 running  2 done")
        browser = terminal.children()[0]
        simulator, its_tie = map(int, Path(f"/proc/{browser}/task/{browser}/children").read_text().split())
        terminal.keys("q")
        terminal.shows("Simulators are running here")
    assert is_gone(simulator) and is_gone(its_tie)


run_tests(globals())
