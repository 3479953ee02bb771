# The collector's tests without a GPU. What is built here is for `make check` alone.
AM_TESTS_ENVIRONMENT += export TBPOINT_CUDA='$(cuda_for_tests)' \
	TBPOINT_KERNELS='$(abs_top_builddir)/$(kernels)';
kernels = tests/standin/kernels

TESTS += tests/collectors/test_record.sh
EXTRA_DIST += tests/collectors/kernels.h tests/collectors/test_record.sh \
	tests/gpu/by_hand.ptx tests/gpu/counts.awk tests/gpu/features.cu tests/gpu/frameworks.py \
	tests/gpu/kernels.cu tests/gpu/run.sh tests/gpu/spool.awk

if CAN_TEST_CUDA
cuda_for_tests = $(CUDA_HOME)

# The -rpath only makes libtool build a shared library, libcuda.so.1.
check_LTLIBRARIES = tests/standin/libcuda.la
tests_standin_libcuda_la_CPPFLAGS = $(AM_CPPFLAGS) $(cupti_cppflags) -DREAL_CUPTI='"$(REAL_CUPTI)"'
tests_standin_libcuda_la_LDFLAGS = -rpath /nowhere -version-info 1
tests_standin_libcuda_la_SOURCES = \
	$(ptx_sources) core/base/diag.c core/base/memory.c \
	tests/standin/arithmetic.c tests/standin/arithmetic.h \
	tests/standin/cupti.c \
	tests/standin/devices.c \
	tests/standin/execute.c \
	tests/standin/interpreter.c tests/standin/interpreter.h \
	tests/standin/launches.c \
	tests/standin/machine.h \
	tests/standin/memory.c \
	tests/standin/modules.c \
	tests/standin/profiler.c \
	tests/standin/standin.h \
	tests/standin/streams.c

check_PROGRAMS += tests/standin/workload
tests_standin_workload_SOURCES = tests/gpu/workload.c tests/gpu/session.c tests/gpu/session.h
tests_standin_workload_CPPFLAGS = $(AM_CPPFLAGS) $(CUDA_CPPFLAGS)
tests_standin_workload_LDFLAGS = -no-install
tests_standin_workload_LDADD = tests/standin/libcuda.la

if HAVE_CMOCKA
# Without sanitizers, which refuse the way that CUPTI loads its library of metrics.
check_PROGRAMS += tests/collectors/test_counter_set
TESTS += tests/collectors/test_counter_set
tests_collectors_test_counter_set_SOURCES = tests/collectors/test_counter_set.c \
	collectors/cupti/api.c collectors/cupti/counter_set.c core/base/diag.c core/base/memory.c
tests_collectors_test_counter_set_CFLAGS = $(AM_CFLAGS) -fno-sanitize=all
tests_collectors_test_counter_set_LDFLAGS = -XCClinker -fno-sanitize=all
tests_collectors_test_counter_set_LDADD = $(CMOCKA_LIBS)
tests_collectors_test_counter_set_CPPFLAGS = $(AM_CPPFLAGS) $(collector_cppflags) -DREAL_CUPTI='"$(REAL_CUPTI)"'
endif

check_DATA = $(kernels)/done
$(kernels)/done: tests/standin/compile.sh tests/gpu/kernels.cu tests/gpu/features.cu
	$(AM_V_GEN)$(SHELL) $(srcdir)/tests/standin/compile.sh '$(CUDA_HOME)' $(srcdir)/tests/gpu \
		$(kernels) && touch $@

CLEANFILES += $(kernels)/*
endif
EXTRA_DIST += tests/standin/compile.sh
