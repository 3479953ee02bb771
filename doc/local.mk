dist_man_MANS = doc/tbpoint.1

nobase_dist_doc_DATA = README.md COPYING COPYING.BSD \
	doc/accuracy.md \
	doc/architecture.md \
	doc/auto.md \
	doc/browser.md \
	doc/caches.md \
	doc/experiments.md \
	doc/formats.md \
	doc/inputs.md \
	doc/loops.md \
	doc/method.md \
	doc/models.md \
	doc/pytorch.md \
	doc/recording.md \
	doc/online.md \
	doc/peers.md \
	doc/performance.md \
	doc/phases.md \
	doc/profilers.md \
	doc/screenshot.svg \
	doc/simulators.md \
	doc/spaces.md \
	doc/speedups.svg \
	doc/tour.md \
	doc/traces.md \
	doc/tracing.md \
	doc/tuning.md \
	doc/words.md

EXTRA_DIST += doc/screenshot.py

screenshot: tbpoint$(EXEEXT)
	$(PYTHON) $(srcdir)/doc/screenshot.py ./tbpoint j j Enter j j Enter >screenshot.tmp
	mv screenshot.tmp $(srcdir)/doc/screenshot.svg

.PHONY: screenshot
