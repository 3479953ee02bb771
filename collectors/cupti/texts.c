/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/texts.h"

#include <pthread.h>
#include <search.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree; /* of the texts themselves */

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

static tbp_kept_text *find_or_add(const char *text)
{
    char **found = tfind(text, &tree, compare);
    if (found)
        return (tbp_kept_text *)(*found - offsetof(tbp_kept_text, text));

    size_t size = strlen(text) + 1;
    tbp_kept_text *kept = malloc(sizeof *kept + size);
    if (kept && tsearch(memcpy(kept->text, text, size), &tree, compare)) {
        kept->number = -1;
        return kept;
    }
    free(kept);
    return NULL;
}

tbp_kept_text *tbp_keep_text(const char *text)
{
    if (!text || !*text)
        return NULL;

    pthread_mutex_lock(&lock);
    tbp_kept_text *kept = find_or_add(text);
    pthread_mutex_unlock(&lock);
    return kept;
}

static void hold(void)
{
    pthread_mutex_lock(&lock);
}

static void let_go(void)
{
    pthread_mutex_unlock(&lock);
}

void tbp_texts_guard_forks(void)
{
    pthread_atfork(hold, let_go, let_go);
}
