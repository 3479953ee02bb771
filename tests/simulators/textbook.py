"""Seeded traces after the textbook kernels of GPU benchmark suites. No GPU ran them.

The models were shaped on the kinds in TUNING. Those in HELD_OUT only score them.
"""

from collections.abc import Callable, Iterator
from functools import partial

from synthetic import LANES, Kinds, Launch, Program, Warp


def strided(start: int, step: int, lanes: int = LANES) -> list[int]:
    return [start + step * lane for lane in range(lanes)]


def lookup(program: Program) -> Iterator[Launch]:
    """Rounds of a cipher, through a table that fits in L1."""
    choose = program.random
    blocks, rounds, size = choose.randint(150, 190), choose.randint(8, 12), choose.choice([4096, 16384])
    table, text = program.array(size), program.array(1024 * blocks)

    def body(warp: Warp) -> None:
        warp.load(text + 128 * warp.index)
        for _ in warp.loop(rounds):
            warp.compute(5, "LOP3.LUT")
            warp.load(program.anywhere(table, size))
            warp.load(program.anywhere(table, size))
        warp.compute(3, "LOP3.LUT")
        warp.store(text + 128 * warp.index)

    yield from [Launch("cipher", blocks, 8, body)] * 2


def matvec(program: Program) -> Iterator[Launch]:
    """A matrix times a vector, with a thread to a row and then a thread to a column."""
    choose = program.random
    blocks, width = choose.randint(70, 100), 8 * choose.randint(5, 8)
    rows = 128 * blocks
    matrix, vector, result = program.array(4 * rows * width), program.array(4 * width), program.array(4 * rows, False)

    def body(by_row: bool, warp: Warp) -> None:
        warp.compute(4, "IMAD")
        for column in warp.loop(width):
            warp.load(
                strided(matrix + 4 * (LANES * warp.index * width + column), 4 * width)
                if by_row
                else matrix + 4 * column * rows + 128 * warp.index
            )
            warp.load([vector + 4 * column] * LANES)
            warp.compute(3)
        warp.store(result + 128 * warp.index)

    yield Launch("by_row", blocks, 4, partial(body, True))
    yield Launch("by_column", blocks, 4, partial(body, False))


def kmeans(program: Program) -> Iterator[Launch]:
    """Each point's features are read again for every centre."""
    choose = program.random
    blocks, features, centres = choose.randint(110, 140), choose.randint(4, 6), choose.randint(3, 4)
    points, means = program.array(1024 * blocks * features), program.array(4 * features * centres)
    nearest = program.array(1024 * blocks, False)

    def body(warp: Warp) -> None:
        warp.compute(4, "IMAD")
        for step in warp.loop(centres * features):
            warp.load(points + 1024 * blocks * (step % features) + 128 * warp.index)
            warp.load([means + 4 * step] * LANES)
            warp.compute(4)
            warp.compute(2, "IMAD")
        warp.store(nearest + 128 * warp.index)

    yield from [Launch("assign", blocks, 8, body)] * 3


def transpose(program: Program) -> Iterator[Launch]:
    choose = program.random
    across, down = choose.randint(13, 17), choose.randint(50, 64)
    source, target = program.array(1024 * across * down), program.array(1024 * across * down, False)

    def body(warp: Warp) -> None:
        row, column = warp.block // across * 8 + warp.number, warp.block % across * LANES
        warp.compute(8, "IMAD")
        warp.load(source + 4 * (row * across * LANES + column))
        warp.compute(3, "IMAD")
        warp.store(strided(target + 4 * (column * down * 8 + row), 32 * down))

    yield from [Launch("transpose", across * down, 8, body)] * 2


def nbody(program: Program) -> Iterator[Launch]:
    choose = program.random
    blocks, tiles = choose.randint(150, 200), choose.randint(3, 4)
    bodies = program.array(2048 * blocks)

    def body(warp: Warp) -> None:
        for tile in range(tiles):
            warp.load(bodies + 512 * (4 * tile + warp.number), "LDG.E.128", 16)
            warp.compute(1)
            warp.store(512 * warp.number, "STS.128", 16)
            warp.barrier()
            for other in warp.loop(8):
                warp.load([16 * other] * LANES, "LDS")
                warp.compute(7)
                warp.compute(1, "MUFU.RSQ")
                warp.compute(6)
            warp.barrier()
        warp.store(bodies + 512 * warp.index, "STG.E.128", 16)

    yield from [Launch("forces", blocks, 4, body, 2048)] * 2


