#include "core/export/room.h"

#include "core/base/text.h"
#include "core/io/xz.h"

#include <math.h>
#include <sys/statvfs.h>

enum { SAMPLED_LINES = 1 << 14, USUAL_COMPRESSION = 20, DISK_BLOCK = 4096 };

double tbp_size_on_disk(double bytes)
{
    return DISK_BLOCK * ceil(bytes / DISK_BLOCK);
}

double tbp_estimate_slice(tbp_trace *trace, double insts, uint64_t file_size, bool is_compressed)
{
    const tbp_trace_header *header = tbp_trace_header_of(trace);
    const tbp_trace_line *line;
    tbp_diag ignored = {0};
    TBP_AUTOFREE tbp_bytes text = {0};
    double lines = 0, blocks_seen = 1;
    while (lines < SAMPLED_LINES && tbp_trace_next(trace, &line, &ignored) == TBP_READ_OK &&
           tbp_bytes_append(&text, line->text.data, line->text.size, &ignored) &&
           tbp_bytes_append(&text, "\n", 1, &ignored)) {
        lines++;
        blocks_seen = (double)line->block.number + 1;
    }

    double bytes = (double)(is_compressed ? tbp_xz_size(text.items, text.count) : text.count);
    if (lines && !isnan(insts))
        return bytes / lines * insts;
    if (lines < SAMPLED_LINES)
        return bytes;
    if (header->layout != TBP_TRACE_RAW)
        return bytes / blocks_seen * (double)header->blocks;

    bool is_packed = !tbp_ends_with(tbp_trace_name(trace), ".trace");
    return (double)file_size * (is_packed ? USUAL_COMPRESSION : 1) * bytes / (double)text.count;
}

double tbp_free_bytes(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0 || !disk.f_blocks)
        return INFINITY;
    return (double)disk.f_bavail * (double)disk.f_frsize;
}
