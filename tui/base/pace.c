#include "tui/base/pace.h"

#include <lzma.h>
#include <string.h>

static const double SETTLING_SECONDS = 0.3;

void pace_observe(pace *work, const char *stage, uint64_t done, uint64_t total, double now)
{
    uint64_t hash = lzma_crc64((const uint8_t *)stage, strlen(stage) + 1, 0);
    if (hash != work->stage_hash || total != work->total || done < work->first_done)
        *work = (pace){.stage_hash = hash, .first_done = done, .total = total, .start = now};
    work->done = done;
    work->now = now;
}

short_text pace_text(const pace *work)
{
    double seconds = work->now - work->start;
    if (seconds < SETTLING_SECONDS || work->done == work->first_done)
        return (short_text){""};

    double rate = (double)(work->done - work->first_done) / seconds;
    short_text speed = rate < 1000 ? format_ratio(rate) : format_amount(rate);
    if (work->done >= work->total)
        return format_short("%s/s", speed.text);

    double left = ceil((double)(work->total - work->done) / rate);
    short_text time = left < 100 ? format_short("%.0f s", left) : format_seconds(left);
    return format_short("%s/s, %s left", speed.text, time.text);
}
