/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What `tbpoint record` and the injected library agree on. Settings go in through the environment,
 * and each process writes a spool: lines of text, which doc/recording.md describes.
 */
#ifndef TBP_CUPTI_PROTOCOL_H
#define TBP_CUPTI_PROTOCOL_H

#define TBP_ENV_FOLDER "TBPOINT_RECORD_FOLDER"
#define TBP_ENV_MODE "TBPOINT_RECORD_MODE"     /* "count" or "time" */
#define TBP_ENV_KERNEL "TBPOINT_RECORD_KERNEL" /* these three hold patterns, one a line */
#define TBP_ENV_EXCLUDE "TBPOINT_RECORD_EXCLUDE"
#define TBP_ENV_NO_COUNT "TBPOINT_RECORD_NO_COUNT"
#define TBP_ENV_FIRST "TBPOINT_RECORD_FIRST" /* launch numbers */
#define TBP_ENV_LAST "TBPOINT_RECORD_LAST"

#define TBP_SPOOL_SUFFIX ".spool"
#define TBP_SPOOL_MAGIC "tbpoint-spool "
/* The number that follows is rewritten in place, so that progress can be watched. */
#define TBP_SPOOL_HEAD TBP_SPOOL_MAGIC "1\nprogress "

enum { TBP_SPOOL_PROGRESS_DIGITS = 12 };

#endif
