"""Oversized, deeply nested and endlessly expanding inputs end in a message, in 2 GB of memory."""

import lzma
import os
import resource
import sqlite3
import subprocess
import zlib
from pathlib import Path

from harness import SOURCE, TBPOINT, run_tests, tbpoint

MEMORY = 2 << 30
MEBIBYTE = 1 << 20
TRACE = (SOURCE / "tests/fuzz/seeds/trace-grouped").read_bytes()


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def limited():
    """ASan cannot start under a limit on address space, so it is given its own."""
    if subprocess.run([TBPOINT, "--version"], preexec_fn=limit_memory, capture_output=True, check=False).returncode == 0:
        return {"preexec_fn": limit_memory}
    return {"env": {**os.environ, "ASAN_OPTIONS": "hard_rss_limit_mb=2048:max_allocation_size_mb=1024:allocator_may_return_null=1"}}


def refusal(data, *command):
    Path("input").write_bytes(data)
    return tbpoint(*(command or ("info", "input")), status=1, **limited()).stderr


def bomb(start, filler):
    """16 GiB, as xz streams one after another."""
    return lzma.compress(start) + lzma.compress(filler * (16 * MEBIBYTE // len(filler)), preset=1) * 1024


def test_decompression_bombs():
    for start, filler, cause in (
        (b"", b"\0", "not a profile"),
        (b"", b"noise\n", "expands more than"),
        (b"kernel\n", b"k", "longer than"),
        (b"kernel\n", b"\n", "blank lines"),
        (b"kernel,x\n", b"k" * 200 + b",1\n", "expands more than"),
        (b'{"traceEvents": [', b"1234567890,", "expands more than"),
        (b'{"traceEvents": ["', b"a", "longer than the limit"),
        (b"\xd9\xd9\xf7", b"\0", "expands more than"),
        (b"SQLite format 3\0", b"\0", "expands more than"),
        (TRACE[: TRACE.index(b"#BEGIN")], b"\n", "header is over"),
        (TRACE, b"\n", "blank lines"),
    ):
        assert cause in refusal(bomb(start, filler)), (start, filler)
    assert "expands more than" in refusal(bomb(b"[", b" "), "project", "input", "results")


def test_deep_nesting():
    assert "nested deeper" in refusal(b'{"traceEvents": ' + b"[" * MEBIBYTE)
    assert "depth" in refusal(b"[" * MEBIBYTE, "project", "input", "results")
    body = b"\xa1\x61x" + b"\x81" * MEBIBYTE
    head = b"\x83\x65about\x1a" + len(body).to_bytes(4, "big") + b"\x1a" + zlib.crc32(b"about" + body).to_bytes(4, "big")
    assert "damaged" in refusal(b"\xd9\xd9\xf7\x82\x6ftbpoint-profile\x01" + head + body)


def test_oversized_names_rows_and_counts():
    assert "limit of 65536 bytes" in refusal(b"kernel\n" + b"k" * 70000)
    assert "limit of 8192" in refusal(b"kernel" + b"".join(b",c%d" % i for i in range(9000)) + b"\n")
    assert "overflows" in refusal(b"kernel,duration_ns\n" + b"k,9000000000000000000\n" * 2)
    assert "no launch can have" in refusal(b"kernel,grid_x,grid_y,grid_z\nk,4294967296,4294967296,2\n")


def test_a_declared_size_allocates_nothing():
    assert "out of memory" not in refusal(TRACE.replace(b"(2,1,1)", b"(30000000,1,1)")[:-20])
    assert "cut off" in refusal(b"\xd9\xd9\xf7\x82\x6ftbpoint-profile\x01\x83\x65about\x1b\x7f" + b"\xff" * 7 + b"\x00")
    plan = (SOURCE / "tests/fixtures/v1-plan.json").read_bytes()
    assert "a number for each epoch" in refusal(plan.replace(b'"launch_blocks": 40', b'"launch_blocks": 268435456'), "project", "input", "r")


def test_a_high_block_number_allocates_nothing():
    header = TRACE[: TRACE.index(b"#BEGIN")].replace(b"(2,1,1)", b"(30000000,1,1)")
    assert "cut off after 1 of" in refusal(header + b"29999999 0 0 0 0000 ffffffff 0 LDGSTS 0 0\n" * 2)
    assert "cut off after 1 of" in refusal(header + b"#BEGIN_TB\nthread block = 29999999,0,0\nwarp = 0\ninsts = 1\n0000 ffffffff 0 EXIT 0 0\n#END_TB\n")


def test_a_view_that_never_ends():
    connection = sqlite3.connect("endless")
    connection.executescript("""CREATE VIEW kernels AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
                                SELECT 'k' AS name, i AS start, i AS "end", 1 AS grid_x FROM n""")
    connection.close()
    assert "never ends" in refusal(Path("endless").read_bytes())


run_tests(globals())
