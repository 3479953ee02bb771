/* MWP/CWP, its parameters, the advice on threads, and the Markov model. */
#include "core/model/markov.h"
#include "core/model/mwp_cwp.h"
#include "core/model/threads.h"
#include "tests/model/kernels.h"

static const tbp_mwp_inputs tiled_product = {.computation = 27,
                                             .uncoalesced = 6,
                                             .barriers = 6,
                                             .transactions = 32,
                                             .request_bytes = 128,
                                             .blocks = 80,
                                             .blocks_per_sm = 5,
                                             .active_sms = 16,
                                             .warps_per_sm = 20,
                                             .latency = 420,
                                             .departure_uncoalesced = 10,
                                             .departure_coalesced = 4,
                                             .issue_cycles = 4,
                                             .ghz = 1,
                                             .gbps = 80};

static void check_case(tbp_mwp_inputs inputs, int paper_case, double cycles)
{
    assert_int_equal(tbp_mwp_cwp(&inputs).paper_case, paper_case);
    assert_near(tbp_mwp_cwp(&inputs).cycles, cycles, 0.005);
}

TEST(the_papers_worked_example_and_its_variants)
{
    tbp_mwp_inputs inputs = tiled_product;
    tbp_mwp_result result = tbp_mwp_cwp(&inputs);
    require(result.mwp == 2.28125 && result.cwp == 20 && result.comp == 132 && result.mem == 4380);
    require(result.execution == 38428.1875 && result.synchronization == 12300);
    require(result.cycles == 50728.1875);

    inputs.uncoalesced = 0;
    inputs.coalesced = 6;
    check_case(inputs, 2, 5259.6875);
    inputs.barriers = 0;
    inputs.computation = 200;
    check_case(inputs, 3, 16900);
    inputs.computation = 1000;
    check_case(inputs, 2, 13404.46);
    inputs.computation = 27;
    inputs.blocks = 16;
    inputs.blocks_per_sm = 1;
    inputs.warps_per_sm = 2;
    check_case(inputs, 1, 2674);
    inputs.coalesced = 0;
    check_case(inputs, 3, 27 * 4 * 2);
}

#define PAPERS_GPU                                                                          \
    "sms=16 blocks_per_sm=5 clock_mhz=1000 dram_gbps=80 memory_latency=420 issue_cycles=4 " \
    "departure_uncoalesced=10 departure_coalesced=4"

/* 80 blocks of four warps, each with six memory instructions and six barriers. */
static tbp_profile *profile_of(int insts, int sectors)
{
    const char *rows = "launch,block,thread_insts,warp_insts,mem_requests,mem_insts,barriers\n";
    for (int block = 0; block < 80; block++)
        rows =
            text_of("%s0,%d,%d,%d,%d,24,24\n", rows, block, 128 * insts, 4 * insts, 24 * sectors);
    write_text("p/blocks.csv", rows);
    write_text("p/launches.csv", "kernel,grid_x,block_x,regs,smem\nk,80,128,10,2000\n");
    return import("p");
}

static tbp_prediction predict(const tbp_profile *profile, const char *changes, tbp_model_mode mode)
{
    tbp_parameters parameters = parameters_of("v100", changes);
    tbp_prediction prediction;
    assert_ok(tbp_predict_launch(profile, 0, &parameters, mode, NULL, &prediction, &diag));
    return prediction;
}

static tbp_thread_advice advise(const tbp_profile *profile, const char *changes,
                                tbp_model_mode mode)
{
    tbp_parameters parameters = parameters_of("v100", changes);
    TBP_AUTO(tbp_outlook) outlook = {0};
    assert_ok(tbp_outlook_of(profile, 0, &parameters, mode, NULL, &outlook, &diag));
    return tbp_advise_threads(&outlook, &parameters, mode);
}

