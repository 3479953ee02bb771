"""What the tests of the built program share: running it, finding samples, and reporting in TAP."""

import os
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any
from unittest import SkipTest

TBPOINT = os.environ["TBPOINT"]
SOURCE = Path(os.environ["TBPOINT_SOURCE"])
MOCK_SIMULATOR = (SOURCE / "tests/simulators/mock_simulator.sh", "-config", "gpu.config")


def shared(relative: str) -> Path:
    folder = Path(os.environ.get("TBPOINT_SHARED", ""))
    if not (folder / "data").is_dir():
        raise SkipTest("the public samples are absent; set SHARED to their folder")
    return folder / relative


def tbpoint(*arguments: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([TBPOINT, *map(str, arguments)], capture_output=True, text=True, check=False, **options)
    assert done.returncode == status, f"{arguments} exited {done.returncode}: {done.stderr}"
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    return done


def set_up_mock() -> None:
    """Writes the mock simulator's gpu.config, and has it keep its notes in this folder."""
    subprocess.run(["bash", "-c", '. "$0" && write_config gpu.config', SOURCE / "tests/simulators/workload.sh"],
                   check=True)
    os.environ["MOCK"] = os.getcwd()


def run_examples(page: str, leave_out: tuple[str, ...] = (), **variables: str) -> int:
    """Runs the page's indented commands in order, as a shell would. Gives their number."""
    prose = "".join((SOURCE / page).read_text().split("```")[::2])
    lines = [line.strip() for line in prose.splitlines() if line.startswith("    ")]
    commands = [line for line in lines if not line.startswith(leave_out)]
    environment = {**os.environ, "PATH": f"{Path(TBPOINT).parent}:{Path.cwd()}:{os.environ['PATH']}", **variables}
    for command in commands:
        done = subprocess.run(["bash", "-c", command], env=environment, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{command}: {done.stderr}"
    return len(commands)


def run_tests(names: dict[str, Any]) -> None:
    """Runs each test_* function in an empty folder, which is also its home."""
    tests = [function for name, function in names.items() if name.startswith("test_")]
    print(f"1..{len(tests)}")
    for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "NO_COLOR", "TMUX", "LC_ALL", "LC_CTYPE"):
        os.environ.pop(variable, None)
    for number, test in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as home:
            os.chdir(home)
            os.environ.update(HOME=home, LANG="C.UTF-8")
            try:
                test()
                print(f"ok {number} - {test.__name__}")
            except SkipTest as reason:
                print(f"ok {number} - {test.__name__} # SKIP {reason}")
            except Exception:
                print(f"not ok {number} - {test.__name__}")
                print("".join(f"# {line}\n" for line in traceback.format_exc().splitlines()), end="")
            os.chdir("/")
        sys.stdout.flush()
