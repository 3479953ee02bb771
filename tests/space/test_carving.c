#include "core/space/carving.h"
#include "core/space/variant.h"
#include "tests/support/support.h"

enum { POINTS = 200 };

static bool beats(const tbp_rating *a, const tbp_rating *b, double slack_percent)
{
    double lead = fmin(a->efficiency / b->efficiency, a->utilization / b->utilization) - 1;
    if (slack_percent > 0)
        return lead > slack_percent / 100 + 1e-12;
    return lead >= 0 && (a->efficiency > b->efficiency || a->utilization > b->utilization);
}

static void check_against_all_pairs(const tbp_carving *carving)
{
    for (size_t row = 0; row < POINTS; row++) {
        bool is_beaten = false;
        for (size_t other = 0; other < POINTS; other++)
            is_beaten |=
                beats(&carving->ratings[other], &carving->ratings[row], carving->slack_percent);
        assert_int_equal(tbp_is_kept(carving, row), !is_beaten);
    }
}

TEST(the_front_and_the_slack_agree_with_comparing_all_pairs)
{
    tbp_rating ratings[POINTS];
    uint64_t seed = 1;
    for (size_t i = 0; i < POINTS; i++) {
        uint64_t efficiency = next_random(&seed) % 30;
        ratings[i] =
            (tbp_rating){.efficiency = 20 + (double)efficiency,
                         .utilization = 20 + (double)(next_random(&seed) % (40 - efficiency)),
                         .fate = TBP_FATE_DOMINATED};
    }
    tbp_carving carving = {.space = &(tbp_design_space){.row_count = POINTS}, .ratings = ratings};
    for (int slack = 0; slack < 30; slack += 3) {
        assert_ok(tbp_carve(&carving, (tbp_leniency){.slack_percent = slack}, &diag));
        check_against_all_pairs(&carving);
    }

    assert_ok(tbp_carve(&carving, (tbp_leniency){.keep_percent = 40}, &diag));
    check_against_all_pairs(&carving);
    require(carving.kept <= POINTS * 40 / 100);
    double next_margin = INFINITY;
    for (size_t row = 0; row < POINTS; row++)
        if (!tbp_is_kept(&carving, row))
            next_margin = fmin(next_margin, ratings[row].margin);
    assert_ok(
        tbp_carve(&carving, (tbp_leniency){.slack_percent = 100 * next_margin + 1e-9}, &diag));
    require(carving.kept > POINTS * 40 / 100);
}

static bool cost_of(const char *body, const char *trips, tbp_static_cost *cost)
{
    write_text("k.ptx", text_of(".version 7.0\n.target sm_75\n.entry k() {\n%s\n}\n", body));
    return tbp_variant_cost(&(tbp_variant){"k.ptx", NULL, "", trips}, cost, &diag);
}

TEST(regions_end_where_a_warp_has_to_wait)
{
    static const struct {
        const char *body, *trips;
        double instructions, regions;
    } cases[] = {
        /* Independent loads, then dependent ones. */
        {"ld.global.u32 a,[p]; ld.global.u32 b,[q]; add.u32 c,a,1; add.u32 c,b,c;", "", 4, 2},
        {"ld.global.u64 a,[p]; ld.global.u32 b,[a]; add.u32 c,b,1;", "", 3, 3},
        {"ld.shared.u32 a,[p]; add.u32 c,a,1;", "", 2, 1},
        {"ld.global.u32 a,[p]; st.shared.u32 [s],a; ld.global.u32 b,[q]; st.shared.u32 [t],b;", "",
         4, 2},
        /* A load before the loop is waited for once, and one for the next round each time. */
        {"ld.global.u32 a,[p]; L: add.u32 c,a,c; @x bra L;", "10", 21, 2},
        {"L: add.u32 c,a,c; ld.global.u32 a,[p]; @x bra L;", "10", 30, 11},
        {"A: mov.u32 i,0; B: bar.sync 0; @x bra B; @y bra A; @z bra C; C: ret;", "3 5", 38, 16},
        /* Special functions count only when nothing is slower. */
        {"sin.approx.f32 a,b; add.f32 c,a,a;", "", 2, 2},
        {"sin.approx.f32 a,b; add.f32 c,a,a; bar.sync 0;", "", 3, 2},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        tbp_static_cost cost;
        assert_ok(cost_of(cases[i].body, cases[i].trips, &cost));
        assert_near(cost.instructions, cases[i].instructions, 0);
        assert_near(cost.regions, cases[i].regions, 0);
    }
}

TEST(every_loop_needs_its_trip_count)
{
    tbp_static_cost cost;
    assert_fails(cost_of("A: B: @x bra B; @y bra A;", "4", &cost), "kernel: 2, at A, B");
    assert_fails(cost_of("A: @y bra A;", "many", &cost), "\"many\"");
}

TEST(the_report_of_ptxas_is_searched_for_the_kernel)
{
    tbp_static_cost cost;
    tbp_variant variant = {source_path("tests/fuzz/seeds/variant-tiled"), "k.log", "til", "1"};
    write_text("k.log", "ptxas info    : Compiling entry function 'tiled2' for 'sm_75'\n"
                        "ptxas info    : Used 64 registers, 4096 bytes smem\n");
    assert_fails(tbp_variant_cost(&variant, &cost, &diag), "does not give the registers of tiled");
    variant.report_path = variant.ptx_path;
    assert_ok(tbp_variant_cost(&variant, &cost, &diag));
    assert_near(cost.registers, 13, 0);
    assert_near(cost.shared_bytes, 2088, 0);
}

RUN_TESTS(CASE(the_front_and_the_slack_agree_with_comparing_all_pairs),
          CASE(regions_end_where_a_warp_has_to_wait), CASE(every_loop_needs_its_trip_count),
          CASE(the_report_of_ptxas_is_searched_for_the_kernel))
