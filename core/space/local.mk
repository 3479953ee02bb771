libcore_a_SOURCES += \
	core/space/boosting.c \
	core/space/campaign.c core/space/campaign.h \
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
	core/space/sweep.c core/space/sweep.h \
	core/space/sweep_model.c core/space/sweep_model.h \
	core/space/sweep_plans.c core/space/sweep_plans.h \
	core/space/table.c core/space/table.h \
	core/space/table_csv.c \
	core/space/table_tuner.c \
	core/space/tree.c core/space/tree.h \
	core/space/variant.c core/space/variant.h