TEST(a_profile_gives_the_same_example_and_its_thread_counts)
{
    require(predict(profile_of(33, 32), PAPERS_GPU, TBP_FAITHFUL).cycles == 50728.1875);
    require(advise(profile_of(33, 4), PAPERS_GPU, TBP_FAITHFUL).warps == 18);
    tbp_thread_advice advice = advise(profile_of(33, 32), PAPERS_GPU, TBP_FAITHFUL);
    const tbp_block_size *own = &advice.sizes[3];
    require(advice.warps == 3 && own->is_current_size && own->saturates && own->blocks_per_sm == 1);
    require(own->freed_registers == 16 * 32 * 10 && own->freed_shared_bytes == 4 * 2000);
}

TEST(the_modern_model_respects_every_bound)
{
    const char *narrow = "sms=4 schedulers=1 launch_latency=0";
    tbp_prediction busy = predict(profile_of(1006, 4), narrow, TBP_MODERN);
    double issuing = 80 * 4 * 1006 / 4.0;
    require(busy.cycles >= issuing && busy.cycles < 1.1 * issuing);
    assert_string_equal(busy.limited_by, "issue slots");
    require(busy.ipc <= busy.roof_ipc && busy.mwp > busy.cwp);

    const tbp_profile *profile = profile_of(33, 32);
    const char *starved = "sms=4 l1_hit_pct=0 l2_hit_pct=0 clock_mhz=1000 dram_gbps=8 "
                          "dram_efficiency_pct=100 launch_latency=0";
    tbp_prediction hungry = predict(profile, starved, TBP_MODERN);
    assert_near(hungry.cycles / (80 * 24 * 32 * 32 / 8.0), 1, 0.01);
    assert_string_equal(hungry.limited_by, "DRAM bandwidth");
    require(hungry.cwp > hungry.mwp);
    assert_near(predict(profile, text_of("%s l1_hit_pct=50", starved), TBP_MODERN).cycles /
                    hungry.cycles,
                0.5, 0.01);
    assert_string_equal(predict(profile_of(33, 4), "sms=1 blocks_per_sm=1", TBP_MODERN).limited_by,
                        "latency");

    tbp_thread_advice advice = advise(profile, starved, TBP_MODERN);
    require(advice.warps <= advice.advised_warps && advice.advised_warps < 8);
    require(advice.curve[(int)advice.advised_warps - 1].cycles <= 1.05 * hungry.cycles);
    for (size_t i = 1; i < advice.point_count; i++)
        require(advice.curve[i].cycles <= advice.curve[i - 1].cycles);
}

static uint64_t one_line(uint64_t thread, uint64_t iteration)
{
    return (thread + iteration) % 32;
}

static tbp_prediction predict_trace(element_at *element, const char *after_load,
                                    const char *changes)
{
    kernel shape = {1, 32, 50, element, .after_load = after_load};
    return predict(import(write_kernel("k.traceg", shape)), text_of("launch_latency=0 %s", changes),
                   TBP_MODERN);
}

TEST(a_trace_gives_hit_rates_dependences_and_the_mix)
{
    tbp_parameters v100 = parameters_of("v100", "");
    tbp_prediction chained = predict_trace(streaming, NULL, "");
    require(chained.evidence == TBP_FROM_TRACE && chained.l1_hit_pct == 0);
    assert_near(chained.cycles / (50 * tbp_load_latency(&v100, TBP_IN_DRAM)), 1, 0.05);
    assert_near(predict_trace(one_line, NULL, "").l1_hit_pct, 98, 1e-9);
    require(predict_trace(one_line, NULL, "").cycles < chained.cycles / 5);
    require(predict_trace(one_line, NULL, "use_traces=no").evidence == TBP_FROM_COUNTS);

    assert_string_equal(predict_trace(one_line, "1 R2 DADD 1 R1 0", "fp64_interval=64").busiest,
                        "FP64 pipe");
    double clean = predict_trace(one_line, "1 R2 LDS 1 R1 4 1 0x0 4", "").service;
    assert_near(predict_trace(one_line, "1 R2 LDS 1 R1 4 1 0x0 0", "").service, clean, 0);
    assert_near(predict_trace(one_line, "1 R2 LDS 1 R1 4 1 0x0 128", "").service, clean + 50 * 31,
                1e-9);
}

