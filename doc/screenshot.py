#!/usr/bin/env python3
"""Run the browser in tmux, press some keys, and print its screen as SVG."""

import argparse
import os
import re
import subprocess
import tempfile
import time
import unicodedata
from dataclasses import dataclass, replace
from html import escape
from typing import Iterator

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 9, 18, 15, 10
BASIC = ["#000000", "#cd3131", "#0da858", "#b5a000", "#2472c8", "#bc3fbc", "#11a8cd", "#e5e5e5"]
LOWER_BLOCKS, LEFT_BLOCKS, SHADES = "▁▂▃▄▅▆▇█", "▏▎▍▌▋▊▉", "░▒▓"


@dataclass(frozen=True)
class Pen:
    front: str
    back: str
    bold: bool = False
    dim: bool = False
    reverse: bool = False


def xterm_colour(number: int) -> str:
    if number < 16:
        return BASIC[number % 8]
    if number >= 232:
        return "#" + f"{8 + 10 * (number - 232):02x}" * 3
    levels = ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6)
    return "#" + "".join(f"{55 + 40 * level if level else 0:02x}" for level in levels)


def apply_codes(pen: Pen, plain: Pen, codes: list[int]) -> Pen:
    while codes:
        code = codes.pop(0)
        if code == 0:
            pen = plain
        elif code in (1, 2, 7):
            pen = replace(pen, bold=pen.bold or code == 1, dim=pen.dim or code == 2, reverse=pen.reverse or code == 7)
        elif 30 <= code <= 49:
            if code % 10 == 8:
                colour, codes = xterm_colour(codes[1]), codes[2:]
            elif code % 10 == 9:
                colour = plain.front if code < 40 else plain.back
            else:
                colour = BASIC[code % 10]
            pen = replace(pen, front=colour) if code < 40 else replace(pen, back=colour)
    return pen


def runs(screen: str, plain: Pen) -> Iterator[tuple[int, int, str, Pen]]:
    """Each stretch of one repeated block glyph, or of other text, with its column and row."""
    pen, blocks = plain, LOWER_BLOCKS + LEFT_BLOCKS + SHADES
    for row, line in enumerate(screen.splitlines()):
        column = 0
        for match in re.finditer(rf"\x1b\[([\d;]*)m|([{blocks}])\2*|[^\x1b{blocks}]+", line):
            if match[1] is not None:
                pen = apply_codes(pen, plain, [int(code or 0) for code in match[1].split(";")])
            else:
                yield column, row, match[0], pen
                column += sum(1 + (unicodedata.east_asian_width(glyph) == "W") for glyph in match[0])


def rectangle(x: float, y: float, width: float, height: float, fill: str, opacity: float = 1) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}" opacity="{opacity:g}"/>'


def shapes(column: int, row: int, text: str, pen: Pen, plain: Pen) -> Iterator[str]:
    """Blocks are rectangles, as terminals draw them, so that the picture needs no particular font."""
    front, back = (pen.back, pen.front) if pen.reverse else (pen.front, pen.back)
    x, y, width = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT, len(text) * CELL_WIDTH
    if back != plain.back:
        yield rectangle(x, y, width, CELL_HEIGHT, back)
    if text[0] in LOWER_BLOCKS:
        height = CELL_HEIGHT * (LOWER_BLOCKS.index(text[0]) + 1) / 8
        yield rectangle(x, y + CELL_HEIGHT - height, width, height, front)
    elif text[0] in LEFT_BLOCKS:
        yield rectangle(x, y, width * (LEFT_BLOCKS.index(text[0]) + 1) / 8, CELL_HEIGHT, front)
    elif text[0] in SHADES:
        yield rectangle(x, y, width, CELL_HEIGHT, front, (SHADES.index(text[0]) + 1) / 4)
    else:
        look = (' font-weight="bold"' if pen.bold else "") + (' opacity="0.55"' if pen.dim else "")
        for word in re.finditer(r"\S+", text):
            places = " ".join(str(x + i * CELL_WIDTH) for i in range(*word.span()))
            yield f'<text x="{places}" y="{y + 14}" fill="{front}"{look}>{escape(word[0])}</text>'


def capture(arguments: argparse.Namespace) -> str:
    with tempfile.TemporaryDirectory() as home:
        settings = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8"}

        def tmux(*words: str) -> str:
            command = ["tmux", "-u", "-S", f"{home}/socket", "-f", os.devnull, *words]
            return subprocess.run(command, env=settings, cwd=home, check=True, capture_output=True, text=True).stdout

        def settled_screen() -> str:
            previous, screen = None, ""
            for _ in range(100):
                time.sleep(0.3)
                previous, screen = screen, tmux("capture-pane", "-p", "-e", "-N")
                if screen == previous and "simulate" in screen:
                    return screen
            raise TimeoutError(f"the browser did not settle:\n{screen}")

        tmux("new-session", "-d", "-x", str(arguments.columns), "-y", str(arguments.rows), "env",
             "TERM=xterm-256color", os.path.abspath(arguments.tbpoint), arguments.profile, "--theme", arguments.theme)
        try:
            settled_screen()
            tmux("send-keys", *arguments.keys)
            return settled_screen()
        finally:
            tmux("kill-server")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tbpoint")
    parser.add_argument("keys", nargs="*")
    parser.add_argument("--profile", default="demo")
    parser.add_argument("--theme", default="dark")
    parser.add_argument("--light", action="store_true", help="show it on a light terminal")
    parser.add_argument("--columns", type=int, default=80)
    parser.add_argument("--rows", type=int, default=24)
    arguments = parser.parse_intermixed_args()

    plain = Pen("#202020", "#fdfdf8") if arguments.light else Pen("#d0d0d0", "#16181d")
    width, height = arguments.columns * CELL_WIDTH + 2 * MARGIN, arguments.rows * CELL_HEIGHT + 2 * MARGIN
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" shape-rendering="crispEdges" '
          f'font-family="DejaVu Sans Mono, Menlo, monospace" font-size="{FONT_SIZE}">')
    print(rectangle(0, 0, width, height, plain.back))
    for run in runs(capture(arguments), plain):
        for shape in shapes(*run, plain):
            print(shape)
    print("</svg>")


if __name__ == "__main__":
    main()
