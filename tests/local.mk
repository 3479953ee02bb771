# The public samples; tests that need them skip when the folder is absent.
SHARED = $(abs_top_srcdir)/../shared

AM_TESTS_ENVIRONMENT = export TBPOINT='$(abs_top_builddir)/tbpoint' \
	TBPOINT_SOURCE='$(abs_top_srcdir)' TBPOINT_SHARED='$(SHARED)' XDG_CACHE_HOME=/dev/null;

# cmocka speaks TAP, so each case is counted, and each skip is shown.
TEST_EXTENSIONS = .sh .py
LOG_DRIVER = env CMOCKA_MESSAGE_OUTPUT=TAP AM_TAP_AWK='$(AWK)' $(SHELL) \
	$(top_srcdir)/.autotools/tap-driver.sh
SH_LOG_DRIVER = $(LOG_DRIVER)
LOG_COMPILER = $(SHELL) $(top_srcdir)/tests/support/tap.sh
EXTRA_DIST += tests/support/tap.sh

LDADD = libtestsupport.a libtui.a libcollectors.a libcore.a $(DEPS_LIBS) $(CMOCKA_LIBS)

if HAVE_CMOCKA
check_LIBRARIES = libtestsupport.a
libtestsupport_a_SOURCES = \
	tests/support/support.c tests/support/support.h \
	tests/support/synthetic.c tests/support/synthetic.h \
	tests/tui/driver.c tests/tui/driver.h

# Each is built from the .c file of its name.
unit_tests = \
	tests/collectors/test_accel_sim \
	tests/collectors/test_accel_sim_samples \
	tests/collectors/test_image \
	tests/collectors/test_import_cache \
	tests/collectors/test_kineto \
	tests/collectors/test_rewrite \
	tests/collectors/test_spool \
	tests/collectors/test_table

check_PROGRAMS += $(unit_tests)
TESTS += $(unit_tests)
else
check-local:
	@echo "The tests need cmocka (Debian: libcmocka-dev); install it and run configure again." >&2
	@false
endif
