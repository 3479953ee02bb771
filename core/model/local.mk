libcore_a_SOURCES += \
	core/model/metrics.c core/model/metrics.h \
	core/model/model.c core/model/model.h \
	core/model/mwp_cwp.c core/model/mwp_cwp.h \
	core/model/parameters.c core/model/parameters.h \
	core/model/parameters_load.c \
	core/model/parameters_simulator.c \
	core/model/workload.c core/model/workload.h \
	core/model/workload_counts.c
