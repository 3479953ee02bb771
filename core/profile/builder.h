/* How every source becomes a profile: add the launches in program order, then finish. */
#ifndef TBP_PROFILE_BUILDER_H
#define TBP_PROFILE_BUILDER_H

#include "core/profile/profile.h"

typedef struct tbp_builder tbp_builder;

typedef struct {
    const char *kernel;
    const char *file, *remark, *range, *operation, *loops; /* may be NULL */
    uint64_t values[TBP_COLUMN_COUNT];                     /* those of the texts are ignored */
} tbp_launch;

/* A launch with every value unknown. */
tbp_launch tbp_launch_of(const char *kernel);

/* A launch of another profile, whose texts it borrows. */
tbp_launch tbp_launch_in(const tbp_profile *profile, size_t index);

tbp_builder *tbp_builder_new(const char *format, tbp_diag *diag);
void tbp_builder_free(tbp_builder *builder);
TBP_DEFINE_AUTOPTR(tbp_builder, tbp_builder_free)

/*
 * Copies the launch and, unless NULL, the counts of all its blocks. Totals and TBP_BLOCKS follow
 * from those or from the grid, and a missing y or z is 1. Errors name no place: the caller adds it.
 */
bool tbp_builder_add(tbp_builder *builder, const tbp_launch *launch, const tbp_blocks *blocks,
                     tbp_diag *diag);

/* Gives the launch added last one more value. A NaN is passed over. */
bool tbp_builder_set_metric(tbp_builder *builder, const char *name, double value, tbp_diag *diag);

/* Gives it every metric that a launch of another profile has. */
bool tbp_builder_copy_metrics(tbp_builder *builder, const tbp_profile *profile, size_t launch,
                              tbp_diag *diag);

/* As far as it is built. */
tbp_profile *tbp_builder_profile(const tbp_builder *builder);
#define tbp_builder_note(builder, ...) tbp_profile_note(tbp_builder_profile(builder), __VA_ARGS__)

void tbp_builder_mark_incomplete(tbp_builder *builder);
bool tbp_builder_is_incomplete(const tbp_builder *builder);
void tbp_builder_set_device(tbp_builder *builder, const tbp_gpu *device);
void tbp_builder_set_origin(tbp_builder *builder, uint64_t origin_ns);
/* Takes another profile's device, notes and incompleteness. */
bool tbp_builder_copy_facts(tbp_builder *builder, const tbp_profile *profile, tbp_diag *diag);
bool tbp_builder_set_format(tbp_builder *builder, const char *format, tbp_diag *diag);
bool tbp_builder_set_source(tbp_builder *builder, const char *path, tbp_diag *diag);
size_t tbp_builder_launch_count(const tbp_builder *builder);

/* Frees the builder. */
tbp_profile *tbp_builder_finish(tbp_builder *builder);

#endif
