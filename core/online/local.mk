# The sampler that simulators link. It is under the BSD licence, and needs only libc.
lib_LTLIBRARIES = libtbpoint-online.la
libtbpoint_online_la_SOURCES = core/online/load.c core/online/sampler.c
libtbpoint_online_la_LDFLAGS = -version-info 0:0:0 -Wl,--as-needed
include_HEADERS = core/online/tbpoint_online.h

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = core/online/tbpoint-online.pc

onlinedocdir = $(docdir)/online
dist_onlinedoc_DATA = core/online/example.c core/online/LICENSE
