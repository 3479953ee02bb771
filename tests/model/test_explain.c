/* The Explain view. */
#include "tests/model/kernels.h"
#include "tests/tui/driver.h"
#include "tui/workspace/status.h"

static void open_explain(const char *path)
{
    start(path, 80, 24);
    press(key_for(&app->work, ACT_EXPLAIN).text);
}

static void assume(const char *key, const char *value)
{
    press("E /");
    type(key);
    press("Enter Enter");
    type(value);
    press("Enter Esc Esc");
}

/* The screen must show what the library predicts from scratch. */
static void check_prediction(const tbp_parameters *parameters, tbp_model_mode mode)
{
    tbp_prediction expected;
    assert_ok(tbp_predict_launch(app->work.doc->profile, app->work.launch, parameters, mode, NULL,
                                 &expected, &diag));
    assert_shows(
        text_of(" %s cycles predicted", format_count((uint64_t)round(expected.cycles)).text));
}

TEST(predictions_follow_the_assumptions_the_gpu_and_the_launch)
{
    open_explain("");
    const char *demo_file = source_path("tui/demo/turing4.ini");
    tbp_parameters expected = parameters_of(demo_file, "");
    check_prediction(&expected, TBP_MODERN);
    assert_shows("183,963 measured");
    press("Right F");
    assert_shows("launch 10");
    check_prediction(&expected, TBP_FAITHFUL);
    press("F E Right Esc");
    assume("dram_gbps", "20");
    expected = parameters_of(demo_file, "dram_efficiency_pct=100 dram_gbps=20");
    check_prediction(&expected, TBP_MODERN);
    assume("dram_gbps", "fast");
    check_prediction(&expected, TBP_MODERN);

    press("c");
    click("a100", 0);
    press("Enter");
    expected = parameters_of("a100", "dram_efficiency_pct=100");
    check_prediction(&expected, TBP_MODERN);
    press("E u");
    expected = parameters_of("a100", "");
    check_prediction(&expected, TBP_MODERN);
}

TEST(a_trace_fills_every_page)
{
    open_explain(write_kernel("k.traceg", (kernel){8, 64, 4, .element = streaming}));
    assume("dram_latency", "900"); /* which needs no second reading of the trace */
    assume("l1_sets", "8");
    tbp_parameters expected = parameters_of("v100", "dram_latency=900 l1_sets=8");
    check_prediction(&expected, TBP_MODERN);
    press("v");
    assert_shows("its size");
    click("loads", 0);
    assert_shows("0x0010");
    assert_shows("coalesced");
    press("v");
    assert_shows("cross-block");
}

TEST(each_page_says_what_to_collect)
{
    open_explain(write_text("p.csv", "kernel,duration_ns\nslow,9000\nfast,1000\n"));
    static const char *const lines[] = {"no instruction counts", "no instruction counts",
                                        "needs block counts", "no addresses", "no addresses"};
    for (size_t page = 0; page < TBP_COUNT_OF(lines); page++, press("v"))
        assert_shows(lines[page]);
    assert_shows("gain 5.26, Amdahl's ceiling 10.0");
    press("Space j Space");
    assert_shows("gain 10.0, Amdahl's ceiling none");
}

TEST(host_functions_can_be_weighed_live)
{
    write_text("gprof.txt", "Flat profile:\n time seconds seconds calls name\n"
                            " 98 2.51 2.51 180000 0 0 find\n 2 2.56 0.05 main\n");
    open_explain("");
    click("hotspots", 0);
    press("Enter");
    type("gprof.txt");
    press("Enter");
    assume("speedup", "20");
    assume("transfer_mb", "100");
    assert_shows("gain 2.36, Amdahl's ceiling 51.2");
    press("Enter Enter");
    assert_shows("dfindelemin");
}

RUN_TESTS(BROWSER_CASE(predictions_follow_the_assumptions_the_gpu_and_the_launch),
          BROWSER_CASE(a_trace_fills_every_page), BROWSER_CASE(each_page_says_what_to_collect),
          BROWSER_CASE(host_functions_can_be_weighed_live))
