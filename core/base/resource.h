/* Data files compiled into the program by embed.sh. */
#ifndef TBP_BASE_RESOURCE_H
#define TBP_BASE_RESOURCE_H

#include <stddef.h>

/* Lists of these end in one whose name is NULL. */
typedef struct {
    const char *name;
    const unsigned char *data;
    size_t size;
} tbp_resource;

#endif
