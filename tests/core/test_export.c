#include "core/export/export.h"
#include "core/io/path.h"
#include "core/profile/builder.h"
#include "core/profile/names.h"
#include "core/trace/slicer.h"
#include "tests/simulators/plans.h"

#include <glob.h>
#include <sys/stat.h>

#define LINES(mask) "0000 " mask " 1 R1 MOV 0 0\n0010 " mask " 0 EXIT 0 0\n"

static bool export_to(const char *format, const tbp_plan *plan, const tbp_profile *profile,
                      const char *traces, const char *folder)
{
    tbp_export_request request = {.plan = plan,
                                  .profile = profile,
                                  .tracing = {.traces = {&traces, traces != NULL}},
                                  .folder = folder};
    return tbp_export(tbp_find_exporter(format, &diag), &request, &diag);
}

static const char *write_gpu(int l2_bytes)
{
    return write_text("tiny.ini", text_of("sms = 2\nwarp_size = 32\nthreads_per_sm = 1024\n"
                                          "blocks_per_sm = 16\nregisters_per_sm = 65536\n"
                                          "shared_bytes_per_sm = 65536\nl2_bytes = %d\n",
                                          l2_bytes));
}

/* With a job for each slice. */
static tbp_plan *plan_apart(const tbp_profile *profile, const char *gpu)
{
    tbp_plan *plan = plan_for(profile, gpu);
    for (size_t i = 0; i < plan->slices.count; i++)
        plan->slices.items[i].job = i;
    return plan;
}

static void check_slice(const tbp_profile *profile, const tbp_slice *slice,
                        const tbp_profile *again)
{
    tbp_blocks planned, found;
    size_t place = 0;
    assert_ok(tbp_load_blocks(profile, slice->launch, &planned, &diag));
    assert_ok(tbp_load_blocks(again, 0, &found, &diag));
    assert_int_equal(found.count, tbp_slice_block_count(slice));
    for (size_t i = 0; i < TBP_MAX(slice->blocks.count, 1); i++) {
        tbp_range range =
            slice->blocks.count ? slice->blocks.items[i] : (tbp_range){0, planned.count - 1};
        for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++)
            assert_memory_equal(found.columns[column] + place,
                                planned.columns[column] + range.first,
                                tbp_range_size(range) * sizeof(uint64_t));
        place += tbp_range_size(range);
    }
    tbp_blocks_free(&planned);
    tbp_blocks_free(&found);
}

