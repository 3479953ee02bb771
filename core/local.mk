noinst_LIBRARIES += libcore.a

libcore_a_SOURCES = \
	core/base/clock.h \
	core/base/count.h \
	core/base/diag.c core/base/diag.h \
	core/base/figures.h \
	core/base/hash.h \
	core/base/keys.c core/base/keys.h \
	core/base/memory.c core/base/memory.h \
	core/base/order.c core/base/order.h \
	core/base/parallel.c core/base/parallel.h \
	core/base/pool.c core/base/pool.h \
	core/base/random.c core/base/random.h \
	core/base/records.c core/base/records.h \
	core/base/resource.h \
	core/base/series.c core/base/series.h \
	core/base/simd.h \
	core/base/strings.c core/base/strings.h \
	core/base/swar.h \
	core/base/text.c core/base/text.h

libcore_a_SOURCES += \
	core/io/cbor.c core/io/cbor.h \
	core/io/codec.c core/io/codec.h \
	core/io/csv.c core/io/csv.h \
	core/io/encoding.c core/io/encoding.h \
	core/io/ini.c core/io/ini.h \
	core/io/inputs.c core/io/inputs.h \
	core/io/json.c core/io/json.h \
	core/io/labels.c core/io/labels.h \
	core/io/number.c core/io/number.h \
	core/io/output.c core/io/output.h \
	core/io/path.c core/io/path.h \
	core/io/process.c core/io/process.h \
	core/io/temporary.c core/io/temporary.h \
	core/io/stream.c core/io/stream.h \
	core/io/xz.c core/io/xz.h

libcore_a_SOURCES += \
	core/cluster/box.h \
	core/cluster/forest.c core/cluster/forest.h \
	core/cluster/kdtree.c core/cluster/kdtree.h \
	core/cluster/kmeans.c core/cluster/kmeans.h \
	core/cluster/linkage.c core/cluster/linkage.h \
	core/cluster/merging.h \
	core/cluster/merging_line.c \
	core/cluster/merging_neighbours.c

libcore_a_SOURCES += \
	core/gpu/gpu.c core/gpu/gpu.h \
	core/gpu/load.c \
	core/gpu/option_values.c core/gpu/option_values.h \
	core/gpu/simulator_options.c

libcore_a_SOURCES += \
	core/profile/block_chunk.c core/profile/block_chunk.h \
	core/profile/blocks.c core/profile/blocks.h \
	core/profile/builder.c core/profile/builder.h \
	core/profile/calls.c core/profile/calls.h \
	core/profile/chunk.c core/profile/chunk.h \
	core/profile/communication.c core/profile/communication.h \
	core/profile/damage.c core/profile/damage.h \
	core/profile/file.h \
	core/profile/file_read.c \
	core/profile/file_write.c \
	core/profile/join.c core/profile/join.h \
	core/profile/loops.c core/profile/loops.h \
	core/profile/names.c core/profile/names.h \
	core/profile/overview.c core/profile/overview.h \
	core/profile/overview_chunk.c core/profile/overview_chunk.h \
	core/profile/packing.c core/profile/packing.h \
	core/profile/profile.c core/profile/profile.h \
	core/profile/timeline.c core/profile/timeline.h \
	core/profile/times.c core/profile/times.h

libcore_a_SOURCES += \
	core/phase/diff.c core/phase/diff.h \
	core/phase/matching.c core/phase/matching.h \
	core/phase/naming.c \
	core/phase/outermost.c core/phase/outermost.h \
	core/phase/phases.c core/phase/phases.h \
	core/phase/ranges.c core/phase/ranges.h \
	core/phase/repeats.c core/phase/repeats.h \
	core/phase/turns.c core/phase/turns.h

