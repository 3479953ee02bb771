/* Advice for each load, the L1 model, and MRPB. */
#include "core/model/caches.h"
#include "core/model/mrpb.h"
#include "tests/model/kernels.h"

static tbp_cache_study study;

static void study_of(const char *path, const char *gpu, const char *changes)
{
    tbp_parameters parameters = parameters_of(gpu, changes);
    tbp_cache_study_free(&study);
    assert_ok(tbp_cache_study_add(&study, import(path), 0, NULL, 0, &parameters, &diag));
}

static double plain(tbp_l1_counter counter)
{
    return (double)study.plain.counts[counter];
}

static double buffered(tbp_l1_counter counter)
{
    return (double)study.with_mrpb.counts[counter];
}

#define ELEMENT(name, formula)                                             \
    static uint64_t name(uint64_t tid, uint64_t i __attribute__((unused))) \
    {                                                                      \
        return formula;                                                    \
    }

ELEMENT(own, tid)
ELEMENT(every_fourth, 4 * tid)
ELEMENT(scattered, tid *tid * 64)
ELEMENT(repeating, tid % 16)
ELEMENT(shared_by_16, tid / 16)
ELEMENT(every_34th, 34 * tid)
ELEMENT(own_row, 2048 * tid + i)                              /* atax: rows 8 KB apart */
ELEMENT(warps_rows, 32 * (tid / 32 * 16 + tid % 16) + i % 32) /* 16 lines a warp, over all sets */

TEST(the_papers_six_loads)
{
    static const struct {
        element_at *element;
        unsigned threads, on, off, on_sectors;
        bool conservative, aggressive;
        double stride;
    } rows[] = {
        {own, 512, 2048, 2048, 2048, false, true, 1},
        {every_fourth, 512, 8192, 8192, 8192, false, true, 4},
        {scattered, 512, 65536, 16384, 16384, false, false, NAN},
        {repeating, 256, 128, 512, 64, true, true, 1},
        {shared_by_16, 256, 128, 256, 64, true, true, 0},
        {every_34th, 256, 32768, 8192, 8192, false, false, 34},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(rows); i++) {
        kernel shape = {1, rows[i].threads, 3, .element = rows[i].element};
        study_of(write_kernel("k.traceg", shape), "fermi", "");
        const tbp_load *load = study.loads.loads.items;
        assert_int_equal(study.loads.loads.count, 1);
        assert_int_equal(load->executions, 3);
        assert_int_equal(load->on[TBP_FILL_LINE], 3 * rows[i].on);
        assert_int_equal(load->on[TBP_FILL_SECTOR], 3 * rows[i].on_sectors);
        assert_int_equal(load->off, 3 * rows[i].off);
        assert_int_equal(tbp_should_cache(load, TBP_FILL_LINE, TBP_CONSERVATIVE),
                         rows[i].conservative);
        assert_int_equal(tbp_should_cache(load, TBP_FILL_LINE, TBP_AGGRESSIVE), rows[i].aggressive);
        require(isnan(rows[i].stride) ? isnan(load->pattern.stride)
                                      : load->pattern.stride == rows[i].stride);
    }
    require(tbp_should_cache(study.loads.loads.items, TBP_FILL_SECTOR, TBP_AGGRESSIVE));
    study_of("k.traceg", "fermi", "l1_ways=1"); /* 4 KB */
    require(!tbp_should_cache(study.loads.loads.items, TBP_FILL_SECTOR, TBP_AGGRESSIVE));
}

TEST(bypassing_removes_most_stalls_of_a_column_walk)
{
    write_kernel("k.traceg", (kernel){2, 256, 16, .element = own_row});
    study_of("k.traceg", "fermi", "sms=1 queue_entries=0");
    double gain = plain(TBP_L1_CYCLES) / buffered(TBP_L1_CYCLES);
    require(plain(TBP_L1_STALLS) > 0.9 * plain(TBP_L1_CYCLES));
    require(plain(TBP_L1_INTRA_WARP) > 0.8 * plain(TBP_L1_READ_MISSES));
    require(buffered(TBP_L1_STALLS) < 0.1 * plain(TBP_L1_STALLS));
    require(buffered(TBP_L1_BYPASSED) > 0 && plain(TBP_L1_BYPASSED) == 0 && gain > 2);

    study_of("k.traceg", "fermi", "sms=1 bypass=off");
    require(buffered(TBP_L1_STALLS) > 0.9 * plain(TBP_L1_STALLS));
    study_of("k.traceg", "fermi", "sms=1 queue_entries=0 set_index=hashed");
    require(plain(TBP_L1_CYCLES) / buffered(TBP_L1_CYCLES) < gain / 2);
    require(buffered(TBP_L1_STALLS) > 0); /* for MSHRs */
    study_of("k.traceg", "fermi", "sms=1 set_index=hashed bypass=any-stall");
    require(buffered(TBP_L1_STALLS) == 0);
}

TEST(reordering_cuts_misses_where_warps_evict_each_other)
{
    write_kernel("k.traceg", (kernel){2, 512, 24, .element = warps_rows});
    study_of("k.traceg", "fermi", "sms=1 bypass=off");
    require(plain(TBP_L1_READ_MISSES) > 0.9 * plain(TBP_L1_READS));
    require(plain(TBP_L1_CROSS_WARP) > 0 && plain(TBP_L1_CROSS_BLOCK) > 0);
    require(plain(TBP_L1_INTRA_WARP) == 0);
    require(buffered(TBP_L1_READ_MISSES) < 0.5 * plain(TBP_L1_READ_MISSES));
    require(buffered(TBP_L1_CYCLES) < plain(TBP_L1_CYCLES));
}

