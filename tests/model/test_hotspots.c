#include "core/model/hotspots.h"
#include "tests/support/support.h"

static tbp_hotspots found;

static bool load(const char *path)
{
    tbp_hotspots_free(&found);
    tbp_stream *stream = tbp_stream_open_text(path, &diag);
    bool is_host = false;
    require(stream && tbp_host_profile_detect(stream, &is_host, &diag) && is_host);
    bool ok = tbp_host_profile_read(stream, &found, &diag);
    tbp_stream_close(stream);
    return ok;
}

static const char *name_at(size_t rank)
{
    require(rank < found.items.count);
    return found.names.strings.items[found.items.items[rank].name];
}

#define GPROF_HEAD                                           \
    "Flat profile:\n\nEach sample counts as 0.01 seconds.\n" \
    "  %   cumulative   self              self     total\n"  \
    " time   seconds   seconds    calls  ms/call  ms/call  name\n"

TEST(the_worked_example)
{
    assert_ok(
        load(write_text("gprof.txt", GPROF_HEAD
                        " 98.11      2.51     2.51   180000     0.01     0.01  find(int, float*)\n"
                        "  1.95      2,56     0,05                             main\n"
                        "\n %         the percentage of the total running time\n"
                        " 5.0 1.0 1.0 beyond\n")));
    assert_int_equal(found.items.count, 2);
    assert_string_equal(name_at(0), "find(int, float*)");
    require(!tbp_known(found.items.items[1].calls));
    found.items.items[0].is_selected = true;

    tbp_parameters assumed = tbp_default_parameters();
    assumed.values[TBP_SPEEDUP] = 20;
    assumed.values[TBP_TRANSFER_MB] = 100;
    tbp_gain gain = tbp_project_gain(&found, &assumed);
    assert_near(gain.gain, 2.358, 0.0005);
    assert_near(gain.ceiling, 51.2, 1e-9);
    assert_near(gain.break_even, 2.51 / (2.51 - 0.91), 1e-9);
    assumed.values[TBP_NEW_LAUNCHES] = 9;
    assert_near(tbp_project_gain(&found, &assumed).gain, 13.80, 0.005);
    assumed.values[TBP_TRANSFER_MB] = 26000;
    require(isinf(tbp_project_gain(&found, &assumed).break_even));

    assumed.values[TBP_NEW_LAUNCHES] = NAN;
    found.items.items[1].is_selected = true;
    gain = tbp_project_gain(&found, &assumed);
    require(isinf(gain.ceiling) && isnan(gain.gain) && isnan(gain.break_even));
    assert_contains(gain.missing, "new_launches");
}

TEST(perf_counts_self_time_of_the_first_event)
{
    assert_ok(load(write_text(
        "perf.txt", "# Samples: 2K of event 'cycles:u'\n# Event count (approx.): 4000\n#\n"
                    "# Children      Self  Command  Symbol          IPC\n"
                    "# ........  ........  .......  ..............  ...\n#\n"
                    "   100.00%    10.00%  app      [.] main        -\n"
                    "            |--90.00%--f<a, b>\n"
                    "              90.00%           main and a long chain\n"
                    "    60.00%    60.00%  app      [.] f<a, b>     -\n"
                    "    30.00%    30.00%  worker   [k] f<a, b>     -\n"
                    "# Samples: 1K of event 'cpu-clock'\n# Event count (approx.): 5\n"
                    "    70.00%    70.00%  app      [.] other       -\n")));
    assert_int_equal(found.items.count, 2);
    assert_string_equal(name_at(0), "f<a, b>");
    require(found.items.items[0].share == 90 && isnan(found.seconds));
    assert_contains(found.missing, "cpu-clock");
    assert_contains(warnings, "first event");
}

TEST(bad_reports_are_refused)
{
    assert_fails(load(write_text("g", GPROF_HEAD " 98.11 2.51 2.51 18 0.01\n")),
                 "g:6: this is no row");
    assert_fails(load(write_text("g", GPROF_HEAD " 0.00 0.00 0.00 1 0.00 0.00 f\n")), "longer run");
    assert_fails(load(write_text("p", "# Children  Symbol\n# ........  ......\n")), "no self time");
    tbp_hotspots_free(&found);
}

TEST(the_public_reports_load)
{
    static const struct {
        const char *file, *first;
        double share, seconds;
    } reports[] = {
        {"gprof-particlefilter-full", "findIndex", 98.05, 2.56},
        {"gprof-streamcluster-flat", "pgain(long, Points*, double, long*, int, pthread_barrier_t*)",
         98.61, 5.04},
        {"perf-particlefilter-flat", "findIndex", 92.13, 1.45},
        {"perf-streamcluster-children", "pgain", 98.02, 4.46},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(reports); i++) {
        assert_ok(load(shared_path(text_of("data/host-profiles/%s.txt", reports[i].file))));
        assert_string_equal(name_at(0), reports[i].first);
        assert_near(found.items.items[0].share, reports[i].share, 0.005);
        assert_near(found.seconds, reports[i].seconds, 0.005);
        assert_near(TBP_END(&found.items)[-1].running_share, 100, 0.1);
    }
    tbp_hotspots_free(&found);
}

RUN_TESTS(CASE(the_worked_example), CASE(perf_counts_self_time_of_the_first_event),
          CASE(bad_reports_are_refused), CASE(the_public_reports_load))
