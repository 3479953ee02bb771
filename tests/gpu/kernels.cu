/* Kernels whose counts are known in closed form; counts.awk has the forms, workload.c the inputs.
 */
#include <cub/block/block_reduce.cuh>

#define KERNEL extern "C" __global__ void

static __device__ __forceinline__ unsigned thread_index()
{
    unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    return (block * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

KERNEL strided(unsigned *out, const unsigned *in, unsigned stride)
{
    unsigned i = thread_index();
    out[i] = in[i * stride] + 1;
}

/* Block b has b + 1 lanes of each warp take the branch. */
KERNEL divergent(unsigned *out, const unsigned *in, unsigned)
{
    unsigned i = thread_index();
    if (threadIdx.x % 32 <= blockIdx.x)
        out[i] = 3 * in[i];
}

/* Block b goes round b * b % 7 + 1 times. */
KERNEL irregular(unsigned *out, const unsigned *in, unsigned)
{
    unsigned i = thread_index(), sum = 0;
#pragma unroll 1
    for (unsigned round = 0; round <= blockIdx.x * blockIdx.x % 7; round++)
        sum += in[i + 32 * round];
    out[i] = sum;
}

/* Lane l goes round l + 1 times. */
KERNEL triangle(unsigned *out, const unsigned *in, unsigned)
{
    unsigned i = thread_index(), sum = 0;
#pragma unroll 1
    for (unsigned round = 0; round <= threadIdx.x % 32; round++)
        sum += in[8 * i + round * 8];
    out[i] = sum;
}

static __device__ __noinline__ unsigned fetch(const unsigned *from, unsigned i)
{
    return from[i] * 5;
}

static __device__ __noinline__ void leave_if(bool condition)
{
    if (condition)
        asm volatile("exit;");
}

/* The same generic load reads global memory, then shared memory; half the lanes exit in a call. */
KERNEL calls(unsigned *out, const unsigned *in, unsigned)
{
    __shared__ unsigned copy[256];
    unsigned i = thread_index();
    copy[threadIdx.x] = fetch(in, i);
    unsigned value = fetch(copy, threadIdx.x);
    leave_if(threadIdx.x % 32 >= 16);
    out[i] = value;
}

KERNEL local_array(unsigned *out, const unsigned *in, unsigned which)
{
    unsigned i = thread_index(), value = in[i], table[16];
#pragma unroll 1
    for (unsigned k = 0; k < 16; k++)
        table[k] = value + k;
    out[i] = table[which % 16];
}

KERNEL atomics(unsigned *out, const unsigned *in, unsigned)
{
    atomicAdd(&out[8 * (threadIdx.x % 4)], in[thread_index()]);
}

KERNEL vectors(uint4 *out, const uint4 *in, unsigned)
{
    unsigned i = thread_index();
    uint4 value = in[i];
    out[i] = make_uint4(value.w, value.z, value.y, value.x);
}

KERNEL reverse(unsigned *out, const unsigned *in, unsigned)
{
    extern __shared__ unsigned staged[];
    unsigned i = thread_index();
    staged[threadIdx.x] = in[i];
    __syncthreads();
    out[i] = staged[blockDim.x - 1 - threadIdx.x];
}

__device__ unsigned offsets[4] = {1, 2, 3, 4};
__device__ unsigned visits;
__constant__ unsigned factors[4];

/* The host sets offsets and factors before the launch, and reads visits after it. */
KERNEL variables(unsigned *out, const unsigned *, unsigned)
{
    out[thread_index()] = offsets[2] + factors[threadIdx.x % 4];
    atomicAdd(&visits, 1);
}

/* The store is predicated, not branched around. */
KERNEL predicated(unsigned *out, const unsigned *, unsigned lanes)
{
    asm volatile("{ .reg .pred p; setp.ge.u32 p, %1, %2; @!p st.global.u32 [%0], %1; }" ::"l"(
                     __cvta_generic_to_global(out + thread_index())),
                 "r"(threadIdx.x % 32), "r"(lanes));
}

/* Only its name is like NCCL's. */
KERNEL nccl_like(unsigned *out, const unsigned *in, unsigned)
{
    out[thread_index()] = in[thread_index()];
}

KERNEL cub_sum(unsigned *out, const unsigned *in, unsigned)
{
    using Reduce = cub::BlockReduce<unsigned, 64>;
    __shared__ Reduce::TempStorage storage;
    unsigned sum = Reduce(storage).Sum(in[thread_index()]);
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}
