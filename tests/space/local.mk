if HAVE_CMOCKA
space_tests = tests/space/test_carving tests/space/test_view

check_PROGRAMS += $(space_tests)
TESTS += $(space_tests)
endif

if HAVE_PYTHON
TESTS += tests/program/test_spaces.py tests/program/test_sweep.py
endif

check-spaces: tbpoint$(EXEEXT)
	$(PYTHON) -B $(srcdir)/tests/space/measure.py ./tbpoint $(SHARED)/data/spaces

.PHONY: check-spaces

EXTRA_DIST += tests/program/test_spaces.py tests/program/test_sweep.py tests/space/measure.py