TEST(what_is_missing_is_named)
{
    static const char *const tables[][2] = {
        {"kernel,grid_x,block_x,duration_ns\nk,8,64,900\n", "no instruction counts"},
        {"kernel,warp_insts,mem_requests\nk,800,90\n", "no grid and block size"},
        {"kernel,grid_x,block_x,warp_insts\nk,8,64,900\n", "no memory counts"},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(tables); i++) {
        tbp_prediction none = predict(import(write_text("p.csv", tables[i][0])), "", TBP_MODERN);
        assert_contains(none.missing, tables[i][1]);
        require(isnan(none.cycles) && isnan(none.mwp));
    }
    const tbp_profile *totals = import(
        write_text("p.csv", "kernel,grid_x,block_x,warp_insts,mem_requests\nk,8,64,900,0\n"));
    require(predict(totals, "", TBP_MODERN).cycles > 5000);
    assert_contains(predict(totals, "", TBP_FAITHFUL).missing, "barriers");
}

TEST(parameters_follow_the_simulators_options)
{
    write_text("gpgpusim.config",
               "-gpgpu_n_clusters 3\n-gpgpu_n_cores_per_cluster 2\n-gpgpu_shader_cta 8\n"
               "-gpgpu_shader_core_pipeline 1024:32\n-gpgpu_cache:dl2 S:64:128:16,L:B:m:L:P\n"
               "-gpgpu_n_mem 2\n-gpgpu_clock_domains 1000:1000:900:500\n"
               "-gpgpu_cache:dl1 N:32:128:4,L:L:m:N:H,S:64:8,8\n"
               "-gpgpu_dram_timing_opt \"nbk=8:CCD=1:RRD=5:\n  CL=12\"\n");
    tbp_parameters read = parameters_of("gpgpusim.config", "");
    const double *values = read.values;
    require(values[TBP_GPU_SMS] == 6 && values[TBP_GPU_L2_BYTES] == 256 << 10);
    require(values[TBP_DRAM_GBPS] == 8 && values[TBP_L2_MHZ] == 900 && values[TBP_SCHEDULERS] == 1);
    require(values[TBP_L1_WAYS] == 4 && values[TBP_MSHRS] == 64 && values[TBP_ROW_INTERVAL] == 5);
    require(values[TBP_FILL_BYTES] == TBP_FILL_LINE && values[TBP_SET_INDEX] == TBP_INDEX_HASHED);

    read = parameters_of("gpgpusim.config", "-gpgpu_n_mem=6 gpgpu_n_clusters=5");
    require(values[TBP_GPU_SMS] == 10 && values[TBP_GPU_L2_BYTES] == 768 << 10);
    require(values[TBP_DRAM_GBPS] == 24);
    assert_fails(tbp_parameters_set(&read, "-gpgpu_clock_domains", "2000:1", &diag), "l2_mhz");
    require(values[TBP_CLOCK_MHZ] == 1000);
    assert_fails(tbp_parameters_set(&read, "-gpgpu_scheduler", "gto", &diag), "do not follow");
    assert_fails(tbp_parameters_set(&read, "drain", "fast", &diag), "round-robin or longest");
    assert_fails(tbp_parameters_set(&read, "mshrs", "0", &diag), "from 1 to");
    assert_fails(tbp_parameters_set(&read, "dram_gbps", "1,500", &diag), "without a comma");
}

TEST(an_ini_file_borrows_what_it_leaves_out)
{
    const char *limits =
        "sms = 15\nwarp_size = 32\nthreads_per_sm = 1024\nblocks_per_sm = 16\n"
        "registers_per_sm = 65536\nshared_bytes_per_sm = 0\nl2_bytes = 4096\narch = 75\n";
    tbp_parameters half = parameters_of(write_text("half.ini", limits), "");
    assert_near(half.values[TBP_DRAM_GBPS], 168.024, 1e-9);
    require(half.origins[TBP_DRAM_GBPS] == TBP_BORROWED);
    assert_string_equal(half.borrowed_from, "rtx2060");

    half = parameters_of(
        write_text("half.ini", text_of("%s[model]\ndram_gbps = 90\nchannels = 3\n", limits)), "");
    require(half.values[TBP_DRAM_GBPS] == 90 && half.values[TBP_GPU_L2_BYTES] == 4096);
    write_text("half.ini", text_of("%s[model]\nbandwidth = 90\n", limits));
    assert_fails(tbp_parameters_load("half.ini", &half, &diag), "half.ini:10: \"bandwidth\" is no");
}

