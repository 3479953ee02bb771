noinst_LIBRARIES += libcollectors.a

libcollectors_a_SOURCES = \
	collectors/import/accel_sim.c \
	collectors/import/identity.c collectors/import/identity.h \
	collectors/import/import.c collectors/import/import.h \
	collectors/import/import_cache.c collectors/import/import_cache.h \
	collectors/import/spool.c collectors/import/spool.h \
	collectors/import/spool_file.c collectors/import/spool_file.h \
	collectors/import/spool_folder.c \
	collectors/import/spool_counters.c \
	collectors/import/spool_merge.c \
	collectors/import/spool_notes.c \
	collectors/import/spool_join.c \
	collectors/import/annotations.c collectors/import/annotations.h \
	collectors/import/block_table.c collectors/import/block_table.h \
	collectors/import/database.c collectors/import/database.h \
	collectors/import/headings.c collectors/import/headings.h \
	collectors/import/json_items.c collectors/import/json_items.h \
	collectors/import/json_repair.c collectors/import/json_repair.h \
	collectors/import/json_skip.c collectors/import/json_skip.h \
	collectors/import/kineto.c \
	collectors/import/kineto_device.c collectors/import/kineto_device.h \
	collectors/import/kineto_event.c collectors/import/kineto_event.h \
	collectors/import/kineto_ranks.c \
	collectors/import/kineto_skim.c collectors/import/kineto_skim.h \
	collectors/import/ledger.c collectors/import/ledger.h \
	collectors/import/ledger_calls.c collectors/import/ledger_finish.c \
	collectors/import/ncu_text.c \
	collectors/import/lookalikes.c collectors/import/lookalikes.h \
	collectors/import/nsys_json.c \
	collectors/import/nsys_text.c \
	collectors/import/nsys_database.c \
	collectors/import/operators.c collectors/import/operators.h \
	collectors/import/profiler_csv.c \
	collectors/import/rank_folder.c \
	collectors/import/rocprof_database.c \
	collectors/import/rocprof_json.c \
	collectors/import/summary_rows.c collectors/import/summary_rows.h \
	collectors/import/unread.c collectors/import/unread.h \
	collectors/import/vendor_tools.c collectors/import/vendor_tools.h \
	collectors/import/xla_event.c \
	collectors/import/table_rows.c collectors/import/table_rows.h \
	collectors/import/tracer_list.c \
	collectors/import/vendor_report.c \
	collectors/import/vocabulary.c collectors/import/vocabulary.h \
	collectors/import/table.c collectors/import/table.h
