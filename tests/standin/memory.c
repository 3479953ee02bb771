/* The driver: memory. A copy in a stream reads its source only when it runs, as from pinned memory.
 */
#include "tests/standin/standin.h"

static void *on_host(CUdeviceptr address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Not zeroed, so that a forgotten clearing shows. */
CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags)
{
    (void)Flags;
    if (bytesize > 300000 && has_fault("little-memory"))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *pp = memset(new_object(bytesize), 0xA5, bytesize);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    void *memory = NULL;
    CUresult result = cuMemHostAlloc(&memory, bytesize, 0);
    *dptr = (uintptr_t)memory;
    return result;
}

CUresult cuMemFreeHost(void *p)
{
    return p ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    return cuMemFreeHost(on_host(dptr));
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N)
{
    finish_all_work();
    memset(on_host(dstDevice), uc, N);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    finish_all_work();
    memcpy(on_host(dstDevice), srcHost, ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    return cuMemcpyHtoD((uintptr_t)dstHost, on_host(srcDevice), ByteCount);
}

static void fill(work *item)
{
    if (!is_instant())
        memset(item->to, (int)item->recording, item->size);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    enqueue(hStream, (work){.run = fill, .to = on_host(dstDevice), .size = N, .recording = uc});
    return CUDA_SUCCESS;
}

static void copy(work *item)
{
    memcpy(item->to, item->from, item->size);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    enqueue(hStream,
            (work){.run = copy, .to = on_host(dstDevice), .from = srcHost, .size = ByteCount});
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    return cuMemcpyHtoDAsync(dstDevice, on_host(srcDevice), ByteCount, hStream);
}

/* Those of the kernel `irregular`: no block is like the next. Unless asked, no launch is either. */
static const uint64_t *made_up_rows(size_t size)
{
    enum { COUNTS = 5 };
    static uint64_t *rows;
    if (!rows) {
        rows = new_object(size);
        for (uint64_t block = 0; block < size / sizeof *rows / COUNTS; block++) {
            uint64_t rounds = block % 7 + 1, warp_insts = 40 + 18 * rounds;
            memcpy(rows + COUNTS * block,
                   (uint64_t[]){32 * warp_insts, warp_insts, 8 * rounds + 8, 2 * rounds + 2, 0},
                   COUNTS * sizeof *rows);
        }
    }
    rows[0] += has_fault("instant");
    return rows;
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    return cuMemcpyHtoDAsync((uintptr_t)dstHost,
                             is_instant() ? made_up_rows(ByteCount) : on_host(srcDevice), ByteCount,
                             hStream);
}
