/* SPDX-License-Identifier: BSD-2-Clause */
#include "tbpoint_online.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LAUNCH, REGION, FIRST_BLOCK, LAST_BLOCK, COLUMN_COUNT, LINE_SIZE = 256 };

typedef struct {
    tbp_online_region *items;
    size_t count, capacity;
} region_list;

static bool parse_row(const char *line, uint64_t row[COLUMN_COUNT])
{
    for (int column = 0; column < COLUMN_COUNT; column++) {
        char *end;
        if (*line < '0' || *line > '9')
            return false;
        row[column] = strtoull(line, &end, 10);
        if (*end != ',' || row[column] == UINT64_MAX)
            return false;
        line = end + 1;
    }
    return true;
}

static bool append(region_list *list, tbp_online_region added)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1;
        tbp_online_region *grown = realloc(list->items, list->capacity * sizeof *grown);
        if (!grown)
            return false;
        list->items = grown;
    }
    list->items[list->count++] = added;
    return true;
}

/* Gives 0 or an errno. */
static int read_regions(FILE *file, uint64_t launch, region_list *list)
{
    char line[LINE_SIZE];
    uint64_t row[COLUMN_COUNT];
    if (!fgets(line, sizeof line, file) || !strstr(line, "launch,region,first_block,last_block,"))
        return EINVAL;
    while (fgets(line, sizeof line, file)) {
        if (!line[strspn(line, " \r\n")])
            continue;
        if (!parse_row(line, row))
            return EINVAL;
        if (row[LAUNCH] == launch &&
            !append(list, (tbp_online_region){row[FIRST_BLOCK], row[LAST_BLOCK]}))
            return ENOMEM;
    }
    return ferror(file) ? EIO : 0;
}

tbp_online *tbp_online_load(const char *path, uint64_t launch, double tolerance)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    region_list list = {0};
    int failure = read_regions(file, launch, &list);
    fclose(file);
    tbp_online *sampler = failure ? NULL : tbp_online_new(list.items, list.count, tolerance);
    if (!sampler && !failure)
        failure = errno;
    free(list.items);
    if (failure)
        errno = failure;
    return sampler;
}
