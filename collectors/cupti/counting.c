/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/counting.h"

enum {
    BLOCKS_MAX = 1 << 24,
    REGISTERS_MIN = 24,
    REGISTERS_MAX = 255,
    /* Registers are handed out eight to a thread, and to four warps at a time. */
    REGISTER_STEP = 8,
    THREAD_STEP = 128,
};

/* -1 if the driver will not say. */
static int attribute(const tbp_api *api, CUfunction function, CUfunction_attribute which)
{
    int value;
    return api->cuFuncGetAttribute(&value, which, function) ? -1 : value;
}

static int device_attribute(const tbp_api *api, const tbp_pending_launch *launch,
                            CUdevice_attribute which)
{
    int value;
    return api->cuDeviceGetAttribute(&value, which, (CUdevice)launch->call.facts.device) ? 0
                                                                                         : value;
}

/* A CUkernel runs in its stream's context, which need not be the current one. */
static bool enter_context(const tbp_api *api, tbp_pending_launch *launch)
{
    CUcontext outer = NULL;
    CUdevice device = -1;
    CUresult result = api->cuStreamGetCtx(launch->stream, &launch->current);
    if (!result)
        result = api->cuCtxGetCurrent(&outer);
    if (!result && outer != launch->current) {
        result = api->cuCtxPushCurrent(launch->current);
        launch->pushed_context = !result;
    }
    if (!result)
        result = api->cuCtxGetDevice(&device);
    launch->call.facts.device = device;
    return tbp_driver_ok(api, result, "finding its context", &launch->diag);
}

/* The handle does not say which kind it is, but the driver refuses the wrong kind. */
static bool resolve_handle(const tbp_api *api, tbp_pending_launch *launch)
{
    launch->function = launch->handle;
    if (api->cuFuncGetModule(&launch->origin.module, launch->handle) == CUDA_SUCCESS &&
        attribute(api, launch->handle, CU_FUNC_ATTRIBUTE_NUM_REGS) >= 0)
        return true;
    CUkernel kernel = (CUkernel)launch->handle;
    launch->origin.module = NULL;
    CUresult result = api->cuKernelGetFunction(&launch->function, kernel);
    if (!result)
        result = api->cuKernelGetLibrary(&launch->origin.library, kernel);
    return tbp_driver_ok(api, result, "finding its function", &launch->diag);
}

