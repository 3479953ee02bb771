/* A context with the test kernels loaded, through the driver API, real or stand-in. */
#ifndef TESTS_GPU_SESSION_H
#define TESTS_GPU_SESSION_H

#include <cuda.h>

#define CHECK(call) check(call, #call)

enum { THREADS = 64, OUT_WORDS = 1 << 12 };

typedef enum { PLAIN, EXTENDED, COOPERATIVE, PER_THREAD } launch_call;

typedef struct {
    const char *kernel;
    unsigned grid[3];
    launch_call call;
    unsigned shared_bytes;
} step;

typedef struct {
    CUcontext context;
    CUstream stream;
    CUmodule module, by_hand;
    CUlibrary library;
    CUdeviceptr out, in;
} session;

extern const char *image_path, *by_hand_path, *loading;

void check(CUresult result, const char *call);
session open_session(int ordinal);
void load(session *s);

/* The kernel's argument is the grid's width, unless one is given. */
CUresult launch(session *s, const step *what, unsigned threads);
CUresult launch_with(session *s, const step *what, unsigned threads, unsigned argument);

/* Launches it, waits, and prints a checksum of its results. */
void run_step(session *s, const step *what);

#endif
