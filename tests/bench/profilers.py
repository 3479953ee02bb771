"""Seeded exports of profilers, laid out as the real ones are."""

import random
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TYPES = ["float", "c10::BFloat16", "c10::Half", "long"]
FUNCTORS = ["CUDAFunctor_add", "MulFunctor", "GeluCUDAKernelImpl", "FillFunctor", "direct_copy_kernel_cuda"]
KERNELS = [f"void at::native::vectorized_elementwise_kernel<{width}, at::native::{functor}<{kind}>, at::detail::Array<char*, 3> >"
           f"(int, at::native::{functor}<{kind}>, at::detail::Array<char*, 3>)"
           for width in (2, 4, 8) for functor in FUNCTORS for kind in TYPES]
LAUNCHES_A_STEP = 500


@dataclass(frozen=True)
class Launch:
    number: int
    kernel: int
    start_ns: int
    duration_ns: int
    blocks: int


def launches(count: int) -> Iterator[Launch]:
    draw, now = random.Random(1), 1_419_247_333_000_000
    for number in range(count):
        kernel = draw.getrandbits(16) % len(KERNELS)
        duration = 1500 + draw.getrandbits(6 + kernel % 12)
        yield Launch(number, kernel, now, duration, 1 + (kernel << number % 5))
        now += duration + 20_000


def microseconds(nanoseconds: int) -> str:
    return f"{nanoseconds // 1000}.{nanoseconds % 1000:03}"


def kineto_events(launch: Launch) -> str:
    """An operator within an operator, the call, the kernel, and the two ends of the arrow between."""
    number, called, start = launch.number, microseconds(launch.start_ns - 9000), microseconds(launch.start_ns)
    operators = "".join(f'''  {{
    "ph": "X", "cat": "cpu_op", "name": "aten::{name}", "pid": 19392, "tid": 19392,
    "ts": {called}, "dur": 22.510,
    "args": {{
      "External id": {2 * number + depth},"Record function id": 0, "Concrete Inputs": ["", "", "1"], "Input type": ["float", "float", "Scalar"], "Input Strides": [[768, 1], [768, 1], []], "Input Dims": [[{launch.blocks}, 768], [{launch.blocks}, 768], []], "Ev Idx": {2 * number + depth}
    }}
  }},
''' for depth, name in enumerate(("linear", "add")))
    step = f'''  {{
    "ph": "X", "cat": "user_annotation", "name": "ProfilerStep#{number // LAUNCHES_A_STEP}", "pid": 19392, "tid": 19392,
    "ts": {called}, "dur": {20 * LAUNCHES_A_STEP}
  }},
''' if number % LAUNCHES_A_STEP == 0 else ""
    return f'''{step}{operators}  {{
    "ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 19392, "tid": 19392,
    "ts": {called}, "dur": 6.104,
    "args": {{
      "External id": {2 * number + 1}, "cbid": 211, "correlation": {number}
    }}
  }},
  {{
    "ph": "s", "id": {number}, "pid": 19392, "tid": 19392, "ts": {called},
    "cat": "ac2g", "name": "ac2g"
  }},
  {{
    "ph": "X", "cat": "kernel", "name": "{KERNELS[launch.kernel]}", "pid": 0, "tid": 7,
    "ts": {start}, "dur": {microseconds(launch.duration_ns)},
    "args": {{
      "External id": {2 * number + 1}, "queued": 0, "device": 0, "context": 1, "stream": 7, "correlation": {number},
      "registers per thread": {16 + launch.kernel}, "shared memory": 0, "blocks per SM": {launch.blocks / 132:.6f}, "warps per SM": {launch.blocks / 33:.6f},
      "grid": [{launch.blocks}, 1, 1], "block": [128, 1, 1], "est. achieved occupancy %": 27
    }}
  }},
  {{
    "ph": "f", "id": {number}, "pid": 0, "tid": 7, "ts": {start},
    "cat": "ac2g", "name": "ac2g", "bp": "e"
  }},
'''


