libcore_a_SOURCES += \
	core/trace/footprint.c core/trace/footprint.h \
	core/trace/grouped.c \
	core/trace/header.c core/trace/header.h \
	core/trace/instruction.c core/trace/instruction.h \
	core/trace/layout.h \
	core/trace/list.c core/trace/list.h \
	core/trace/raw.c \
	core/trace/scan.h \
	core/trace/slicer.c core/trace/slicer.h \
	core/trace/sorter.c core/trace/sorter.h \
	core/trace/tally.c core/trace/tally.h \
	core/trace/trace.c core/trace/trace.h \
	core/trace/tracez.c
