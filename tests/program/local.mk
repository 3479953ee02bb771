# Tests of the built program. They are skipped where there is no Python.
program_tests = \
	tests/program/test_captures.py \
	tests/program/test_commands.py \
	tests/program/test_diff.py \
	tests/program/test_evaluate.py \
	tests/program/test_experiment.py \
	tests/program/test_help.py \
	tests/program/test_limits.py \
	tests/program/test_loops.py \
	tests/program/test_numbers.py \
	tests/program/test_phases.py \
	tests/program/test_profilers.py \
	tests/program/test_properties.py \
	tests/program/test_pytorch.py \
	tests/program/test_quirks.py \
	tests/program/test_real_logs.py \
	tests/program/test_results.py \
	tests/program/test_threads.py \
	tests/program/test_terminal.py \
	tests/program/test_trim.py \
	tests/program/test_vendors.py

if HAVE_PYTHON
TESTS += $(program_tests)
endif

PY_LOG_DRIVER = $(LOG_DRIVER)
PY_LOG_COMPILER = $(PYTHON)
AM_PY_LOG_FLAGS = -B

EXTRA_DIST += $(program_tests) tests/program/harness.py tests/program/programs.py \
	tests/program/terminal.py \
	tests/fixtures/1.0.0-plan.json \
	tests/fixtures/1.0.0-profile.tbp \
	tests/fixtures/1.0.0-results.csv \
	tests/fixtures/1.0.0-settings.ini \
	tests/fixtures/1.1.0-experiment.tar.xz \
	tests/fixtures/1.1.0-spool \
	tests/fixtures/accel-sim-runs.tar.xz \
	tests/fixtures/1.0.0-folders.tar.xz \
	tests/fixtures/loop-runs.tar.xz \
	tests/fixtures/profilers \
	tests/fixtures/v1-plan.json \
	tests/fixtures/v1-profile.tbp \
	tests/fixtures/v1-results.csv \
	tests/fixtures/v1-settings.ini \
	tests/fixtures/v2-profile.tbp.xz
