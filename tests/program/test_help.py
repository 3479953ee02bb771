"""What helps a user along: examples, suggestions, completion and the doctor."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import SkipTest

from harness import MOCK_SIMULATOR, SOURCE, TBPOINT, run_examples, run_tests, set_up_mock, tbpoint
from programs import RUN, WINDOW, write_list, write_profile


def offered(*words):
    return tbpoint("completion", "next", "--", *words).stdout.split()


def test_every_commands_example_is_one_that_it_accepts():
    commands = offered("")
    assert {"plan", "doctor"} < set(commands)
    for command in commands:
        example = tbpoint("help", command).stdout.split("example: tbpoint ")[1]
        words = shlex.split(example)
        assert words[0] == command or command == "browse", example
        own = words[:words.index("--")] if "--" in words else words
        tbpoint(*own, "--help")


def test_help_names_the_method_that_a_command_uses():
    for command, method in (("kernels", "auto"), ("clusters", "tbpoint")):
        assert re.search(rf"The default (here )?is {method}\b", tbpoint("help", command).stdout)
        assert tbpoint(command, "demo").stdout == tbpoint(command, "demo", "--method", method).stdout


def set_up_examples():
    """A mock simulator, and a model that acts as if it ran under the tracer."""
    set_up_mock()
    Path("gpu.config").rename("gpgpusim.config")
    Path("trace.config").write_text("-trace_enabled 1\n")
    Path("accel-sim.out").symlink_to(MOCK_SIMULATOR[0])
    write_profile("profile.json", WINDOW)
    write_list("stats.csv", RUN)
    Path("python").symlink_to(sys.executable)
    Path("model.py").write_text("import programs\nprograms.run_under_tracer(programs.RUN)\n")
    shutil.copy(SOURCE / "tests/program/programs.py", ".")


def test_the_pytorch_recipe_runs():
    set_up_examples()
    assert run_examples("doc/pytorch.md") >= 9
    # Three planned launches and a lead-in.
    assert Path("traces/kernel-58.traceg").exists() and len(list(Path("traces").glob("kernel-*"))) == 4
    assert len(json.loads(Path("trimmed.json").read_text())["slices"]) == 3


def test_the_readmes_commands_run():
    set_up_examples()
    subprocess.run(["bash", "-c", '. "$0" && write_workload traces', SOURCE / "tests/simulators/workload.sh"], check=True)
    assert run_examples("README.md", ("./quickstart",)) >= 9


def test_the_recording_recipe_runs_on_the_stand_ins_for_cuda():
    set_up_examples()
    standin = Path(TBPOINT).parent / "tests/standin"
    kernels = Path(os.environ.get("TBPOINT_KERNELS", ""))
    if not (standin / "workload").exists() or not (kernels / "zstd.fatbin").exists():
        raise SkipTest("`record` needs CUDA's headers and compiler")
    for name in ("libcuda.so.1", "libcupti.so.12", "libcupti.so.13"):
        Path(name).symlink_to(standin / ".libs/libcuda.so.1")
    Path("app").write_text("#!/bin/sh\nexec " + shlex.join(
        map(str, (standin / "workload", kernels / "zstd.fatbin", SOURCE / "tests/gpu/by_hand.ptx"))))
    Path("app").chmod(0o755)
    left_out = ("tbpoint doctor", "tbpoint record -o app.tbp -- torchrun", "mpirun", "tests/gpu")
    assert run_examples("doc/recording.md", left_out, LD_LIBRARY_PATH=str(Path.cwd()), STANDIN_PTX=str(kernels / "kernels-75.ptx")) == 2


def test_the_manuals_links_lead_somewhere():
    for page in (SOURCE / "README.md", *SOURCE.glob("doc/*.md")):
        for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert not anchor or anchor in (re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings), (page, anchor)


def test_a_mistyped_word_gets_the_nearest():
    for words, meant in ((["pln"], "plan"), (["smiulate", "a", "-o", "b"], "simulate"), (["sim", "a"], "simulate"),
                         (["plan", "demo", "--bugdet=3"], "--budget"), (["info", "demo", "-json"], "--json")):
        assert f"did you mean {meant}?" in tbpoint(*words, status=2).stderr, words
    assert "did you mean" not in tbpoint("xyzzy", "a", status=2).stderr
    Path("pln").write_text("kernel\nk\n")
    assert "1 of 1 launches" in tbpoint("pln").stdout


def test_launches_with_a_mistyped_header_are_not_taken_for_a_design_space():
    Path("t.csv").write_text("kernl,grid_x,duration_ns\na,1,5\nb,2,7\n")
    assert '"kernel" column' in tbpoint("t.csv", status=1).stderr
    assert "kernl" in tbpoint("explore", "t.csv").stdout


def test_completion_knows_commands_options_and_values():
    assert offered("pl") == ["plan"]
    assert offered("plan", "demo", "--bu") == ["--budget"]
    assert offered("info", "demo", "--bu") == []
    assert offered("export", "--to", "m") == offered("export", "--to=m") == offered("export", "--to", "=", "m") == ["macsim"]
    assert offered("explore", "--method", "starg") == ["stargazer"]
    assert offered("plan", "--gpu", "h") == ["h100"]
    assert offered("plan", "-o", "") == offered("simulate", "--", "--h") == []


def test_bash_completes():
    script = 'source <("$1" completion bash); COMP_WORDS=(tbpoint plan --method tb); COMP_CWORD=3; _tbpoint "$1"; echo "${COMPREPLY[*]}"'
    assert subprocess.run(["bash", "-c", script, "-", TBPOINT], capture_output=True, text=True, check=True).stdout == "tbpoint\n"


def test_zsh_completes():
    if not shutil.which("zsh"):
        raise SkipTest("zsh is not installed")
    script = ('compdef() :; compset() :; compadd() { print -r -- ${(P)2} }; source <($1 completion zsh);'
              'words=($1 plan --bud); CURRENT=3; _tbpoint')
    assert subprocess.run(["zsh", "-fc", script, "zsh", TBPOINT], capture_output=True, text=True, check=True).stdout == "--budget\n"


def test_the_doctor_finds_what_is_there_and_says_what_to_do_otherwise():
    Path("sbatch").touch(mode=0o755)
    said = tbpoint("doctor", "--json", env={**os.environ, "PATH": f":{Path.cwd()}", "XDG_CACHE_HOME": "/dev/null"})
    parts = {row["part"]: (row["found"], row["detail"]) for row in json.loads(said.stdout)["parts"]}
    assert parts["Slurm"] == ("yes", str(Path.cwd() / "sbatch"))
    assert parts["nsys"][0] == parts["cache folder"][0] == "no" and "PATH" in parts["nsys"][1]


run_tests(globals())
