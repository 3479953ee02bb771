"""What helps a user along: examples, suggestions, completion and the doctor."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path
from unittest import SkipTest

from harness import TBPOINT, run_tests, tbpoint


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


def test_a_mistyped_word_gets_the_nearest():
    for words, meant in ((["pln"], "plan"), (["smiulate", "a", "-o", "b"], "simulate"), (["sim", "a"], "simulate"),
                         (["plan", "demo", "--bugdet=3"], "--budget"), (["info", "demo", "-json"], "--json")):
        assert f"did you mean {meant}?" in tbpoint(*words, status=2).stderr, words
    assert "did you mean" not in tbpoint("xyzzy", "a", status=2).stderr
    Path("pln").write_text("kernel\nk\n")
    assert "1 of 1 launches" in tbpoint("pln").stdout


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
