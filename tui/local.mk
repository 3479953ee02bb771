bin_PROGRAMS = tbpoint
tbpoint_SOURCES = tui/main.c
tbpoint_LDADD = libtui.a libcollectors.a libcore.a $(DEPS_LIBS) $(CURSES_LIBS)

# All but main, so that tests can link it.
noinst_LIBRARIES += libtui.a

libtui_a_SOURCES = \
	tui/analysis.c tui/analysis.h \
	tui/demo.c \
	tui/document.c tui/document.h \
	tui/format.c tui/format.h \
	tui/text_width.c tui/text_width.h

libtui_a_SOURCES += \
	tui/commands/blocks.c \
	tui/commands/browse.c \
	tui/commands/clusters.c \
	tui/commands/command.c tui/commands/command.h \
	tui/commands/console.c tui/commands/console.h \
	tui/commands/import.c \
	tui/commands/info.c \
	tui/commands/kernels.c \
	tui/commands/options.c tui/commands/options.h \
	tui/commands/plan.c \
	tui/commands/project.c \
	tui/commands/regions.c

libtui_a_SOURCES += \
	tui/tables/blocks.c \
	tui/tables/clusters.c \
	tui/tables/kernels.c \
	tui/tables/launches.c \
	tui/tables/projection.c tui/tables/projection.h \
	tui/tables/slices.c \
	tui/tables/stretches.c \
	tui/tables/table.c tui/tables/table.h \
	tui/tables/tables.h \
	tui/tables/totals.c

demo_files = \
	$(srcdir)/tui/demo/launches.csv \
	$(srcdir)/tui/demo/blocks.csv.xz \
	$(srcdir)/tui/demo/turing4.launches.csv \
	$(srcdir)/tui/demo/turing4.blocks.csv.xz \
	$(srcdir)/tui/demo/turing4.ini

embedded_demo.c: $(demo_files) Makefile
	$(AM_V_GEN)$(EMBED) demo_files $(demo_files) >$@.tmp && mv $@.tmp $@

nodist_libtui_a_SOURCES = embedded_demo.c
CLEANFILES += embedded_demo.c
EXTRA_DIST += $(demo_files)