TEST(exported_slices_have_exactly_the_planned_counts)
{
    static const char *const samples[] = {
        "long-traces/hotspot",       "long-traces/spmv",
        "traces/bfs-v3-sm80",        "traces/raw-vecadd98-v3-sm61",
        "traces/vecadd98-v1.2-sm75", "traces/raw-vecadd98-v5-lineinfo-sm75",
    };
    const char *gpu = write_gpu(65536);
    for (size_t i = 0; i < TBP_COUNT_OF(samples); i++) {
        tbp_profile *profile = import(shared_path(text_of("data/%s", samples[i])));
        tbp_plan *plan = plan_apart(profile, gpu);
        assert_int_equal(tbp_plan_has_partial_slices(plan), !strstr(samples[i], "bfs"));
        assert_ok(export_to("accel-sim", plan, profile, NULL, samples[i]));
        for (const tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
            check_slice(profile, slice, import(text_of("%s/job-%d", samples[i], (int)slice->job)));
        tbp_plan_free(plan);
    }
}

static const char *header(const char *kernel, int id, const char *grid)
{
    return text_of("-kernel name = %s\n-kernel id = %d\n-grid dim = (%s)\n-block dim = (32,1,1)\n"
                   "-accelsim tracer version = 5\n\n#traces format\n",
                   kernel, id, grid);
}

static const char *write_launch(const char *path, const char *kernel, int id, const char *lines)
{
    return write_text(path,
                      text_of("%s#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = 2\n%s#END_TB\n",
                              header(kernel, id, "1,1,1"), lines));
}

static const char *cut(const char *path, const tbp_range *blocks, size_t count, size_t batch_bytes)
{
    tbp_slicer *slicer =
        tbp_slicer_new(path, &(tbp_cut_order){blocks, count, ".", batch_bytes}, &diag);
    assert_ok(slicer);
    FILE *file = fopen("slice", "w");
    require(file);
    assert_ok(tbp_write_slice(file, &(tbp_stamped_slice){slicer, "stamp"}, &diag));
    fclose(file);
    tbp_slicer_free(slicer);
    return read_text("slice", NULL);
}

TEST(grouping_in_small_batches_changes_nothing)
{
    const char *raw = shared_path("data/traces/raw-vecadd98-v3-sm61/kernel-1.trace.xz");
    const tbp_range blocks[] = {{90, 97}, {3, 5}};
    const char *at_once = cut(raw, blocks, 2, 0);
    assert_string_equal(cut(raw, blocks, 2, 20000), at_once);
    assert_contains(at_once, "-grid dim = (11,1,1)\n");
    assert_true(strstr(at_once, "thread block = 97,") < strstr(at_once, "thread block = 3,"));
}

TEST(block_clusters_stay_whole)
{
    const char *raw = header("k", 1, "4,2,1");
    for (int block = 0; block < 8; block++) {
        int x = block % 4, y = block / 4;
        raw = text_of("%s%d %d 0 0 %d 0 0 %d %d 0 %d 0000 ffffffff 0 EXIT 0 0\n", raw, x, y, x / 2,
                      x % 2, y, x % 2 + 2 * y);
    }
    const char *slice = cut(write_text("raw", raw), &(tbp_range){2, 2}, 1, 0);
    assert_contains(slice, "-grid dim = (4,1,1)\n");
    assert_contains(slice, "-" TBP_WIDENED_KEY " = (4,2,1)\n");
    assert_contains(slice, "thread block = 3,1,0\ncluster id = 1,0,0\ncluster cta = 1,1,0\n"
                           "cluster rank = 3\n");
    assert_null(strstr(slice, "thread block = 1,"));
    assert_null(strstr(cut("raw", (tbp_range[]){{2, 3}, {6, 7}}, 2, 0), TBP_WIDENED_KEY));
}

static void write_program(void)
{
    write_launch("in/kernel-1.traceg", "_Z1aPf", 1, LINES("ffffffff"));
    write_launch("in/kernel-2.traceg", "_Z1aPf", 2, LINES("ffffffff"));
    write_launch("in/kernel-3.traceg", "_Z1bIiEvPT_", 3, LINES("000000ff"));
    write_text("in/kernelslist.g", "MemcpyHtoD,0x10,4\nkernel-1.traceg\nMemcpyHtoD,0x20,8\n"
                                   "kernel-2.traceg\nkernel-3.traceg\nMemcpyHtoD,0x30,4\n");
}

static bool is_link(const char *pattern)
{
    glob_t found;
    struct stat status;
    require(glob(pattern, 0, NULL, &found) == 0 && lstat(found.gl_pathv[0], &status) == 0);
    globfree(&found);
    return S_ISLNK(status.st_mode);
}

TEST(whole_launches_are_linked_unless_the_simulator_could_not_read_them)
{
    size_t size;
    write_program();
    const char *text = read_text("in/kernel-3.traceg", &size);
    write_bytes("in/kernel-3.traceg", text, size - 1);
    tbp_profile *profile = import("in");
    tbp_plan *plan = plan_apart(profile, "v100");
    assert_ok(export_to("accel-sim", plan, profile, NULL, "out"));
    assert_true(is_link("out/job-0/kernel-*"));
    assert_false(is_link("out/job-1/kernel-*"));
    assert_contains(read_text("out/job-1/kernelslist.g", NULL),
                    "MemcpyHtoD,0x10,4\nMemcpyHtoD,0x20,8\nkernel-slice1.1b.16i.");
    assert_null(strstr(read_text("out/job-0/kernelslist.g", NULL), "0x20,"));
    tbp_plan_free(plan);
}

TEST(the_input_other_plans_and_changed_traces_are_guarded)
{
    write_program();
    tbp_profile *profile = import("in");
    tbp_plan *plan = plan_apart(profile, "v100");
    assert_fails(export_to("accel-sim", plan, profile, NULL, "in/"), "in the input");
    assert_fails(export_to("accel-sim", plan, profile, NULL, "in/new/deeper"), "in the input");
    assert_false(tbp_path_exists("in/new"));

    assert_ok(export_to("accel-sim", plan, profile, NULL, "out"));
    plan->slices.items[0].launch = 1;
    assert_fails(export_to("accel-sim", plan, profile, NULL, "out"),
                 "job-0 is not one of this plan's");

    write_text("in/kernel-3.traceg",
               text_of("%s0 0 0 0 0000 ffffffff 0 EXIT 0 0\n", header("b", 3, "1,1,1")));
    assert_fails(export_to("accel-sim", plan, profile, NULL, "next"), "the traces have changed");
    assert_true(tbp_path_exists("next/job-0") && !tbp_path_exists("next/job-1"));
    tbp_plan_free(plan);
}

TEST(short_launches_share_a_job_while_their_data_fits_l2)
{
    write_program();
    write_launch("in/kernel-2.traceg", "c", 2,
                 "0000 ffffffff 0 STG 0 4 1 0x0 32\n0010 ffffffff 0 EXIT 0 0\n");
    tbp_profile *profile = import("in");
    for (int l2_sectors = 31; l2_sectors <= 32; l2_sectors++) {
        tbp_plan *plan = plan_for(profile, write_gpu(l2_sectors * TBP_SECTOR_BYTES));
        require(plan->slices.count == 3);
        assert_int_equal(plan->slices.items[2].job, l2_sectors == 32 ? 0 : 2);
        assert_ok(export_to("accel-sim", plan, profile, NULL, text_of("%d", l2_sectors)));
        tbp_plan_free(plan);
    }
    assert_int_equal(tbp_total(import("32/job-0"), TBP_THREAD_INSTS), 144);
    assert_contains(read_text("32/job-0/kernelslist.g", NULL),
                    "\nMemcpyHtoD,0x20,8\nkernel-slice1.");
}

TEST(another_source_is_joined_to_traces_by_number_name_and_shape)
{
    write_program();
    tbp_profile *profile = import(write_text("p.csv", "kernel,grid_x,duration_ns\na(float *),1,9\n"
                                                      "a(float *),1,9\nvoid b<int>(T1 *),1,5\n"));
    tbp_plan *plan = plan_for(profile, "v100");
    assert_fails(export_to("accel-sim", plan, profile, NULL, "out"), "--traces");
    assert_ok(export_to("accel-sim", plan, profile, "in", "all"));
    assert_ok(export_to("accel-sim", plan, profile,
                        write_text("in/some.g", "kernel-1.traceg\nkernel-3.traceg\n"), "some"));
    assert_int_equal(tbp_total(import("some/job-1"), TBP_THREAD_INSTS), 16);

    static const char *const refused[][2] = {
        {"kernel-1.traceg\nkernel-other.traceg\n", "not of the launches that their numbers name"},
        {"kernel-1.traceg\nkernel-2.traceg\n", "no trace of launch 2"},
        {"kernel-1.traceg\nkernel-1.traceg\nkernel-3.traceg\n", "two traces"},
        {"kernel-1.traceg\nkernel-wide.traceg\n", "2 blocks"},
        {"kernel-1.traceg\nkernel-flawed.traceg\n", "would abort on launch 2"},
    };
    write_launch("in/kernel-other.traceg", "_Z1aPf", 3, LINES("ffffffff"));
    write_text("in/kernel-wide.traceg", text_of("%s#BEGIN_TB\n", header("b", 3, "2,1,1")));
    write_launch("in/kernel-flawed.traceg", "b", 3, "0000 1 0 EXIT 0 0\n0010 1 0 NOP 0 0\n");
    for (size_t i = 0; i < TBP_COUNT_OF(refused); i++)
        assert_fails(
            export_to("accel-sim", plan, profile, write_text("in/bad.g", refused[i][0]), "out"),
            refused[i][1]);
    assert_false(tbp_same_kernel("_Z1aPf", "_Z1aPi"));
    tbp_plan_free(plan);
}

TEST(the_small_formats_name_the_planned_launches)
{
    tbp_profile *profile = import(
        write_text("p.csv", "kernel,warp_insts\n=a,10\n$(b),20\n=a,10\n=a,10\n\"c,\"\"d\",50\n"));
    tbp_plan *plan = plan_for(profile, "v100");
    static const char *const expected[][3] = {
        {"simpoint", "plan.simpoints", "0 0\n1 1\n4 2\n"},
        {"simpoint", "plan.weights", "0.3 0\n0.2 1\n0.5 2\n"},
        {"csv", "slices.csv", "\n2,2,4,,,0,1,\"c,\"\"d\"\n"},
        {"csv", "slices.csv", "'=a"},
        {"tracer", "tracer.env", "DYNAMIC_KERNEL_RANGE=\"1-2 5\"\n"},
        {"tracer", "tracer.env", "_START=1\nexport DYNAMIC_KERNEL_LIMIT_END=5\n"},
        {"tracer", "old-tracer-runs.txt", "_END=2\nDYNAMIC_KERNEL_LIMIT_START=5 "},
        {"ncu", "ncu.sh", "--launch-skip 0 --launch-count 5 "},
        {"ncu", "ncu-exact.sh", "--launch-skip 0 --launch-count 2 "},
        {"ncu", "ncu-exact.sh", "--launch-skip 4 --launch-count 1 "},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(expected); i++) {
        assert_ok(export_to(expected[i][0], plan, profile, NULL, "out"));
        assert_contains(read_text(text_of("out/%s", expected[i][1]), NULL), expected[i][2]);
    }
    assert_fails(tbp_find_exporter("gem5", &diag), "the formats are accel-sim, macsim, simpoint");
    tbp_plan_free(plan);
}

TEST(macsim_slices_are_renumbered_links)
{
    const char *index = "nvbit\n14\n16\n8\n", *lengths = "";
    for (int warp = 0; warp < 8; warp++) {
        int id = warp / 2 * 65536 + warp % 2;
        index = text_of("%s%d 0\n", index, id);
        lengths = text_of("%s%d %d\n", lengths, id, 10 + warp);
        write_text(text_of("in/Kernel1/trace_%d.raw", id), text_of("warp %d", warp));
    }
    write_text("in/Kernel1/trace.txt", index);
    write_text("in/Kernel1/trace_info.txt", lengths);
    write_text("in/Kernel0/trace.txt", "nvbit\n14\n16\n1\n0 0\n");
    write_text("in/kernel_config.txt",
               "nvbit\r\n14\r\n-1\r\n/gone/Kernel0/trace.txt\r\n./Kernel1/trace.txt");
    tbp_plan *plan = plan_for(import(write_text("p.csv", "kernel,grid_x\na,1\nb,4\n")), "v100");
    tbp_slice *slice = &plan->slices.items[1];
    assert_ok(TBP_PUSH(&slice->blocks, ((tbp_range){0, 0}), &diag));
    assert_ok(TBP_PUSH(&slice->blocks, ((tbp_range){3, 3}), &diag));
    write_text("params.in", "num_sim_cores 16\n");
    assert_ok(export_to("macsim", plan, NULL, "in", "out"));
    assert_string_equal(read_text("out/job-1/params.in", NULL), "num_sim_cores 16\n");
    assert_true(is_link("out/job-0/Kernel0"));
    assert_string_equal(read_text("out/job-1/kernel_config.txt", NULL),
                        "nvbit\n14\n-1\n./Kernel0/trace.txt\n");
    assert_string_equal(read_text("out/job-1/Kernel0/trace.txt", NULL),
                        "nvbit\n14\n16\n4\n0 0\n1 0\n65536 0\n65537 0\n");
    assert_string_equal(read_text("out/job-1/Kernel0/trace_info.txt", NULL),
                        "0 10\n1 11\n65536 16\n65537 17\n");
    assert_string_equal(read_text("out/job-1/Kernel0/trace_65537.raw", NULL), "warp 7");

    slice->launch_blocks = 5;
    assert_fails(export_to("macsim", plan, NULL, "in", "next"),
                 "its 4 blocks are not those of launch 1");
    tbp_plan_free(plan);
}

TEST(overlapping_streams_leave_a_warning_in_the_plan)
{
    static const uint64_t second_starts[] = {100, 99, TBP_UNKNOWN};
    static const char *const expected[] = {NULL, "add up to 0.5% more", "may have overlapped"};
    for (size_t i = 0; i < TBP_COUNT_OF(expected); i++) {
        tbp_builder *builder = tbp_builder_new("test", &diag);
        for (uint64_t stream = 0; stream < 2; stream++) {
            tbp_launch launch = tbp_launch_of("k");
            launch.values[TBP_STREAM] = stream;
            launch.values[TBP_START_NS] = stream ? second_starts[i] : 0;
            launch.values[TBP_DURATION_NS] = 100;
            assert_ok(builder && tbp_builder_add(builder, &launch, NULL, &diag));
        }
        tbp_profile *profile = tbp_builder_finish(builder);
        tbp_plan *plan = plan_for(profile, "v100");
        const char *all = "";
        for (size_t at = 0; at < plan->warnings.strings.count; at++)
            all = text_of("%s%s", all, plan->warnings.strings.items[at]);
        assert_true(expected[i] ? strstr(all, expected[i]) != NULL : !strstr(all, "overlap"));
        tbp_plan_free(plan);
        tbp_profile_free(profile);
    }
}

RUN_TESTS(CASE(exported_slices_have_exactly_the_planned_counts),
          CASE(grouping_in_small_batches_changes_nothing), CASE(block_clusters_stay_whole),
          CASE(whole_launches_are_linked_unless_the_simulator_could_not_read_them),
          CASE(the_input_other_plans_and_changed_traces_are_guarded),
          CASE(short_launches_share_a_job_while_their_data_fits_l2),
          CASE(another_source_is_joined_to_traces_by_number_name_and_shape),
          CASE(the_small_formats_name_the_planned_launches),
          CASE(macsim_slices_are_renumbered_links),
          CASE(overlapping_streams_leave_a_warning_in_the_plan))
