"""A real terminal for the program to run in: tmux, on a private socket."""

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from unittest import SkipTest

from harness import TBPOINT

PATIENCE_SECONDS = 20


def wait_until(condition: Callable[[], bool], describe: Callable[[], str] = str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting\n{describe()}"
        time.sleep(0.03)


class Terminal:
    """An interactive shell, in which `command` is typed; TB stands for the program."""

    def __init__(self, command: str = "TB demo", expect: str = "against full run", size: tuple[int, int] = (80, 24)):
        if not shutil.which("tmux"):
            raise SkipTest("tmux is not installed")
        self.command, self.expect, self.size = command.replace("TB", shlex.quote(TBPOINT)), expect, size

    def __enter__(self) -> "Terminal":
        width, height = map(str, self.size)
        self.tmux("new-session", "-d", "-x", width, "-y", height,
                  "env", "PS1=ready>", "TERM=xterm-256color", "sh", "-i")
        try:
            self.shows("ready>")
            self.keys(f"stty -g >before; {self.command}", "Enter")
            self.shows(self.expect)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        """Hangs up, and waits until whatever was running has noticed."""
        running = self.children()
        self.tmux("kill-server")
        wait_until(lambda: all(map(is_gone, running)))
        Path("socket").unlink()

    def tmux(self, *words: str) -> str:
        command = ["tmux", "-u", "-S", "socket", "-f", os.devnull, *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    def keys(self, *names: str) -> None:
        self.tmux("send-keys", *names)

    def screen(self) -> str:
        return self.tmux("capture-pane", "-p")

    def shows(self, text: str) -> None:
        wait_until(lambda: text in self.screen(), lambda: f"for {text!r} in\n{self.screen()}")

    def state(self, names: str) -> str:
        return self.tmux("display-message", "-p", names).strip()

    def children(self) -> list[int]:
        shell = self.state("#{pane_pid}")
        return [int(pid) for pid in Path(f"/proc/{shell}/task/{shell}/children").read_text().split()]

    def is_restored(self, status: int) -> None:
        wait_until(lambda: self.state("#{alternate_on} #{cursor_flag} #{mouse_any_flag}") == "0 1 0", self.screen)
        wait_until(lambda: self.screen().rstrip().endswith("ready>"), self.screen)
        self.keys('echo "status $? $(stty -g | cmp - before && echo same)"', "Enter")
        self.shows(f"status {status} same")


def is_gone(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True