def pagerank(program: Program) -> Iterator[Launch]:
    """A thread to a node, which reads its neighbours' ranks. Degrees differ, so lanes drop out."""
    choose = program.random
    blocks, shape = choose.randint(170, 230), choose.uniform(2.2, 3)
    nodes = 128 * blocks
    degrees = [min(int(2 * choose.paretovariate(shape)), 24) for _ in range(nodes)]
    firsts = [0]
    for degree in degrees:
        firsts.append(firsts[-1] + degree)
    offsets, edges, ranks = program.array(4 * nodes), program.array(4 * firsts[-1]), program.array(4 * nodes)

    def body(warp: Warp) -> None:
        own = range(LANES * warp.index, LANES * (warp.index + 1))
        warp.load(offsets + 128 * warp.index)
        warp.compute(4, "IMAD")
        for edge in range(max(degrees[node] for node in own)):
            left = [edges + 4 * (firsts[node] + edge) for node in own if degrees[node] > edge]
            warp.lanes = len(left)
            warp.load(left)
            warp.compute(3, "IMAD")
            warp.load(program.anywhere(ranks, 4 * nodes, len(left)))
            warp.compute(3)
        warp.lanes = LANES
        warp.store(ranks + 128 * warp.index)

    yield from [Launch("pull", blocks, 4, body)] * 3


