bin_PROGRAMS = tbpoint
tbpoint_SOURCES = tui/main.c
tbpoint_LDADD = libtui.a libcollectors.a libcore.a $(DEPS_LIBS) $(CURSES_LIBS)

# All but main, so that tests can link it.
noinst_LIBRARIES += libtui.a

libtui_a_SOURCES = \
	tui/base/demo.c \
	tui/base/demo_designs.c tui/base/demo_designs.h \
	tui/base/format.c tui/base/format.h \
	tui/base/open.c tui/base/open.h \
	tui/base/pace.c tui/base/pace.h \
	tui/base/text_width.c tui/base/text_width.h \
	tui/base/user_path.c tui/base/user_path.h

libtui_a_SOURCES += \
	tui/tables/arrange.c tui/tables/arrange.h \
	tui/tables/assumptions.c \
	tui/tables/blocks.c \
	tui/tables/carving.c \
	tui/tables/clusters.c \
	tui/tables/configurations.c tui/tables/configurations.h \
	tui/tables/diff.c tui/tables/diff.h \
	tui/tables/exploration.c tui/tables/exploration.h \
	tui/tables/filter.c tui/tables/filter.h \
	tui/tables/findings.c tui/tables/findings.h \
	tui/tables/forecasts.c \
	tui/tables/hotspots.c \
	tui/tables/inspection.c tui/tables/inspection.h \
	tui/tables/jobs.c tui/tables/jobs.h \
	tui/tables/kernels.c \
	tui/tables/launches.c \
	tui/tables/loads.c \
	tui/tables/loops.c \
	tui/tables/metrics.c \
	tui/tables/models.h \
	tui/tables/mrpb.c \
	tui/tables/phase_cycles.c tui/tables/phase_cycles.h \
	tui/tables/phase_tree.c \
	tui/tables/phases.c tui/tables/phases.h \
	tui/tables/projection.c tui/tables/projection.h \
	tui/tables/prospects.c \
	tui/tables/scores.c tui/tables/scores.h \
	tui/tables/sentences.c tui/tables/sentences.h \
	tui/tables/slices.c \
	tui/tables/spreads.c \
	tui/tables/stretches.c \
	tui/tables/sweep.c tui/tables/sweep.h \
	tui/tables/table.c tui/tables/table.h \
	tui/tables/table_text.c \
	tui/tables/tables.h \
	tui/tables/threads.c \
	tui/tables/totals.c

libtui_a_SOURCES += \
	tui/report/figure.c \
	tui/report/latex.c \
	tui/report/method.c \
	tui/report/report.h \
	tui/report/text.c

libtui_a_SOURCES += \
	tui/widgets/actions.c tui/widgets/actions.h \
	tui/widgets/canvas.c tui/widgets/canvas.h \
	tui/widgets/dial.c tui/widgets/dial.h \
	tui/widgets/editor.c tui/widgets/editor.h \
	tui/widgets/keys.c tui/widgets/keys.h \
	tui/widgets/list.c tui/widgets/list.h \
	tui/widgets/plot.c tui/widgets/plot.h \
	tui/widgets/slider.c tui/widgets/slider.h

libtui_a_SOURCES += \
	tui/workspace/config.c tui/workspace/config.h \
	tui/workspace/dialog.c tui/workspace/dialog.h \
	tui/workspace/history.c tui/workspace/history.h \
	tui/workspace/results.c tui/workspace/results.h \
	tui/workspace/simulation.c tui/workspace/simulation.h \
	tui/workspace/status.c tui/workspace/status.h \
	tui/workspace/tasks.c tui/workspace/tasks.h \
	tui/workspace/worker.c tui/workspace/worker.h \
	tui/workspace/workspace.h

libtui_a_SOURCES += \
	tui/views/blocks.c tui/views/blocks.h \
	tui/views/clusters.c \
	tui/views/compare.c \
	tui/views/dendrogram.c \
	tui/views/diff.c tui/views/diff.h \
	tui/views/explain.c tui/views/explain.h \
	tui/views/explain_pages.c \
	tui/views/explain_plots.c \
	tui/views/explain_work.c \
	tui/views/folding.c tui/views/folding.h \
	tui/views/heat_map.c \
	tui/views/kernels.c \
	tui/views/lanes.c tui/views/lanes.h \
	tui/views/launches.c \
	tui/views/listing.c tui/views/listing.h \
	tui/views/loops.c \
	tui/views/navigation.c tui/views/navigation.h \
	tui/views/phases.c \
	tui/views/pictures.h \
	tui/views/plan.c tui/views/plan.h \
	tui/views/results.c tui/views/results.h \
	tui/views/scatter.c \
	tui/views/space.c tui/views/space.h \
	tui/views/space_keys.c \
	tui/views/space_plots.c \
	tui/views/space_work.c \
	tui/views/strips.c \
	tui/views/timeline.c \
	tui/views/trade_off.c \
	tui/views/view.c tui/views/view.h

