if HAVE_CMOCKA
browser_tests = \
	tests/tui/test_monkey \
	tests/tui/test_browser \
	tests/tui/test_large \
	tests/tui/test_compare \
	tests/tui/test_dial \
	tests/tui/test_pace \
	tests/tui/test_screens

check_PROGRAMS += $(browser_tests)
TESTS += $(browser_tests)

update-screens: tests/tui/test_screens$(EXEEXT)
	$(AM_TESTS_ENVIRONMENT) TBPOINT_UPDATE_SCREENS=1 tests/tui/test_screens

endif

.PHONY: update-screens

EXTRA_DIST += \
	tests/screens/80x24-ascii.txt \
	tests/screens/80x24-utf8.txt \
	tests/screens/160x50-ascii.txt \
	tests/screens/160x50-utf8.txt