def matmul(program: Program) -> Iterator[Launch]:
    """Without tiles, so the caches hold what is read again."""
    choose = program.random
    across, down, depth = choose.randint(6, 9), choose.randint(24, 32), 4 * choose.randint(10, 14)
    left, right = program.array(32 * down * depth), program.array(128 * across * depth)
    product = program.array(1024 * across * down, False)

    def body(warp: Warp) -> None:
        row, column = warp.block // across * 8 + warp.number, warp.block % across
        warp.compute(8, "IMAD")
        for step in warp.loop(depth // 4):
            for inner in range(4 * step, 4 * step + 4):
                warp.load([left + 4 * (row * depth + inner)] * LANES)
                warp.load(right + 128 * (inner * across + column))
            warp.compute(8)
            warp.compute(4, "IMAD")
        warp.store(product + 128 * (row * across + column))

    yield Launch("matmul", across * down, 8, body)


def reduction(program: Program) -> Iterator[Launch]:
    choose = program.random
    blocks = choose.randint(900, 1200)
    source, sums = program.array(2048 * blocks), program.array(4 * blocks, False)

    def body(warp: Warp) -> None:
        warp.compute(4, "IMAD")
        warp.load(source + 256 * warp.index)
        warp.load(source + 256 * warp.index + 128)
        warp.compute(2, "FADD")
        for busy in (8, 4, 2, 1):
            if warp.number < busy:
                warp.load(128 * warp.number, "LDS")
                warp.compute(1, "FADD")
                warp.store(128 * warp.number, "STS")
            warp.compute(2, "IMAD")
            warp.barrier()
        if not warp.number:
            warp.store([sums + 4 * warp.block])

    yield from [Launch("sum", blocks, 8, body, 1024)] * 2


def histogram(program: Program) -> Iterator[Launch]:
    choose = program.random
    blocks, rounds, size = choose.randint(260, 340), choose.randint(3, 5), choose.choice([1024, 8192, 65536])
    samples, bins = program.array(512 * blocks * rounds), program.array(size)

    def body(warp: Warp) -> None:
        for step in warp.loop(rounds):
            warp.load(samples + 512 * blocks * step + 128 * warp.index)
            warp.compute(7, "IMAD")
            warp.store(program.anywhere(bins, size), "RED.E.ADD")

    yield from [Launch("count", blocks, 4, body)] * 2


def search(program: Program) -> Iterator[Launch]:
    """Binary searches, which share the top of the tree and part at its leaves."""
    choose = program.random
    blocks, levels = choose.randint(130, 170), choose.randint(13, 16)
    keys, queries = program.array(4 << levels), program.array(1024 * blocks)

    def body(warp: Warp) -> None:
        sought = [choose.getrandbits(levels) for _ in range(LANES)]
        warp.load(queries + 128 * warp.index)
        for level in warp.loop(levels):
            below = levels - level
            warp.compute(5, "IMAD")
            warp.load([keys + 4 * ((key >> below << below) + (1 << below - 1)) for key in sought])
        warp.compute(2, "IMAD")
        warp.store(queries + 128 * warp.index)

    yield from [Launch("search", blocks, 8, body)] * 2


def syrk(program: Program) -> Iterator[Launch]:
    """A matrix times its transpose: one row for the whole warp, and another for each lane."""
    choose = program.random
    across, depth = choose.randint(5, 7), 8 * choose.randint(3, 5)
    matrix, product = program.array(128 * across * depth), program.array(4096 * across * across)

    def body(warp: Warp) -> None:
        row, column = warp.block // across * 8 + warp.number, warp.block % across * LANES
        warp.compute(6, "IMAD")
        for inner in warp.loop(depth):
            warp.load([matrix + 4 * (row * depth + inner)] * LANES)
            warp.load(strided(matrix + 4 * (column * depth + inner), 4 * depth))
            warp.compute(3)
        warp.store(product + 4 * (row * across * LANES + column))

    yield Launch("syrk", 4 * across * across, 8, body)


def particles(program: Program) -> Iterator[Launch]:
    """An array of structures, read and written a member at a time."""
    choose = program.random
    blocks, members = choose.randint(280, 360), choose.choice([6, 8, 12])
    structures = program.array(512 * members * blocks)

    def body(warp: Warp) -> None:
        first = structures + 128 * members * warp.index
        warp.compute(4, "IMAD")
        for member in range(6):
            warp.load(strided(first + 4 * member, 4 * members))
        warp.compute(24)
        for member in range(3):
            warp.store(strided(first + 4 * member, 4 * members))

    yield from [Launch("advance", blocks, 4, body)] * 2


def blur(program: Program) -> Iterator[Launch]:
    """Along the rows of an image, and then down its columns."""
    choose = program.random
    across, down, taps = choose.randint(14, 18), choose.randint(36, 48), choose.choice([5, 7, 9])
    pitch = 128 * across
    images = [program.array(pitch * (8 * down + taps)) for _ in range(2)]

    def body(turn: int, warp: Warp) -> None:
        offset = (warp.block // across * 8 + warp.number) * pitch + warp.block % across * 128
        warp.compute(7, "IMAD")
        for tap in range(taps):
            warp.load(images[turn] + offset + tap * (pitch if turn else 4))
        warp.compute(taps + 2)
        warp.store(images[1 - turn] + offset)

    yield Launch("rows", across * down, 8, partial(body, 0))
    yield Launch("columns", across * down, 8, partial(body, 1))


def bitonic(program: Program) -> Iterator[Launch]:
    """Steps of a sorting network, whose pairs come ever closer."""
    blocks = program.random.choice([256, 384])
    keys = program.array(2048 * blocks)

    def body(gap: int, warp: Warp) -> None:
        threads = range(LANES * warp.index, LANES * (warp.index + 1))
        pair = [
            [keys + 4 * (2 * gap * (thread // gap) + thread % gap + side) for thread in threads] for side in (0, gap)
        ]
        warp.compute(9, "IMAD")
        for side in pair:
            warp.load(side)
        warp.compute(5, "IMAD")
        for side in pair:
            warp.store(side)

    for power in reversed(range(program.random.randint(9, 11))):
        yield Launch("merge", blocks, 8, partial(body, 1 << power))


def options(program: Program) -> Iterator[Launch]:
    """Paths of a price, with little memory and much arithmetic."""
    choose = program.random
    blocks, steps = choose.randint(240, 300), choose.randint(8, 12)
    seeds, prices = program.array(512 * blocks), program.array(512 * blocks, False)

    def body(warp: Warp) -> None:
        warp.load(seeds + 128 * warp.index)
        for _ in warp.loop(steps):
            warp.compute(8, "IMAD")
            warp.compute(2, "MUFU.EX2")
            warp.compute(12)
        warp.store(prices + 128 * warp.index)

    yield from [Launch("paths", blocks, 4, body)] * 3


def dynamics(program: Program) -> Iterator[Launch]:
    """Atoms read the positions of their neighbours, which lie near them in memory."""
    choose = program.random
    blocks, neighbours, reach = choose.randint(130, 170), choose.randint(10, 14), choose.choice([128, 512])
    lists, positions = program.array(512 * blocks * neighbours), program.array(16 * (128 * blocks + reach))
    forces = program.array(2048 * blocks, False)

    def body(warp: Warp) -> None:
        for step in warp.loop(neighbours):
            warp.load(lists + 512 * blocks * step + 128 * warp.index)
            warp.compute(2, "IMAD")
            warp.load(
                [positions + 16 * (LANES * warp.index + choose.randrange(reach)) for _ in range(LANES)], "LDG.E.128", 16
            )
            warp.compute(16)
        warp.store(forces + 512 * warp.index, "STG.E.128", 16)

    yield from [Launch("forces", blocks, 4, body)] * 2


def backprop(program: Program) -> Iterator[Launch]:
    """Tiles of 16 by 16 weights, summed in shared memory and then adjusted."""
    blocks = program.random.randint(420, 520)
    weights, inputs, sums = program.array(1088 * blocks), program.array(64 * blocks), program.array(64 * blocks, False)

    def rows_of(warp: Warp) -> list[int]:
        return [weights + 4 * (17 * (2 * warp.index + lane // 16) + lane % 16) for lane in range(LANES)]

    def forward(warp: Warp) -> None:
        warp.compute(10, "IMAD")
        warp.load([inputs + 4 * (2 * warp.index + half) for half in (0, 1)])
        warp.load(rows_of(warp))
        for _ in range(4):
            warp.compute(4)
            warp.store(128 * warp.number, "STS")
            warp.barrier()
            warp.load(128 * warp.number, "LDS")
        warp.compute(2)
        warp.store([sums + 4 * (2 * warp.index + half) for half in (0, 1)])

    def adjust(warp: Warp) -> None:
        warp.compute(10, "IMAD")
        warp.load([sums + 4 * (lane % 16) for lane in range(LANES)])
        warp.load(rows_of(warp))
        warp.compute(6)
        warp.store(rows_of(warp))

    yield Launch("forward", blocks, 8, forward, 1088)
    yield Launch("adjust", blocks, 8, adjust)


def diffusion(program: Program) -> Iterator[Launch]:
    """Seven points of a volume, with a thread to a pillar."""
    choose = program.random
    across, down, depth = choose.randint(4, 6), choose.randint(24, 32), choose.randint(8, 12)
    pitch, plane = 128 * across, 128 * across * 4 * down
    volumes = [program.array(plane * (depth + 2)) + plane for _ in range(2)]

    def body(turn: int, warp: Warp) -> None:
        offset = (warp.block // across * 4 + warp.number) * pitch + warp.block % across * 128
        warp.compute(8, "IMAD")
        for level in warp.loop(depth):
            for step in (0, -4, 4, -pitch, pitch, plane):
                warp.load(volumes[turn] + offset + level * plane + step)
            warp.compute(9)
            warp.store(volumes[1 - turn] + offset + level * plane)

    yield from (Launch("diffuse", across * down, 4, partial(body, turn)) for turn in (0, 1))


def tiles(program: Program) -> Iterator[Launch]:
    """A matrix product through shared memory."""
    choose = program.random
    across, down, depth = choose.randint(6, 8), choose.randint(14, 18), choose.randint(5, 7)
    left, right = program.array(1024 * down * depth), program.array(1024 * across * depth)
    product = program.array(1024 * across * down, False)

    def body(warp: Warp) -> None:
        for tile in range(depth):
            warp.load(left + 1024 * (warp.block // across * depth + tile) + 128 * warp.number)
            warp.load(right + 1024 * (tile * across + warp.block % across) + 128 * warp.number)
            warp.compute(2, "IMAD")
            warp.store(128 * warp.number, "STS")
            warp.barrier()
            for inner in warp.loop(8):
                warp.load(128 * inner, "LDS")
                warp.compute(4)
            warp.barrier()
        warp.store(product + 128 * warp.index)

    yield Launch("tiles", across * down, 8, body, 2048)


def relax(program: Program) -> Iterator[Launch]:
    """Shortest paths, with a thread to an edge. Few of them improve a distance."""
    choose = program.random
    blocks, size = choose.randint(330, 400), choose.choice([0.25, 1, 3]) * program.l2
    edges, distances = program.array(1024 * blocks), program.array(size)

    def body(warp: Warp) -> None:
        warp.compute(4, "IMAD")
        warp.load(edges + 256 * warp.index, "LDG.E.64", 8)
        warp.compute(3, "IMAD")
        warp.load([distances + 4 * ((LANES * warp.index + lane) // 6) for lane in range(LANES)])
        warp.load(program.anywhere(distances, size))
        warp.compute(4, "IMAD")
        warp.store(program.anywhere(distances, size, choose.randint(1, 5)), "RED.E.MIN")

    yield from [Launch("relax", blocks, 4, body)] * 3


def pooling(program: Program) -> Iterator[Launch]:
    """The largest of each two by two pixels."""
    across, down = program.random.randint(10, 13), program.random.randint(36, 44)
    pitch = 256 * across
    image, pooled = program.array(16 * pitch * down), program.array(1024 * across * down, False)

    def body(warp: Warp) -> None:
        corner = image + 2 * pitch * (warp.block // across * 8 + warp.number) + 256 * (warp.block % across)
        warp.compute(14, "IMAD")
        for offset in (0, 4, pitch, pitch + 4):
            warp.load(strided(corner + offset, 8))
        warp.compute(4)
        warp.store(pooled + 128 * warp.index)

    yield Launch("pool", across * down, 8, body)


def softmax(program: Program) -> Iterator[Launch]:
    """A warp to a row, which it reads three times."""
    blocks, lines = program.random.randint(220, 280), program.random.randint(5, 8)
    scores, shares = program.array(512 * lines * blocks), program.array(512 * lines * blocks, False)

    def body(warp: Warp) -> None:
        for is_last in (False, False, True):
            for line in warp.loop(lines):
                warp.load(scores + 128 * (lines * warp.index + line))
                warp.compute(3)
                warp.compute(1, "MUFU.EX2")
                if is_last:
                    warp.store(shares + 128 * (lines * warp.index + line))
            warp.compute(10)

    yield Launch("softmax", blocks, 4, body)


def elimination(program: Program) -> Iterator[Launch]:
    """Steps of Gauss's method: a column of factors, and then the rest of the matrix."""
    size = 64 * program.random.randint(4, 5)
    matrix, factors = program.array(4 * size * size), program.array(4 * size, False)

    def column(step: int, warp: Warp) -> None:
        warp.compute(5, "IMAD")
        warp.load(strided(matrix + 4 * (LANES * warp.index * size + step), 4 * size))
        warp.compute(8)
        warp.store(factors + 128 * warp.index)

    def update(step: int, warp: Warp) -> None:
        row, part = divmod(warp.index, size // LANES)
        warp.compute(9, "IMAD")
        warp.load([factors + 4 * row] * LANES)
        warp.load(matrix + 4 * step * size + 128 * part)
        warp.load(matrix + 128 * warp.index)
        warp.compute(3)
        warp.store(matrix + 128 * warp.index)

    for step in range(4):
        yield Launch("column", size // 64, 2, partial(column, step))
        yield Launch("update", size * size // 256, 8, partial(update, step))


def triad(program: Program) -> Iterator[Launch]:
    blocks = program.random.randint(700, 900)
    arrays = [program.array(1024 * blocks) for _ in range(3)]

    def body(warp: Warp) -> None:
        warp.compute(4, "IMAD")
        warp.load(arrays[0] + 128 * warp.index)
        warp.load(arrays[1] + 128 * warp.index)
        warp.compute(2)
        warp.store(arrays[2] + 128 * warp.index)

    yield from [Launch("triad", blocks, 8, body)] * 2


def by_name(*kinds: Callable[[Program], Iterator[Launch]]) -> Kinds:
    return {kind.__name__: kind for kind in kinds}


TUNING = by_name(
    lookup,
    matvec,
    kmeans,
    transpose,
    nbody,
    pagerank,
    matmul,
    reduction,
    histogram,
    search,
    syrk,
    particles,
    blur,
    bitonic,
    options,
    dynamics,
)
HELD_OUT = by_name(backprop, diffusion, tiles, relax, pooling, softmax, elimination, triad)
