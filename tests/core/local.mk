if HAVE_CMOCKA
core_tests = \
	tests/core/test_alignment \
	tests/core/test_auto \
	tests/core/test_base \
	tests/core/test_by_hand \
	tests/core/test_calibration \
	tests/core/test_gpu \
	tests/core/test_linkage \
	tests/core/test_peers \
	tests/core/test_series \
	tests/core/test_parallel \
	tests/core/test_profile_file \
	tests/core/test_projection \
	tests/core/test_ptx \
	tests/core/test_runs \
	tests/core/test_sampling

check_PROGRAMS += $(core_tests)
TESTS += $(core_tests)
endif
