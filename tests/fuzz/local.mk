fuzz_target_sources = tests/fuzz/targets.c tests/fuzz/targets.h

if HAVE_CMOCKA
check_PROGRAMS += tests/fuzz/test_replay
TESTS += tests/fuzz/test_replay
tests_fuzz_test_replay_SOURCES = tests/fuzz/test_replay.c $(fuzz_target_sources)
endif

# Only run.sh builds this, with clang.
EXTRA_PROGRAMS += tests/fuzz/fuzzer
tests_fuzz_fuzzer_SOURCES = tests/fuzz/fuzzer.c $(fuzz_target_sources)
tests_fuzz_fuzzer_LDFLAGS = -XCClinker -fsanitize=fuzzer
tests_fuzz_fuzzer_LDADD = libcollectors.a libcore.a $(DEPS_LIBS)

FUZZ_SECONDS = 600

fuzz:
	$(srcdir)/tests/fuzz/run.sh $(FUZZ_SECONDS) $(FUZZ_TARGETS)

.PHONY: fuzz

EXTRA_DIST += tests/fuzz/run.sh tests/fuzz/seeds tests/fuzz/findings
