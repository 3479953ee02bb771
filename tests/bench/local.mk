# make bench [BENCH='ROW... OPTION...']; BENCH=--help lists them.
BENCH_INTERPRETER = $(PYTHON)

bench: tbpoint$(EXEEXT)
	@TBPOINT='$(abs_top_builddir)/tbpoint' $(BENCH_INTERPRETER) -B $(srcdir)/tests/bench/bench.py $(BENCH)

.PHONY: bench

EXTRA_DIST += \
	tests/bench/bench.py \
	tests/bench/harness.py \
	tests/bench/rows_traces.py \
	tests/bench/traces.py