libcore_a_SOURCES += \
	core/trace/back_edge.h \
	core/trace/digest.c core/trace/digest.h \
	core/trace/footprint.c core/trace/footprint.h \
	core/trace/grouped.c \
	core/trace/header.c core/trace/header.h \
	core/trace/instruction.c core/trace/instruction.h \
	core/trace/launch.c core/trace/launch.h \
	core/trace/layout.h \
	core/trace/list.c core/trace/list.h \
	core/trace/loop_cutter.c core/trace/loop_cutter.h \
	core/trace/loop_finder.c core/trace/loop_finder.h \
	core/trace/marks.h \
	core/trace/moves.c core/trace/moves.h \
	core/trace/opcode.c core/trace/opcode.h \
	core/trace/operands.c core/trace/operands.h \
	core/trace/pieces.c core/trace/pieces.h \
	core/trace/quirks.c core/trace/quirks.h \
	core/trace/raw.c \
	core/trace/roster.c core/trace/roster.h \
	core/trace/runs.c core/trace/runs.h \
	core/trace/scan.h \
	core/trace/shortener.c core/trace/shortener.h \
	core/trace/slicer.c core/trace/slicer.h \
	core/trace/sorter.c core/trace/sorter.h \
	core/trace/tally.c core/trace/tally.h \
	core/trace/touches.c core/trace/touches.h \
	core/trace/trace.c core/trace/trace.h \
	core/trace/tracez.c

libcore_a_SOURCES += \
	core/tracer/alignment.c core/tracer/alignment.h \
	core/tracer/listing.c core/tracer/listing.h \
	core/tracer/matching.c core/tracer/matching.h \
	core/tracer/numbering.c core/tracer/numbering.h \
	core/tracer/shelf.c core/tracer/shelf.h \
	core/tracer/stats.c core/tracer/stats.h \
	core/tracer/symbols.c core/tracer/symbols.h

libcore_a_SOURCES += \
	core/model/caches.c core/model/caches.h \
	core/model/decoder.c core/model/decoder.h \
	core/model/geometry.c core/model/geometry.h \
	core/model/host_profile.c \
	core/model/hotspots.c core/model/hotspots.h \
	core/model/l1.c core/model/l1.h \
	core/model/l2.c core/model/l2.h \
	core/model/lead_in.c core/model/lead_in.h \
	core/model/loads.c core/model/loads.h \
	core/model/machine.c core/model/machine.h \
	core/model/markov.c core/model/markov.h \
	core/model/metrics.c core/model/metrics.h \
	core/model/model.c core/model/model.h \
	core/model/mrpb.c core/model/mrpb.h \
	core/model/mwp_cwp.c core/model/mwp_cwp.h \
	core/model/outlook.c core/model/outlook.h \
	core/model/pace.c core/model/pace.h \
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

libcore_a_SOURCES += \
	core/sampling/clusters.c core/sampling/clusters.h \
	core/sampling/code_vectors.c core/sampling/code_vectors.h \
	core/sampling/cut.c core/sampling/cut.h \
	core/sampling/dendrograms.c core/sampling/dendrograms.h \
	core/sampling/doubt.h \
	core/sampling/epochs.c core/sampling/epochs.h \
	core/sampling/features.c core/sampling/features.h \
	core/sampling/jitter.c core/sampling/jitter.h \
	core/sampling/kernels.c core/sampling/kernels.h \
	core/sampling/layout.c core/sampling/layout.h \
	core/sampling/method.c core/sampling/method.h \
	core/sampling/phase_selection.c core/sampling/phase_selection.h \
	core/sampling/picks.c core/sampling/picks.h \
	core/sampling/prospect.h \
	core/sampling/review.c \
	core/sampling/sample.c core/sampling/sample.h \
	core/sampling/selection.c core/sampling/selection.h \
	core/sampling/settings.c core/sampling/settings.h \
	core/sampling/settings_file.c core/sampling/settings_file.h \
	core/sampling/study.c core/sampling/study.h \
	core/sampling/methods/thresholds.c core/sampling/methods/thresholds.h

