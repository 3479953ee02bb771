ptx_sources = \
	core/ptx/body.c \
	core/ptx/module.c \
	core/ptx/opcode.c core/ptx/opcode.h \
	core/ptx/ptx.h \
	core/ptx/token.c core/ptx/token.h \
	core/ptx/variable.c

libcore_a_SOURCES += $(ptx_sources)