libtui_a_SOURCES += \
	tui/browser/agenda.c \
	tui/browser/browser.c tui/browser/browser.h \
	tui/browser/comparison.c \
	tui/browser/dialling.c tui/browser/dialling.h \
	tui/browser/exporting.c tui/browser/exporting.h \
	tui/browser/frame.c \
	tui/browser/glimpse.c tui/browser/glimpse.h \
	tui/browser/methods.c \
	tui/browser/opening.c tui/browser/opening.h \
	tui/browser/overrides.c tui/browser/overrides.h \
	tui/browser/planning.c tui/browser/planning.h \
	tui/browser/preferences.c \
	tui/browser/questions.h \
	tui/browser/recovery.c tui/browser/recovery.h \
	tui/browser/refining.c \
	tui/browser/saving.c tui/browser/saving.h \
	tui/browser/selecting.c \
	tui/browser/simulating.c tui/browser/simulating.h \
	tui/browser/state.h \
	tui/browser/terminal.c tui/browser/terminal.h \
	tui/browser/theme.c tui/browser/theme.h \
	tui/browser/thresholds.c tui/browser/thresholds.h \
	tui/browser/tuning.c tui/browser/tuning.h \
	tui/browser/why.c \
	tui/browser/why_drawn.c

libtui_a_SOURCES += \
	tui/commands/blocks.c \
	tui/commands/browse.c \
	tui/commands/cache.c \
	tui/commands/calibrating.c tui/commands/calibrating.h \
	tui/commands/carve.c \
	tui/commands/child.c tui/commands/child.h \
	tui/commands/clusters.c \
	tui/commands/collector_path.c tui/commands/collector_path.h \
	tui/commands/command.c tui/commands/command.h \
	tui/commands/completion.c \
	tui/commands/console.c tui/commands/console.h \
	tui/commands/diff.c \
	tui/commands/doctor.c \
	tui/commands/evaluate.c \
	tui/commands/experiment.c \
	tui/commands/explore.c \
	tui/commands/export.c \
	tui/commands/gpu_check.c tui/commands/gpu_check.h \
	tui/commands/hotspots.c \
	tui/commands/import.c \
	tui/commands/info.c \
	tui/commands/kernels.c \
	tui/commands/keys.c \
	tui/commands/known_kernel.c tui/commands/known_kernel.h \
	tui/commands/launches.c \
	tui/commands/loops.c \
	tui/commands/model.c \
	tui/commands/modelled.c tui/commands/modelled.h \
	tui/commands/options.c tui/commands/options.h \
	tui/commands/phases.c \
	tui/commands/plan.c \
	tui/commands/planned.c tui/commands/planned.h \
	tui/commands/project.c \
	tui/commands/record.c \
	tui/commands/record_report.c tui/commands/record_report.h \
	tui/commands/regions.c \
	tui/commands/report.c \
	tui/commands/reporting.h \
	tui/commands/running.c tui/commands/running.h \
	tui/commands/simulate.c \
	tui/commands/spelling.c tui/commands/spelling.h \
	tui/commands/sweep.c \
	tui/commands/trim.c

demo_files = \
	$(srcdir)/tui/demo/launches.csv \
	$(srcdir)/tui/demo/blocks.csv.xz \
	$(srcdir)/tui/demo/turing4.launches.csv \
	$(srcdir)/tui/demo/turing4.blocks.csv.xz \
	$(srcdir)/tui/demo/turing4.ini

designs_demo_files = $(srcdir)/tui/demo/designs.txt.xz

embedded_designs.c: $(designs_demo_files) Makefile
	$(AM_V_GEN)$(EMBED) designs_demo_files $(designs_demo_files) >$@.tmp && mv $@.tmp $@

embedded_demo.c: $(demo_files) Makefile
	$(AM_V_GEN)$(EMBED) demo_files $(demo_files) >$@.tmp && mv $@.tmp $@

# The default comes first.
theme_files = \
	$(srcdir)/themes/default.ini \
	$(srcdir)/themes/dark.ini \
	$(srcdir)/themes/light.ini \
	$(srcdir)/themes/colour-blind.ini \
	$(srcdir)/themes/monochrome.ini

embedded_themes.c: $(theme_files) Makefile
	$(AM_V_GEN)$(EMBED) theme_files $(theme_files) >$@.tmp && mv $@.tmp $@

completion_files = $(srcdir)/tui/completion/tbpoint.bash $(srcdir)/tui/completion/tbpoint.zsh

embedded_completion.c: $(completion_files) Makefile
	$(AM_V_GEN)$(EMBED) completion_scripts $(completion_files) >$@.tmp && mv $@.tmp $@

# Each shell finds its script by the name.
bash_completion = $(DESTDIR)$(datadir)/bash-completion/completions/tbpoint
zsh_completion = $(DESTDIR)$(datadir)/zsh/site-functions/_tbpoint

install-data-local:
	$(MKDIR_P) "$$(dirname '$(bash_completion)')" "$$(dirname '$(zsh_completion)')"
	$(INSTALL_DATA) $(srcdir)/tui/completion/tbpoint.bash '$(bash_completion)'
	$(INSTALL_DATA) $(srcdir)/tui/completion/tbpoint.zsh '$(zsh_completion)'

uninstall-local:
	rm -f '$(bash_completion)' '$(zsh_completion)'

nodist_libtui_a_SOURCES = embedded_completion.c embedded_demo.c embedded_designs.c embedded_themes.c
CLEANFILES += $(nodist_libtui_a_SOURCES)
EXTRA_DIST += $(completion_files) $(demo_files) $(designs_demo_files) $(theme_files)
