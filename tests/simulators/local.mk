simulator_scripts = \
	tests/simulators/test_online_example.sh \
	tests/simulators/test_simulate.sh

TESTS += $(simulator_scripts)
EXTRA_DIST += $(simulator_scripts) \
	tests/simulators/accuracy.py \
	tests/simulators/predictions.py \
	tests/simulators/full-runs.csv \
	tests/simulators/loop_runs.py \
	tests/simulators/looping.py \
	tests/simulators/mock_simulator.sh \
	tests/simulators/plans.h \
	tests/simulators/real_accel_sim.sh \
	tests/simulators/real_experiment.sh \
	tests/simulators/real_runs.sh \
	tests/simulators/real_slurm.sh \
	tests/simulators/real_two_stages.sh \
	tests/simulators/record_demo.py \
	tests/simulators/slurm_node.sh \
	tests/simulators/synthetic.py \
	tests/simulators/textbook.py \
	tests/simulators/unseen.py \
	tests/simulators/workload.sh

if HAVE_CMOCKA
simulator_tests = \
	tests/core/test_export \
	tests/core/test_logs \
	tests/core/test_online

check_PROGRAMS += $(simulator_tests)
TESTS += $(simulator_tests)
tests_core_test_online_LDADD = $(LDADD) libtbpoint-online.la
endif

# These need programs that CI lacks; doc/simulators.md describes them.
.PHONY: accuracy check-accel-sim check-experiment check-loops check-slurm check-two-stages check-unseen

accuracy: tbpoint$(EXEEXT)
	$(PYTHON) $(srcdir)/tests/simulators/accuracy.py ./tbpoint '$(SHARED)' accel-sim-runs $(ACCEL_SIM)
	$(PYTHON) $(srcdir)/tests/simulators/predictions.py ./tbpoint '$(SHARED)'

check-accel-sim: tbpoint$(EXEEXT)
	$(srcdir)/tests/simulators/real_accel_sim.sh ./tbpoint '$(ACCEL_SIM)' '$(SHARED)' accel-sim-runs

UNSEEN = --gpu ampere2 --seeds 508 --designs base big-l2

check-unseen: tbpoint$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/simulators/unseen.py ./tbpoint '$(ACCEL_SIM)' '$(SHARED)' unseen-runs $(UNSEEN)

LOOPS = attention-long gather-long gemm-long gemv-long layernorm-long

check-loops: tbpoint$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/simulators/loop_runs.py ./tbpoint '$(ACCEL_SIM)' '$(SHARED)' loop-runs $(LOOPS)

check-two-stages: tbpoint$(EXEEXT)
	$(srcdir)/tests/simulators/real_two_stages.sh ./tbpoint '$(ACCEL_SIM)' '$(SHARED)' two-stage-runs

WHERE = here

check-experiment: tbpoint$(EXEEXT)
	$(srcdir)/tests/simulators/real_experiment.sh ./tbpoint '$(ACCEL_SIM)' '$(SHARED)' experiment-runs $(WHERE)

check-slurm: tbpoint$(EXEEXT)
	$(srcdir)/tests/simulators/real_slurm.sh ./tbpoint