libcore_a_SOURCES += \
	core/sampling/methods/pks.c \
	core/sampling/methods/random.c \
	core/sampling/methods/sieve.c \
	core/sampling/methods/simpoint.c core/sampling/methods/simpoint.h \
	core/sampling/methods/stem.c \
	core/sampling/methods/systematic.c \
	core/sampling/methods/tbpoint.c

libcore_a_SOURCES += \
	core/sampling/auto/accounts.c core/sampling/auto/accounts.h \
	core/sampling/auto/aim.c core/sampling/auto/aim.h \
	core/sampling/auto/auto.c \
	core/sampling/auto/by_hand.c core/sampling/auto/by_hand.h \
	core/sampling/auto/constants.h \
	core/sampling/auto/curve.c core/sampling/auto/curve.h \
	core/sampling/auto/forecast.c core/sampling/auto/forecast.h \
	core/sampling/auto/prediction.c core/sampling/auto/prediction.h \
	core/sampling/auto/prior.c core/sampling/auto/prior.h \
	core/sampling/auto/shortening.c core/sampling/auto/shortening.h \
	core/sampling/auto/slicing.c core/sampling/auto/slicing.h \
	core/sampling/auto/spending.c core/sampling/auto/spending.h \
	core/sampling/auto/strata.c core/sampling/auto/strata.h \
	core/sampling/auto/survey.c core/sampling/auto/survey.h \
	core/sampling/auto/trimming.c core/sampling/auto/trimming.h \
	core/sampling/auto/weighting.c core/sampling/auto/weighting.h \
	core/sampling/auto/weights.c

libcore_a_SOURCES += \
	core/plan/jobs.c core/plan/jobs.h \
	core/plan/lookup.c core/plan/lookup.h \
	core/plan/overlap.c core/plan/overlap.h \
	core/plan/plan.c core/plan/plan.h \
	core/plan/plan_read.c \
	core/plan/plan_write.c \
	core/plan/recall.c core/plan/recall.h \
	core/plan/stamp.c core/plan/stamp.h \
	core/plan/target.c core/plan/target.h

libcore_a_SOURCES += \
	core/trim/gather.c core/trim/gather.h \
	core/trim/located.c core/trim/located.h \
	core/trim/trim.c core/trim/trim.h

libcore_a_SOURCES += \
	core/export/accel_sim.c \
	core/export/copies.c core/export/copies.h \
	core/export/csv.c \
	core/export/export.c core/export/export.h \
	core/export/lead_ins.c core/export/lead_ins.h \
	core/export/macsim.c \
	core/export/ncu.c \
	core/export/room.c core/export/room.h \
	core/export/simpoint.c \
	core/export/tracer.c \
	core/export/wanted.c core/export/wanted.h

libcore_a_SOURCES += \
	core/results/check.c core/results/check.h \
	core/results/counters.c core/results/counters.h \
	core/results/covariates.c core/results/covariates.h \
	core/results/log.c core/results/log.h \
	core/results/other_design.c core/results/other_design.h \
	core/results/provenance.c core/results/provenance.h \
	core/results/results.c core/results/results.h \
	core/results/results_csv.c core/results/results_csv.h \
	core/results/statistics.c core/results/statistics.h \
	core/results/timings.c core/results/timings.h \
	core/results/truth.c core/results/truth.h

libcore_a_SOURCES += \
	core/estimate/activity.c core/estimate/activity.h \
	core/estimate/allowances.h \
	core/estimate/breakdown.c core/estimate/breakdown.h \
	core/estimate/calibration.c core/estimate/calibration.h \
	core/estimate/counts.c core/estimate/counts.h \
	core/estimate/estimator.c core/estimate/estimator.h \
	core/estimate/extension.c core/estimate/extension.h \
	core/estimate/interval.c core/estimate/interval.h \
	core/estimate/lessons.c core/estimate/lessons.h \
	core/estimate/loop_fit.c core/estimate/loop_fit.h \
	core/estimate/metrics.c core/estimate/metrics.h \
	core/estimate/projection.c core/estimate/projection.h \
	core/estimate/refine.c core/estimate/refine.h \
	core/estimate/rounds.c core/estimate/rounds.h \
	core/estimate/schedule.c core/estimate/schedule.h \
	core/estimate/share.h \
	core/estimate/stretching.c core/estimate/stretching.h

