noinst_LIBRARIES += libcollectors.a

libcollectors_a_SOURCES = \
	collectors/import/accel_sim.c \
	collectors/import/import.c collectors/import/import.h \
	collectors/import/table.c collectors/import/table.h