/* Over many waves: in the last, fixed priorities leave a few warps to finish alone. */
TEST(streaming_is_left_alone)
{
    write_kernel("k.traceg", (kernel){96, 256, 4, .element = streaming});
    for (int i = 0; i < 2; i++) {
        study_of("k.traceg", i ? "fermi" : "rtx2060", "sms=1");
        require(plain(TBP_L1_READ_MISSES) == plain(TBP_L1_READS));
        require(buffered(TBP_L1_READ_MISSES) == plain(TBP_L1_READ_MISSES));
        require(plain(TBP_L1_FETCHED_BYTES) == 96 * 256 * 4 * 4);
        require(buffered(TBP_L1_FETCHED_BYTES) == plain(TBP_L1_FETCHED_BYTES));
        assert_near(buffered(TBP_L1_CYCLES) / plain(TBP_L1_CYCLES), 1, 0.05);
    }
}

TEST(every_design_serves_every_request)
{
    static const char *const signatures[] = {"warp", "block", "warp-in-block"};
    static const char *const drains[] = {"fixed", "round-robin", "longest"};
    write_kernel("store.traceg",
                 (kernel){3, 64, 2, own_row, .after_load = "0 STG.E 2 R0 R3 4 1 0x8000 128"});
    write_kernel("barrier.traceg", (kernel){3, 64, 2, own_row, .after_load = "0 BAR.SYNC 0 0"});
    for (int i = 0; i < 72; i++) {
        study_of(
            i % 2 ? "store.traceg" : "barrier.traceg", "fermi",
            text_of(
                "sms=1 blocks_per_sm=2 queue_entries=2 greedy=%d flush=%d signature=%s drain=%s",
                i / 2 % 2, i / 4 % 2, signatures[i / 8 % 3], drains[i / 24]));
        require(buffered(TBP_L1_READS) == 3 * 64 * 2);
        require(buffered(TBP_L1_WRITES) == i % 2 * 3 * 64 * 2);
    }
}

/* Offers a load of each warp in `warps`, with "s" making the next a store, and drains them all. */
static const char *drained(const char *changes, const char *warps)
{
    static const tbp_step load = {.operation = TBP_OP_LOAD}, store = {.operation = TBP_OP_STORE};
    tbp_parameters parameters = parameters_of("fermi", changes);
    tbp_mrpb_design design = tbp_mrpb_design_of(&parameters);
    tbp_mrpb buffer;
    tbp_access access;
    const char *order = "";
    assert_ok(tbp_mrpb_init(&buffer, &design, 2, 2, &diag));
    for (; *warps; warps++) {
        access.step = *warps == 's' ? (warps++, &store) : &load;
        access.warp = (size_t)(*warps - '0');
        tbp_mrpb_answer answer = tbp_mrpb_offer(&buffer, &access, 0);
        if (answer != TBP_MRPB_QUEUED)
            order = text_of("%s%c", order, answer == TBP_MRPB_REFUSED ? '!' : '>');
    }
    require(!tbp_mrpb_drain(&buffer, design.latency - 1, &access));
    while (tbp_mrpb_drain(&buffer, design.latency, &access))
        order = text_of("%s%zu", order, access.warp);
    tbp_mrpb_free(&buffer);
    return order;
}

TEST(queues_drain_as_the_paper_says)
{
    assert_string_equal(drained("", "2120221"), "0112222");
    assert_string_equal(drained("drain=round-robin", "2120221"), "0121222");
    assert_string_equal(drained("drain=round-robin greedy=yes", "2120221"), "0112222");
    assert_string_equal(drained("drain=longest", "2120221"), "2212012");
    assert_string_equal(drained("drain=longest greedy=yes", "2120221"), "2222110");
    assert_string_equal(drained("signature=block", "3120"), "1032");
    assert_string_equal(drained("signature=warp-in-block", "3120"), "2031");
    assert_string_equal(drained("queue_entries=2", "0222"), "!202");
    assert_string_equal(drained("queue_entries=2 flush=no", "0222"), "!022");
    assert_string_equal(drained("", "02s2s1"), "!>20");
    assert_string_equal(drained("flush=no", "02s2s1"), "0122");
}

TEST(raw_traces_and_slices)
{
    kernel shape = {6, 64, 4, .element = warps_rows};
    study_of(write_kernel("k.traceg", shape), "fermi", "sms=1");
    tbp_l1_counts grouped = study.with_mrpb;
    shape.is_raw = true;
    study_of(write_kernel("k.trace", shape), "fermi", "sms=1");
    assert_memory_equal(&grouped, &study.with_mrpb, sizeof grouped);

    tbp_parameters parameters = parameters_of("fermi", "");
    const tbp_range ranges[] = {{1, 2}, {4, 4}};
    tbp_profile *profile = import("k.traceg");
    tbp_cache_study_free(&study);
    assert_ok(tbp_cache_study_add(&study, profile, 0, ranges, 2, &parameters, &diag));
    assert_int_equal(study.blocks, 3);
    require(plain(TBP_L1_READS) == 3 * 2 * 4 * 16);
    remove("k.traceg");
    assert_fails(tbp_cache_study_add(&study, profile, 0, NULL, 0, &parameters, &diag),
                 "no longer there");
    tbp_cache_study_free(&study);
}

RUN_TESTS(CASE(the_papers_six_loads), CASE(bypassing_removes_most_stalls_of_a_column_walk),
          CASE(reordering_cuts_misses_where_warps_evict_each_other), CASE(streaming_is_left_alone),
          CASE(every_design_serves_every_request), CASE(queues_drain_as_the_paper_says),
          CASE(raw_traces_and_slices))
