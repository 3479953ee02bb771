/* libFuzzer's entry points. FUZZ_TARGET names the parser. */
#include "tests/fuzz/targets.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const fuzz_target *chosen_target(void)
{
    const char *name = getenv("FUZZ_TARGET");
    const fuzz_target *target = fuzz_targets;
    while (name && target->name && strcmp(name, target->name) != 0)
        target++;
    if (!name || !target->name)
        abort();
    return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    tbp_diag diag = {0};
    if (!chosen_target()->run(data, size, &diag) && !*diag.error)
        abort(); /* every refusal must say why */
    return 0;
}
