if HAVE_CMOCKA
model_tests = \
	tests/model/test_caches \
	tests/model/test_explain \
	tests/model/test_hotspots \
	tests/model/test_l2 \
	tests/model/test_prediction

tests_model_test_caches_SOURCES = tests/model/test_caches.c $(model_test_sources)
tests_model_test_explain_SOURCES = tests/model/test_explain.c $(model_test_sources)
tests_model_test_l2_SOURCES = tests/model/test_l2.c $(model_test_sources)
tests_model_test_prediction_SOURCES = tests/model/test_prediction.c $(model_test_sources)
model_test_sources = tests/model/kernels.c tests/model/kernels.h

check_PROGRAMS += $(model_tests)
TESTS += $(model_tests)
endif

if HAVE_PYTHON
TESTS += tests/program/test_models.py
endif

check-models: tbpoint$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/simulators/model_accuracy.py ./tbpoint '$(SHARED)' unseen-runs

.PHONY: check-models

EXTRA_DIST += tests/simulators/model_accuracy.py tests/program/test_models.py