TEST(every_value_can_be_stepped_and_typed)
{
    tbp_parameters start = tbp_default_parameters();
    for (int i = 0; i < 2 * TBP_PARAMETER_COUNT; i++) {
        char text[TBP_VALUE_TEXT_MAX];
        double value = start.values[i / 2],
               stepped = tbp_parameter_step(i / 2, value, i % 2 ? 1 : -1);
        tbp_parameter_text(i / 2, stepped, text);
        assert_int_equal(tbp_find_parameter(tbp_parameter_key(i / 2), &diag), i / 2);
        require(i % 2 == 0 || stepped != value);
        assert_ok(tbp_parse_parameter(i / 2, text, &value, &diag));
    }
}

/* The paper's chain: a state has a bit for each stalled warp, and all start runnable. */
static double ipc_by_matrix(double stall, const double *lengths, unsigned warps)
{
    enum { MOST = 256 };
    static double matrix[MOST][MOST];
    double chances[MOST] = {1}, next[MOST], change = 1;
    unsigned states = 1U << warps;
    for (unsigned from = 0; from < states; from++)
        for (unsigned to = 0; to < states; to++) {
            matrix[to][from] = 1;
            for (unsigned warp = 0; warp < warps; warp++) {
                double flip = from >> warp & 1 ? 1 / lengths[warp] : stall;
                matrix[to][from] *= (from ^ to) >> warp & 1 ? flip : 1 - flip;
            }
        }
    while (change > 1e-12) {
        change = 0;
        for (unsigned to = 0; to < states; to++) {
            next[to] = 0;
            for (unsigned from = 0; from < states; from++)
                next[to] += matrix[to][from] * chances[from];
            change += fabs(next[to] - chances[to]);
        }
        memcpy(chances, next, states * sizeof *next);
    }
    return 1 - chances[states - 1];
}

TEST(the_markov_closed_form_equals_the_matrix)
{
    static const double lengths[] = {100, 93, 400, 380, 20, 417, 108, 250};
    for (unsigned warps = 1; warps <= 8; warps++)
        for (int i = 0; i < 2; i++) {
            double stall = i ? 0.2 : 0.05;
            assert_near(tbp_markov_ipc(stall, lengths, warps), ipc_by_matrix(stall, lengths, warps),
                        1e-9);
        }
}

/* With one warp the paper's claim holds only just: 95.2% in the limit, at 0.2 and 400. */
TEST(draws_of_stall_lengths_stay_near_the_mean)
{
    static const size_t warps[] = {1, 4, 8};
    for (int i = 0; i < 12; i++) {
        tbp_markov_setting setting = {i % 2 ? 0.2 : 0.05, i / 2 % 2 ? 400 : 100, warps[i / 4],
                                      10000, 1};
        tbp_ipc_spread spread;
        assert_ok(tbp_markov_spread(&setting, &spread, &diag));
        require(spread.within_pct > 95);
        require(spread.low < spread.mean && spread.mean < spread.high);
    }
}

RUN_TESTS(CASE(the_papers_worked_example_and_its_variants),
          CASE(a_profile_gives_the_same_example_and_its_thread_counts),
          CASE(the_modern_model_respects_every_bound),
          CASE(a_trace_gives_hit_rates_dependences_and_the_mix), CASE(what_is_missing_is_named),
          CASE(parameters_follow_the_simulators_options),
          CASE(an_ini_file_borrows_what_it_leaves_out), CASE(every_value_can_be_stepped_and_typed),
          CASE(the_markov_closed_form_equals_the_matrix),
          CASE(draws_of_stall_lengths_stay_near_the_mean))
