/* Formats that people have, and that no importer reads. */
#ifndef TBP_IMPORT_UNREAD_H
#define TBP_IMPORT_UNREAD_H

#include "collectors/import/import.h"

/* What the file is and how to convert it; NULL if it is none of them. */
const char *tbp_unread_format(const tbp_source *source);

#endif
