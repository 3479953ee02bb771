#include "collectors/import/lookalikes.h"

#include <ctype.h>
#include <fnmatch.h>

/* For names in lower case, without punctuation. */
static const char *const patterns[TBP_COLUMN_COUNT] = {
    [TBP_DURATION_NS] = ("@(*duration*|dur?(?s)|?(gpu|kernel|run|exec|execution|elapsed|total|cuda)"
                         "time?(?s|s|?sec)|elapsed?(?s)|latency?(?s))"),
    [TBP_START_NS] = "@(start|begin)*",
    [TBP_WARP_INSTS] = ("@(*warpinst*|*instexecuted?(sum)|?(executed|num)inst?(s|r|rs|ructions|"
                        "ructioncount|count))"),
    [TBP_THREAD_INSTS] = "*threadinst*",
    [TBP_MEM_REQUESTS] = "@(mem?(ory)@(req|transaction|access)*|sectors)",
    [TBP_GRID_X] = "@(grid*|*ctas|@(num|n|thread)blocks)",
    [TBP_GRID_Y] = "grid*y",
    [TBP_GRID_Z] = "grid*z",
    [TBP_BLOCK_Y] = "@(block|workgroup)?(size|dim)y",
    [TBP_BLOCK_Z] = "@(block|workgroup)?(size|dim)z",
    [TBP_BLOCK_X] = "@(block?(@(size|dim)*)|threads?(perblock)|workgroup*)",
    [TBP_REGS] = "@(*registers*|nregs|regsperthread)",
    [TBP_SMEM] = "@(*smem*|*shmem*|*sharedmem*|shared?(bytes))",
};

static bool looks_like(const char *name, tbp_column column)
{
    char plain[TBP_METRIC_NAME_MAX], *end = plain;
    for (; *name && end < plain + sizeof plain - 1; name++)
        if (isalnum((unsigned char)*name))
            *end++ = (char)tolower((unsigned char)*name);
    *end = '\0';
    return patterns[column] && fnmatch(patterns[column], plain, FNM_EXTMATCH) == 0;
}

bool tbp_note_lookalike(tbp_column missing, const tbp_pool *unused, const char *remedy,
                        tbp_builder *builder, tbp_diag *diag)
{
    for (size_t i = 0; i < unused->strings.count; i++)
        if (looks_like(unused->strings.items[i], missing))
            return tbp_builder_note(builder, diag, "\"%s\" is not used as %s, which is missing; %s",
                                    unused->strings.items[i], tbp_column_key(missing), remedy);
    return true;
}
