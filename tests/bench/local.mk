# make bench [BENCH='ROW... OPTION...']; BENCH=--help lists them.
BENCH_INTERPRETER = $(PYTHON)

# The programs behind the rows for large profiles; only `make bench` builds them.
bench_programs = tests/bench/press_keys$(EXEEXT) tests/bench/write_profile$(EXEEXT)
EXTRA_PROGRAMS += tests/bench/press_keys tests/bench/write_profile
CLEANFILES += $(bench_programs)

tests_bench_press_keys_LDADD = $(tbpoint_LDADD)
tests_bench_write_profile_LDADD = $(tbpoint_LDADD)

bench: all $(bench_programs)
	@TBPOINT='$(abs_top_builddir)/tbpoint' $(BENCH_INTERPRETER) -B $(srcdir)/tests/bench/bench.py $(BENCH)

.PHONY: bench

EXTRA_DIST += \
	tests/bench/bench.py \
	tests/bench/harness.py \
	tests/bench/peer_linkage.py \
	tests/bench/rows_analysis.py \
	tests/bench/rows_browser.py \
	tests/bench/rows_collector.py \
	tests/bench/tables.py \
	tests/bench/profilers.py \
	tests/bench/rows_experiments.py \
	tests/bench/rows_profilers.py \
	tests/bench/rows_scale.py \
	tests/bench/rows_traces.py \
	tests/bench/traces.py
