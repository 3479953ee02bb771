/* The .tbp file, as doc/formats.md describes it. */
#ifndef TBP_PROFILE_FILE_H
#define TBP_PROFILE_FILE_H

#include "core/profile/profile.h"

bool tbp_profile_save(const tbp_profile *profile, const char *path, tbp_diag *diag);

/* Whether a file that starts with these bytes is meant to be a .tbp file. */
bool tbp_is_profile_file(tbp_span head);

/*
 * Reads the launches and the index; block counts stay in the file, unless it is compressed or a
 * pipe. A cut-off file gives its whole chunks, and a note that says what is missing.
 */
tbp_profile *tbp_profile_read(tbp_stream *stream, tbp_diag *diag);

#endif