/* CUPTI's record will describe the twin, so the original's resources are read here. */
static bool describe(const tbp_api *api, tbp_pending_launch *launch)
{
    const char *name = NULL;
    if (api->cuFuncGetName(&name, launch->function) == CUDA_SUCCESS && name)
        launch->call.facts.kernel = tbp_keep_text(name);
    int shared = attribute(api, launch->function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    launch->call.facts.registers = attribute(api, launch->function, CU_FUNC_ATTRIBUTE_NUM_REGS);
    launch->call.facts.shared_bytes =
        shared < 0 ? -1 : (int64_t)shared + launch->dynamic_shared_bytes;
    return launch->call.facts.kernel || tbp_fail(&launch->diag, "the driver does not name it");
}

/* A launch that the driver would refuse must not succeed by way of its twin. */
static bool check_size(const tbp_api *api, tbp_pending_launch *launch)
{
    uint64_t blocks = tbp_volume(launch->call.facts.grid),
             threads = tbp_volume(launch->call.facts.block);
    int allowed = attribute(api, launch->function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    if (!blocks || !threads || allowed < 0 || threads > (uint64_t)allowed)
        return tbp_fail(&launch->diag, "its grid or block is out of range");
    return blocks <= BLOCKS_MAX ||
           tbp_fail(&launch->diag, "it has more than %d blocks", BLOCKS_MAX);
}

static uint64_t resident_blocks(const tbp_api *api, const tbp_pending_launch *launch,
                                CUfunction function)
{
    int per_sm;
    if (api->cuOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, function,
                                                         (int)tbp_volume(launch->call.facts.block),
                                                         launch->dynamic_shared_bytes))
        return 0;
    return (uint64_t)per_sm *
           device_attribute(api, launch, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

static tbp_twin *twin_with(tbp_collector *collector, tbp_pending_launch *launch, int64_t registers)
{
    const tbp_api *api = &collector->api;
    tbp_twin_order order = {
        .kernel = launch->call.facts.kernel->text,
        .ptx_arch = attribute(api, launch->function, CU_FUNC_ATTRIBUTE_PTX_VERSION),
        .binary_arch = attribute(api, launch->function, CU_FUNC_ATTRIBUTE_BINARY_VERSION),
        .max_registers = TBP_MIN(TBP_MAX(registers, REGISTERS_MIN), REGISTERS_MAX),
    };
    tbp_twin *twin = tbp_context_twin(launch->context, &collector->loaded, &launch->origin, &order,
                                      &launch->diag);
    return twin && tbp_twin_mirror(api, twin, launch->function, &launch->diag) ? twin : NULL;
}

static int64_t registers_that_fit(const tbp_api *api, const tbp_pending_launch *launch)
{
    int64_t threads = ((int64_t)tbp_volume(launch->call.facts.block) + THREAD_STEP - 1) /
                      THREAD_STEP * THREAD_STEP;
    int available = device_attribute(api, launch, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
    return threads ? available / threads / REGISTER_STEP * REGISTER_STEP : 0;
}

/*
 * The first twin may have as many registers as let one block fit. But if the whole grid was
 * resident, its blocks may wait for each other, with or without a cooperative launch. Then the twin
 * must be resident too, if need be by spilling down to the original's registers.
 */
static tbp_twin *choose_twin(tbp_collector *collector, tbp_pending_launch *launch)
{
    const tbp_api *api = &collector->api;
    uint64_t blocks = tbp_volume(launch->call.facts.grid);
    uint64_t needed = resident_blocks(api, launch, launch->function) >= blocks ? blocks : 1;
    int64_t caps[] = {registers_that_fit(api, launch), launch->call.facts.registers};
    for (size_t i = 0; i < TBP_COUNT_OF(caps); i++) {
        tbp_twin *twin = twin_with(collector, launch, caps[i]);
        if (!twin || resident_blocks(api, launch, twin->function) >= needed)
            return twin;
    }
    tbp_set_error(&launch->diag, "its twin would not fit on the GPU as it does");
    return NULL;
}

static bool arm_twin(tbp_collector *collector, tbp_pending_launch *launch)
{
    tbp_call *call = &launch->call;
    tbp_twin *twin = choose_twin(collector, launch);
    if (!twin)
        return false;

    unsigned flags = twin->memory_incomplete ? TBP_CALL_MEMORY_INCOMPLETE : 0;
    launch->habit = tbp_habit_of(&twin->habits, &call->facts);
    if (launch->habit && !collector->counts_all && tbp_habit_passes_over(launch->habit, call)) {
        call->flags |= flags;
        return false;
    }
    if (!tbp_ring_arm(&launch->context->ring, twin, tbp_volume(call->facts.grid), launch->stream,
                      &launch->diag))
        return false;

    call->flags |= flags;
    launch->twin = twin;
    return true;
}

static bool is_captured(const tbp_api *api, CUstream stream)
{
    CUstreamCaptureStatus status;
    CUresult result = api->cuStreamIsCapturing(stream, &status);
    return result ? result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT
                  : status != CU_STREAM_CAPTURE_STATUS_NONE;
}

CUfunction tbp_before_counting(tbp_collector *collector, tbp_pending_launch *launch)
{
    const tbp_api *api = &collector->api;
    launch->is_captured = is_captured(api, launch->stream);
    if (launch->is_captured)
        return launch->handle;

    /* Otherwise our calls would spoil a capture that is going on in another stream. */
    launch->capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    launch->is_relaxed =
        api->cuThreadExchangeStreamCaptureMode(&launch->capture_mode) == CUDA_SUCCESS;
    launch->call.flags &= ~(unsigned)TBP_CALL_DURING_CAPTURE;
    if (enter_context(api, launch) && resolve_handle(api, launch) && describe(api, launch) &&
        tbp_is_wanted(collector, launch) && check_size(api, launch) &&
        tbp_loaded_find(&collector->loaded, api, &launch->origin, &launch->diag) &&
        tbp_lock_context(collector, launch, launch->current) && arm_twin(collector, launch))
        return launch->twin->function;

    tbp_unlock_context(launch);
    return launch->handle;
}

void tbp_after_counting(tbp_collector *collector, tbp_pending_launch *launch, CUresult result)
{
    const tbp_api *api = &collector->api;
    if (launch->twin) {
        tbp_ring *ring = &launch->context->ring;
        tbp_ring_add(ring, result ? NULL : &launch->call, launch->habit, launch->stream);
        if (tbp_ring_is_filling(ring))
            sem_post(&collector->wake_writer);
        if (!tbp_driver_ok(api, result, "a twin could not be launched", &launch->diag))
            tbp_spool_line(collector->spool,
                           "note %s; if the program works unrecorded, give --no-count for %s",
                           launch->diag.error, launch->call.facts.kernel->text);
    }

    if (launch->pushed_context)
        api->cuCtxPopCurrent(&launch->current);
    if (launch->is_relaxed)
        api->cuThreadExchangeStreamCaptureMode(&launch->capture_mode);
}
