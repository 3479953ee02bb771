libcore_a_SOURCES += \
	core/model/caches.c core/model/caches.h \
	core/model/host_profile.c \
	core/model/hotspots.c core/model/hotspots.h \
	core/model/l1.c core/model/l1.h \
	core/model/loads.c core/model/loads.h \
	core/model/markov.c core/model/markov.h \
	core/model/metrics.c core/model/metrics.h \
	core/model/model.c core/model/model.h \
	core/model/mrpb.c core/model/mrpb.h \
	core/model/mwp_cwp.c core/model/mwp_cwp.h \
	core/model/parameters.c core/model/parameters.h \
	core/model/parameters_load.c \
	core/model/parameters_simulator.c \
	core/model/program.c core/model/program.h \
	core/model/replay.c core/model/replay.h \
	core/model/tags.c core/model/tags.h \
	core/model/threads.c core/model/threads.h \
	core/model/warp_program.c \
	core/model/workload.c core/model/workload.h \
	core/model/workload_counts.c \
	core/model/workload_trace.c
