#include "collectors/import/unread.h"

#include "collectors/import/headings.h"
#include "core/base/text.h"

#define NSYS_TO_SQLITE \
    "open the .nsys-rep itself, or export it with: nsys export --type sqlite REPORT"

static bool starts_with(const tbp_source *source, const char *magic)
{
    return tbp_starts_with(source->head, magic);
}

static bool holds(const tbp_source *source, size_t within, const char *text)
{
    return memmem(source->head, TBP_MIN(source->head_size, within), text, strlen(text)) != NULL;
}

/* A protocol buffer has no magic number, but these begin with a message in field 1. */
static bool is_protobuf(const tbp_source *source)
{
    return starts_with(source, "\n") && strlen(source->head) < source->head_size;
}

static bool is_xplane(const tbp_source *source)
{
    enum { FIRST_NAME = 48 };
    return starts_with(source, "\n") && holds(source, FIRST_NAME, "\x12") &&
           (holds(source, FIRST_NAME, "/host:") || holds(source, FIRST_NAME, "/device:") ||
            holds(source, FIRST_NAME, "Task Environment"));
}

static bool is_named(const tbp_source *source, const char *suffix)
{
    return strcasestr(source->path, suffix) != NULL;
}

static bool is_perfetto(const tbp_source *source)
{
    return is_protobuf(source) && (is_named(source, "trace") || is_named(source, ".proto"));
}

static bool is_ncu_page(const tbp_source *source, const char *title, const char *other)
{
    return strstr(source->head, title) && strstr(source->head, other);
}

const char *tbp_unread_format(const tbp_source *source)
{
    if (is_xplane(source) || (is_protobuf(source) && is_named(source, ".xplane.pb")))
        return "this is JAX's or TensorFlow's binary profile; open the .trace.json.gz beside it, "
               "or, after `pip install xprof`, make one with: "
               "python -c \"import sys; from xprof.convert.raw_to_tool_data import "
               "xspace_to_tool_data as f; "
               "print(f(sys.argv[1:], 'trace_viewer', {})[0])\" FILE.xplane.pb > trace.json";
    if (is_perfetto(source))
        return "this is a Perfetto trace; have the profiler write JSON or CSV, as with rocprofv3 "
               "--output-format csv, "
               "or convert its database with: rocpd convert -i RESULTS.db -f csv";
    if (strlen(source->head) < source->head_size && is_named(source, ".qdstrm"))
        return "this is a raw stream of Nsight Systems; make a report of it with: QdstrmImporter "
               "-i FILE.qdstrm";
    if (starts_with(source, "\x89HDF") || starts_with(source, "PAR1") ||
        starts_with(source, "ARROW1") || starts_with(source, "\xff\xff\xff\xff"))
        return "HDF, Arrow and Parquet files are not read; save the launches as CSV, or, if this "
               "is from Nsight Systems, " NSYS_TO_SQLITE;
    if (starts_with(source, "data: \"[Unknown]\"") ||
        starts_with(source, "{\"data\":[\"[Unknown]\""))
        return "Nsight Systems' text and JSON exports are not read; " NSYS_TO_SQLITE;
    if (strstr(source->head, "<th>") &&
        (tbp_has_launch_titles(source->head) || tbp_has_summary_titles(source->head)))
        return "HTML is not read; print the launches with: nsys stats --report cuda_gpu_trace "
               "--format csv REPORT";
    if (starts_with(source, "Processing [") || starts_with(source, "Generating SQLite file"))
        return "this report of Nsight Systems lists no launches, or lacks its header; print it "
               "with: "
               "nsys stats --report cuda_gpu_trace --format csv REPORT";
    if (is_ncu_page(source, "Launch Settings", "Session Attribute") ||
        is_ncu_page(source, "Kernel Name", "Warp S"))
        return "this page of Nsight Compute lists no launches; open the report itself, or print it "
               "with: ncu --import REPORT --csv --page raw";
    if (starts_with(source, "PK\3\4"))
        return "this is a zip archive or a workbook; unpack it, or save its sheet as CSV";
    if (starts_with(source, "BZh") || starts_with(source, "\x04\x22\x4d\x18"))
        return "bzip2 and lz4 are not read; decompress it first, with bzip2 -d or lz4 -d";
    return NULL;
}
