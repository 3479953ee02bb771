# Compares the blocks in a spool of workload.c, as spool.awk prints it, with their closed forms. Prints what differs, then
# "N launches agree". The kernels of kernels.cu run with two warps a block, and their argument is
# the grid's width. With -v list=1 it only prints each block's five counts.

function up(n, unit) { return int((n + unit - 1) / unit) }
function per_warp(sectors, accesses, barriers) { return "* * " 2 * sectors " " 2 * accesses " " 2 * barriers }

function expected(kernel, block, argument,    rounds) {
    rounds = block * block % 7 + 1
    if (kernel == "strided") return per_warp((argument < 8 ? 4 * argument : 32) + 4, 2, 0)
    if (kernel == "divergent") return per_warp(2 * up(block + 1, 8), 2, 0)
    if (kernel == "irregular") return per_warp(4 * rounds + 4, rounds + 1, 0)
    if (kernel == "triangle") return per_warp(32 * 33 / 2 + 4, 32 + 1, 0)
    if (kernel == "calls") return per_warp(4 + 2, 2, 0)
    if (kernel == "local_array") return per_warp(4 * (1 + 16 + 1 + 1), 1 + 16 + 1 + 1, 0)
    if (kernel == "atomics") return per_warp(4 + 4, 2, 0)
    if (kernel == "vectors") return per_warp(16 + 16, 2, 0)
    if (kernel == "reverse") return per_warp(4 + 4, 2, 1)
    if (kernel == "variables") return per_warp(1 + 4 + 1, 3, 0)
    if (kernel == "predicated") return per_warp(up(argument, 8), 1, 0)
    if (kernel == "cub_sum") return "* * " 2 * 4 + 1 " 3 2"
    # 44 threads: all run the loop, 28 take the last branch, and 16 go on.
    if (kernel == "by_hand")
        return 44 * (15 + 3 * block) + 28 + 16 * 7 " " 2 * (24 + 3 * block) " 14 6 0"
    return "no closed form"
}

function differ(message) { print kernel ": " message; failed = 1 }

$1 == "text" { texts[text_count++] = substr($0, 6) }

$1 == "call" {
    kernel = texts[$3]; argument = $4; block = 0; launches++
    if ($14 != "-" && !list) differ("not counted: " texts[$14])
}

$1 == "blocks" {
    for (end = block + $2; block < end; block++) {
        counts = $3 " " $4 " " $5 " " $6 " " $7
        if (list) { print counts; continue }
        split(expected(kernel, block, argument), form, " ")
        for (i = 1; i <= 5; i++)
            if (form[i] != "*" && form[i] != $(i + 2)) {
                differ("block " block " has " counts ", not " expected(kernel, block, argument))
                break
            }
    }
}

END {
    if (list) exit
    if (failed || !launches) exit 1
    print launches " launches agree"
}