libcore_a_SOURCES += \
	core/evaluate/evaluation.c core/evaluate/evaluation.h \
	core/evaluate/ideal_simpoint.c core/evaluate/ideal_simpoint.h \
	core/evaluate/verdict.c core/evaluate/verdict.h

libcore_a_SOURCES += \
	core/prime/kernels.c core/prime/kernels.h \
	core/prime/primed_job.c core/prime/primed_job.h \
	core/prime/primer.c core/prime/primer.h \
	core/prime/priming.c core/prime/priming.h \
	core/prime/renaming.c core/prime/renaming.h

libcore_a_SOURCES += \
	core/run/job_state.c core/run/job_state.h \
	core/run/readying.c \
	core/run/runner.c core/run/runner.h \
	core/run/runner_state.h \
	core/run/scheduler.c core/run/scheduler.h \
	core/run/scheduler_state.h \
	core/run/sharing.c core/run/sharing.h \
	core/run/simulator.c core/run/simulator.h \
	core/run/slurm.c core/run/slurm.h

libcore_a_SOURCES += \
	core/space/boosting.c \
	core/space/carving.c core/space/carving.h \
	core/space/effects.c \
	core/space/exploration.c core/space/exploration.h \
	core/space/gaussian.c \
	core/space/learner.c core/space/learner.h \
	core/space/predictor.c core/space/predictor.h \
	core/space/rating.c \
	core/space/roles.c core/space/roles.h \
	core/space/space.c core/space/space.h \
	core/space/spline.c core/space/spline.h \
	core/space/starchart.c core/space/starchart.h \
	core/space/stargazer.c core/space/stargazer.h \
	core/space/static_cost.c \
	core/space/suggestions.c \
	core/space/table.c core/space/table.h \
	core/space/table_tuner.c \
	core/space/tree.c core/space/tree.h \
	core/space/variant.c core/space/variant.h

libcore_a_SOURCES += \
	core/experiment/campaign.c core/experiment/campaign.h \
	core/experiment/comparison.c core/experiment/comparison.h \
	core/experiment/experiment.c core/experiment/experiment.h \
	core/experiment/grid.c core/experiment/grid.h \
	core/experiment/inputs.c core/experiment/inputs.h \
	core/experiment/planning.c core/experiment/planning.h \
	core/experiment/plans.c core/experiment/plans.h \
	core/experiment/remarks.c core/experiment/remarks.h

libcore_a_SOURCES += \
	core/sweep/modelled.c core/sweep/modelled.h \
	core/sweep/sweep.c core/sweep/sweep.h

libcore_a_SOURCES += \
	core/session/analysis.c core/session/analysis.h \
	core/session/choices.c core/session/choices.h \
	core/session/document.c core/session/document.h \
	core/session/explanation.c core/session/explanation.h \
	core/session/inspection.c core/session/inspection.h \
	core/session/reasons.c core/session/reasons.h \
	core/session/space_document.c core/session/space_document.h

gpu_presets = \
	$(srcdir)/core/gpu/presets/fermi.ini \
	$(srcdir)/core/gpu/presets/v100.ini \
	$(srcdir)/core/gpu/presets/rtx2060.ini \
	$(srcdir)/core/gpu/presets/rtx3070.ini \
	$(srcdir)/core/gpu/presets/a100.ini \
	$(srcdir)/core/gpu/presets/h100.ini

embedded_presets.c: $(gpu_presets) Makefile
	$(AM_V_GEN)$(EMBED) tbp_gpu_presets $(gpu_presets) >$@.tmp && mv $@.tmp $@

nodist_libcore_a_SOURCES = embedded_presets.c
CLEANFILES += embedded_presets.c
EXTRA_DIST += $(gpu_presets)
