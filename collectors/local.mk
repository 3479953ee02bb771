noinst_LIBRARIES += libcollectors.a

libcollectors_a_SOURCES = \
	collectors/import/accel_sim.c \
	collectors/import/import.c collectors/import/import.h \
	collectors/import/spool.c collectors/import/spool.h \
	collectors/import/spool_file.c collectors/import/spool_file.h \
	collectors/import/spool_folder.c \
	collectors/import/spool_join.c \
	collectors/import/table.c collectors/import/table.h
