# These need no CUDA, so they are built and tested everywhere.
portable_collector_sources = \
	collectors/cupti/counters.h \
	collectors/cupti/filters.c collectors/cupti/filters.h \
	collectors/cupti/image.c collectors/cupti/image.h \
	collectors/cupti/probes.c collectors/cupti/probes.h \
	collectors/cupti/protocol.h \
	collectors/cupti/rewrite.c collectors/cupti/rewrite.h \
	collectors/cupti/rows.c collectors/cupti/rows.h

libcollectors_a_SOURCES += $(portable_collector_sources)

AM_CPPFLAGS += -DTBP_PKGLIBDIR='"$(pkglibdir)"'
cupti_cppflags = $(CUDA_CPPFLAGS) -idirafter $(abs_top_srcdir)/collectors/cupti/c-only
collector_cppflags = $(cupti_cppflags) -DTBP_CUPTI_FOLDER='"$(CUPTI_FOLDER)"'
LINT_CPPFLAGS = $(cupti_cppflags) -DTBP_CUPTI_FOLDER=__FILE__ -DREAL_CUPTI=__FILE__
EXTRA_DIST += COPYING.BSD collectors/cupti/c-only/string

if HAVE_CUDA
pkglib_LTLIBRARIES = libtbpoint-cupti.la
libtbpoint_cupti_la_CPPFLAGS = $(AM_CPPFLAGS) $(collector_cppflags)
libtbpoint_cupti_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
# Its thread and exit handler must outlive any dlclose().
libtbpoint_cupti_la_LDFLAGS = -module -avoid-version -Wl,-z,nodelete
libtbpoint_cupti_la_SOURCES = \
	$(ptx_sources) $(portable_collector_sources) core/base/diag.c core/base/memory.c \
	collectors/cupti/activity.c collectors/cupti/activity.h \
	collectors/cupti/api.c collectors/cupti/api.h \
	collectors/cupti/collector.c collectors/cupti/collector.h \
	collectors/cupti/context.c collectors/cupti/context.h \
	collectors/cupti/counter_set.c collectors/cupti/counter_set.h \
	collectors/cupti/counting.c collectors/cupti/counting.h \
	collectors/cupti/graphs.c collectors/cupti/graphs.h \
	collectors/cupti/habits.c collectors/cupti/habits.h \
	collectors/cupti/hooks.c collectors/cupti/hooks.h \
	collectors/cupti/inject.c \
	collectors/cupti/launch.c collectors/cupti/launch.h \
	collectors/cupti/loaded.c collectors/cupti/loaded.h \
	collectors/cupti/nvtx.c collectors/cupti/nvtx.h \
	collectors/cupti/profiler.c collectors/cupti/profiler.h \
	collectors/cupti/ring.c collectors/cupti/ring.h \
	collectors/cupti/spool.c collectors/cupti/spool.h \
	collectors/cupti/texts.c collectors/cupti/texts.h \
	collectors/cupti/twin.c collectors/cupti/twin.h
endif
