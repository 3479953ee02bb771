/*
 * A program on the CUDA runtime that uses what the interpreter cannot run. It prints its results,
 * which must be the same with and without the collector. Without a GPU its PTX is still rewritten
 * and assembled.
 */
#include <cooperative_groups.h>
#include <cub/device/device_radix_sort.cuh>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                        \
    do {                                                                   \
        cudaError_t error = (call);                                        \
        if (error) {                                                       \
            fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error)); \
            exit(1);                                                       \
        }                                                                  \
    } while (0)

enum { WORDS = 1 << 14, LARGE_SHARED = 60 << 10 };

__managed__ unsigned managed_total;
static __device__ unsigned file_local = 7;
static __constant__ unsigned file_constant = 11;

extern "C" __global__ void variables(unsigned *data)
{
    data[threadIdx.x] += atomicAdd(&file_local, 0) + file_constant;
    atomicAdd(&managed_total, 1);
}

extern "C" __global__ void prints(unsigned *data)
{
    printf("device sees %u\n", data[3]);
}

extern "C" __global__ void __launch_bounds__(1024, 1) wide_block(unsigned *data)
{
    unsigned kept[40], sum = 0;
    for (int i = 0; i < 40; i++)
        kept[i] = data[1024 + (threadIdx.x + 97 * i) % 4096];
    __syncthreads();
    for (int i = 0; i < 40; i++)
        sum = sum * kept[39 - i] + kept[i];
    data[threadIdx.x] = sum;
}

extern "C" __global__ void large_shared(unsigned *data)
{
    extern __shared__ unsigned staged[];
    unsigned *last = staged + LARGE_SHARED / 4 - 1 - threadIdx.x;
    __pipeline_memcpy_async(last, data + threadIdx.x, 4);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    data[threadIdx.x] = *last + 1;
}

extern "C" __global__ void cooperative(unsigned *data)
{
    data[blockIdx.x] = blockIdx.x;
    cooperative_groups::this_grid().sync();
    data[gridDim.x + blockIdx.x] = data[gridDim.x - 1 - blockIdx.x];
}

extern "C" __global__ void clustered(unsigned *data)
{
#if __CUDA_ARCH__ >= 900
    cooperative_groups::this_cluster().sync();
    data[blockIdx.x] = cooperative_groups::this_cluster().block_rank();
#endif
}

/* The argument reduction of sin() brings in a table and a call of the maths library's own. */
extern "C" __global__ void maths(unsigned *data)
{
    data[threadIdx.x] = 1000 * (1 + sin(1e9 * threadIdx.x));
}

extern "C" __global__ void matrices(unsigned *data)
{
    using namespace nvcuda::wmma;
    fragment<accumulator, 16, 16, 16, int> tile;
    load_matrix_sync(tile, (int *)data, 16, mem_row_major);
    store_matrix_sync((int *)data + 256, tile, 16, mem_col_major);
}

static __device__ __noinline__ unsigned twice(unsigned x)
{
    return 2 * x;
}

static __device__ __noinline__ unsigned square(unsigned x)
{
    return x * x;
}

__device__ unsigned (*operations[])(unsigned) = {twice, square};

extern "C" __global__ void indirect(unsigned *data)
{
    data[threadIdx.x] = operations[threadIdx.x % 2](data[threadIdx.x]);
}

static void show(const char *step, const unsigned *data)
{
    static unsigned host[WORDS];
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost));
    unsigned hash = 0;
    for (unsigned word : host)
        hash = 31 * hash + word;
    printf("%s %08x\n", step, hash);
}

static void launch_in_clusters(unsigned *data)
{
    cudaLaunchAttribute pairs = {};
    pairs.id = cudaLaunchAttributeClusterDimension;
    pairs.val.clusterDim = {2, 1, 1};
    int supported;
    CHECK(cudaDeviceGetAttribute(&supported, cudaDevAttrClusterLaunch, 0));
    cudaLaunchConfig_t config = {8, 1, 0, nullptr, &pairs, supported ? 1u : 0u};
    CHECK(cudaLaunchKernelEx(&config, clustered, data));
}

static void launch_graph(unsigned *data)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    maths<<<1, 64, 0, stream>>>(data);
    wide_block<<<1, 1024, 0, stream>>>(data);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&ready, graph));
    CHECK(cudaGraphLaunch(ready, stream));
}

static void sort(unsigned *data)
{
    void *scratch = nullptr;
    size_t size = 0;
    CHECK(cub::DeviceRadixSort::SortKeys(scratch, size, data, data + WORDS / 2, WORDS / 2));
    CHECK(cudaMalloc(&scratch, size));
    CHECK(cub::DeviceRadixSort::SortKeys(scratch, size, data, data + WORDS / 2, WORDS / 2));
}

int main()
{
    unsigned *data, changed = 13;
    CHECK(cudaMalloc(&data, WORDS * sizeof *data));
    CHECK(cudaMemset(data, 1, WORDS * sizeof *data));
    CHECK(cudaMemcpyToSymbol(file_local, &changed, sizeof changed));
    CHECK(cudaMemcpyToSymbol(file_constant, &changed, sizeof changed));
    variables<<<1, 64>>>(data);
    show("variables", data);
    printf("managed %u\n", managed_total);
    prints<<<1, 1>>>(data);
    show("prints", data);
    wide_block<<<1, 1024>>>(data);
    show("wide_block", data);
    CHECK(cudaFuncSetAttribute(large_shared, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               LARGE_SHARED));
    large_shared<<<1, 128, LARGE_SHARED>>>(data);
    show("large_shared", data);
    void *arguments[] = {&data};
    CHECK(cudaLaunchCooperativeKernel((void *)cooperative, 8, 1, arguments));
    show("cooperative", data);
    launch_in_clusters(data);
    show("clustered", data);
    maths<<<1, 32>>>(data);
    matrices<<<1, 32>>>(data);
    indirect<<<1, 32>>>(data);
    show("others", data);
    launch_graph(data);
    show("graph", data);
    sort(data);
    show("sort", data);
}