def write_kineto(path: Path, megabytes: int) -> None:
    with path.open("w") as file:
        file.write('{\n  "schemaVersion": 1,\n  "traceEvents": [\n')
        size = 0
        for launch in launches(1 << 40):
            size += file.write(kineto_events(launch))
            if size >= megabytes * 1e6:
                break
        file.write('  {"name": "Record Window End", "ph": "i", "s": "g", "pid": "", "tid": "", "ts": 1}\n  ]\n}\n')


NSYS_COLUMNS = """start end deviceId contextId greenContextId streamId correlationId globalPid demangledName shortName
    mangledName launchType cacheConfig registersPerThread gridX gridY gridZ blockX blockY blockZ staticSharedMemory
    dynamicSharedMemory localMemoryPerThread localMemoryTotal gridId sharedMemoryExecuted graphNodeId
    sharedMemoryLimitConfig""".split()
NSYS_ROWS = "SELECT s.value, k.* FROM CUPTI_ACTIVITY_KIND_KERNEL k JOIN StringIds s ON s.id = k.demangledName"


def write_nsys(path: Path, count: int) -> None:
    database = sqlite3.connect(path)
    columns = ", ".join(f'"{name}" INTEGER' for name in NSYS_COLUMNS)
    database.executescript(f"""PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
        CREATE TABLE StringIds (id INTEGER NOT NULL PRIMARY KEY, value TEXT NOT NULL);
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL ({columns});""")
    database.executemany("INSERT INTO StringIds VALUES (?, ?)", enumerate(KERNELS))
    database.executemany(
        """INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (?1, ?1 + ?2, 0, 1, 0, 7, ?3, 281641842900992, ?4, ?4, ?4,
           1, 3, 16 + ?4, ?5, 1, 1, 128, 1, 1, 0, 0, 0, 23592960, ?3, 32768, NULL, 0)""",
        ((one.start_ns % 10**15, one.duration_ns, one.number, one.kernel, one.blocks) for one in launches(count)))
    database.commit()
    database.close()


def write_rocprof(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.write('"Kind","Agent_Id","Queue_Id","Kernel_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp",'
                   '"Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X","Grid_Size_Y","Grid_Size_Z"\n')
        file.writelines(f'"KERNEL_DISPATCH",1,1,{one.kernel},"{KERNELS[one.kernel]}",{one.number},{one.start_ns},'
                        f"{one.start_ns + one.duration_ns},128,1,1,{128 * one.blocks},1,1\n" for one in launches(count))


def metrics(launch: Launch) -> list[tuple[str, str, str]]:
    return [("gpu__time_duration.sum", "nsecond", f"{launch.duration_ns:,}"),
            ("smsp__inst_executed.sum", "inst", f"{launch.blocks * 400:,}"),
            ("sm__throughput.avg.pct_of_peak_sustained_elapsed", "%", f"{launch.duration_ns % 9973 / 100:.2f}")]


def write_ncu_csv(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.write('"ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size","Grid Size",'
                   '"Device","CC","Section Name","Metric Name","Metric Unit","Metric Value"\n')
        for one in launches(count):
            file.writelines(f'"{one.number}","77","app","node","{KERNELS[one.kernel]}","1","7","(128, 1, 1)","({one.blocks}, 1, 1)",'
                            f'"0","9.0","Command line profiler metrics","{name}","{unit}","{value}"\n' for name, unit, value in metrics(one))


def write_ncu_text(path: Path, count: int) -> None:
    rule = f"    {'-' * 50} {'-' * 11} {'-' * 12}\n"
    with path.open("w") as file:
        file.write("[77] app@node\n")
        for one in launches(count):
            rows = [f"    {name:<50} {unit:>11} {value:>12}\n" for name, unit, value in [("Metric Name", "Metric Unit", "Metric Value"), *metrics(one)]]
            file.write(f"  {KERNELS[one.kernel]} ({one.blocks}, 1, 1)x(128, 1, 1), Context 1, Stream 7, Device 0, CC 9.0\n"
                       f"    Section: Command line profiler metrics\n{rule}{rows[0]}{rule}{''.join(rows[1:])}{rule}\n")
