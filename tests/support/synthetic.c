#include "tests/support/synthetic.h"

#include "core/sampling/method.h"

#include <inttypes.h>

tbp_profile *profile_of_runs(const run_of_blocks *runs)
{
    write_text("runs/launches.csv", "kernel,block_x\nk,32\n");
    FILE *file = fopen("runs/blocks.csv", "w");
    require(file);
    fputs("launch,block,thread_insts,warp_insts,mem_requests\n", file);
    for (size_t block = 0; runs->blocks; runs++)
        for (size_t i = 0; i < runs->blocks; i++)
            fprintf(file, "0,%zu,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", block++,
                    32 * runs->warp_insts, runs->warp_insts, runs->mem_requests);
    fclose(file);
    return import("runs");
}

tbp_settings four_slots(const tbp_profile *profile, uint64_t l2_bytes)
{
    tbp_settings settings;
    assert_ok(tbp_settings_init(&settings, profile, &diag));
    tbp_use_thresholds(&settings);
    settings.gpu.limits[TBP_GPU_SMS] = settings.gpu.limits[TBP_GPU_BLOCKS_PER_SM] = 2;
    settings.gpu.limits[TBP_GPU_L2_BYTES] = l2_bytes;
    return settings;
}

planned plan_for(const tbp_profile *profile, const tbp_settings *settings)
{
    planned made = {.study = tbp_study_new(profile, &settings->gpu, &settings->selection, &diag)};
    assert_ok(made.study);
    made.sample = tbp_sample_new(made.study, settings, &diag);
    assert_ok(made.sample);
    made.plan = tbp_plan_new(made.sample, settings, &diag);
    return made;
}

void planned_free(planned *made)
{
    tbp_plan_free(made->plan);
    tbp_sample_free(made->sample);
    tbp_study_free(made->study);
}

const char *representatives(const tbp_profile *profile, const tbp_settings *settings)
{
    planned made = plan_for(profile, settings);
    const char *text = "";
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        const tbp_cluster *cluster = tbp_cluster_of(made.sample, launch);
        text = text_of("%s%s%s", text, launch ? " " : "",
                       cluster ? text_of("%zu", cluster->representative) : "-");
    }
    planned_free(&made);
    return text;
}
