/* The driver: modules, libraries and functions. */
#include "tests/standin/standin.h"

#include <pthread.h>

enum { FILE_MAX = 1 << 20, ORIGINAL_REGISTERS = 32, TWIN_REGISTERS = 48 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TBP_VECTOR(CUmodule) modules;

static char *read_file(const char *path)
{
    char *data = new_object(FILE_MAX + 1);
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (!file || !fread(data, 1, FILE_MAX, file))
        give_up("cannot read", tbp_ptx_text_of(path ? path : "$STANDIN_PTX"));
    fclose(file);
    return data;
}

static char *ptx_of(const char *image)
{
    if (*image != '/' && *image != '.')
        return read_file(getenv("STANDIN_PTX"));
    return memcpy(new_object(strlen(image) + 1), image, strlen(image));
}

static CUresult load(CUmodule *module, const char *ptx)
{
    tbp_diag diag = {0};
    CUmodule made = new_object(sizeof *made);
    made->context = current_context();
    if (!made->context || !program_load(&made->loaded, ptx, &diag))
        return CUDA_ERROR_INVALID_PTX;
    made->functions = new_object(made->loaded.ptx.functions.count * sizeof *made->functions);
    for (size_t i = 0; i < made->loaded.ptx.functions.count; i++) {
        const tbp_ptx_function *code = &made->loaded.ptx.functions.items[i];
        char *name = memcpy(new_object(code->name.size + 1), code->name.start, code->name.size);
        made->functions[i] = (struct CUfunc_st){false, made, code, name, 48 << 10};
    }
    pthread_mutex_lock(&lock);
    bool listed = TBP_PUSH(&modules, made, &diag);
    pthread_mutex_unlock(&lock);
    *module = made;
    return listed ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult unload(CUmodule module)
{
    if (!module->context)
        give_up("a module is unloaded twice", tbp_ptx_text_of(__func__));
    program_free(&module->loaded);
    module->context = NULL;
    return CUDA_SUCCESS;
}

void unload_modules_of(CUcontext context)
{
    for (size_t i = 0; i < modules.count; i++)
        if (modules.items[i]->context == context)
            unload(modules.items[i]);
}

CUresult cuModuleLoad(CUmodule *module, const char *fname)
{
    ENTER(call, cuModuleLoad, module, fname);
    return leave_call(&call, load(module, ptx_of(read_file(fname))));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    ENTER(call, cuModuleLoadData, module, image);
    return leave_call(&call, load(module, ptx_of(image)));
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *fatCubin)
{
    ENTER(call, cuModuleLoadFatBinary, module, fatCubin);
    return leave_call(&call, load(module, ptx_of(fatCubin)));
}

/* Only the collector calls this one. */
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned numOptions,
                            CUjit_option *options, void **optionValues)
{
    ENTER(call, cuModuleLoadDataEx, module, image, numOptions, options, optionValues);
    if (!has_fault("refuse-twin"))
        return leave_call(&call, load(module, ptx_of(image)));
    if (numOptions == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER)
        snprintf(optionValues[0], (size_t)optionValues[1], "Unsupported .version\nmore");
    return leave_call(&call, CUDA_ERROR_INVALID_PTX);
}

CUresult cuModuleUnload(CUmodule hmod)
{
    ENTER(call, cuModuleUnload, hmod);
    finish_all_work();
    return leave_call(&call, unload(hmod));
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name)
{
    const tbp_ptx_function *code = tbp_ptx_find_function(&hmod->loaded.ptx, tbp_ptx_text_of(name));
    if (!code)
        return CUDA_ERROR_NOT_FOUND;
    *hfunc = &hmod->functions[code - hmod->loaded.ptx.functions.items];
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod, const char *name)
{
    const tbp_ptx_variables *variables = &hmod->loaded.ptx.variables;
    const tbp_ptx_variable *variable = tbp_ptx_find_variable(variables, tbp_ptx_text_of(name));
    /* Only the collector asks for sizes. */
    if (!variable || (bytes && has_fault("hide-variables")))
        return CUDA_ERROR_NOT_FOUND;
    *dptr = (uintptr_t)hmod->loaded.storage[variable - variables->items];
    if (bytes)
        *bytes = variable->size;
    return CUDA_SUCCESS;
}

static CUresult new_library(CUlibrary *library, const char *image)
{
    *library = new_object(sizeof **library);
    (*library)->ptx = ptx_of(image);
    return CUDA_SUCCESS;
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *code, CUjit_option *jitOptions,
                           void **jitOptionsValues, unsigned numJitOptions,
                           CUlibraryOption *libraryOptions, void **libraryOptionValues,
                           unsigned numLibraryOptions)
{
    ENTER(call, cuLibraryLoadData, library, code, jitOptions, jitOptionsValues, numJitOptions,
          libraryOptions, libraryOptionValues, numLibraryOptions);
    return leave_call(&call, new_library(library, code));
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *fileName, CUjit_option *jitOptions,
                               void **jitOptionsValues, unsigned numJitOptions,
                               CUlibraryOption *libraryOptions, void **libraryOptionValues,
                               unsigned numLibraryOptions)
{
    ENTER(call, cuLibraryLoadFromFile, library, fileName, jitOptions, jitOptionsValues,
          numJitOptions, libraryOptions, libraryOptionValues, numLibraryOptions);
    return leave_call(&call, new_library(library, read_file(fileName)));
}

CUresult cuLibraryUnload(CUlibrary library)
{
    ENTER(call, cuLibraryUnload, library);
    for (int device = 0; device < DEVICES; device++)
        if (library->modules[device] && library->modules[device]->context)
            unload(library->modules[device]);
    library->ptx = NULL;
    return leave_call(&call, CUDA_SUCCESS);
}

/* A library is loaded into a context only when it is needed there. */
static CUmodule module_of(CUlibrary library)
{
    CUmodule *module = &library->modules[current_context()->device];
    if (!library->ptx || ((!*module || !(*module)->context) && load(module, library->ptx)))
        give_up("a library is unloaded or unreadable", tbp_ptx_text_of(__func__));
    return *module;
}

CUresult cuLibraryGetModule(CUmodule *pMod, CUlibrary library)
{
    ENTER(call, cuLibraryGetModule, pMod, library);
    *pMod = module_of(library);
    return leave_call(&call, CUDA_SUCCESS);
}

CUresult cuLibraryGetKernel(CUkernel *pKernel, CUlibrary library, const char *name)
{
    ENTER(call, cuLibraryGetKernel, pKernel, library, name);
    *pKernel = new_object(sizeof **pKernel);
    **pKernel = (struct CUkern_st){true, library, name};
    return leave_call(&call, CUDA_SUCCESS);
}

/* It lists only the kernel `strided`. */
CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned numKernels, CUlibrary lib)
{
    ENTER(call, cuLibraryEnumerateKernels, kernels, numKernels, lib);
    *kernels = new_object(sizeof **kernels);
    **kernels = (struct CUkern_st){true, lib, "strided"};
    return leave_call(&call, CUDA_SUCCESS);
}

CUresult cuLibraryGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name)
{
    return cuModuleGetGlobal(dptr, bytes, module_of(library), name);
}

CUresult cuLibraryGetManaged(CUdeviceptr *dptr, size_t *bytes, CUlibrary library, const char *name)
{
    return cuLibraryGetGlobal(dptr, bytes, library, name);
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel)
{
    return kernel->is_kernel ? cuModuleGetFunction(pFunc, module_of(kernel->library), kernel->name)
                             : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetLibrary(CUlibrary *pLib, CUkernel kernel)
{
    if (!kernel->is_kernel)
        return CUDA_ERROR_INVALID_HANDLE;
    *pLib = kernel->library;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule *hmod, CUfunction hfunc)
{
    if (hfunc->is_kernel)
        return CUDA_ERROR_INVALID_HANDLE;
    *hmod = hfunc->module;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char **name, CUfunction hfunc)
{
    if (hfunc->is_kernel)
        return CUDA_ERROR_INVALID_HANDLE;
    *name = hfunc->name;
    return CUDA_SUCCESS;
}

/* Only twins have a cap, and they take more than their originals if it lets them. */
static int registers_of(CUfunction function)
{
    tbp_ptx_text tuning = function->code->tuning;
    int64_t cap;
    while (tuning.size)
        if (tbp_ptx_is(tbp_ptx_next(&tuning), ".maxnreg") &&
            tbp_ptx_integer(tbp_ptx_next(&tuning), &cap))
            return (int)TBP_MIN(cap, TWIN_REGISTERS);
    return ORIGINAL_REGISTERS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    if (hfunc->is_kernel || !hfunc->module->context)
        return CUDA_ERROR_INVALID_HANDLE;
    if (attrib >= CU_FUNC_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    const int values[CU_FUNC_ATTRIBUTE_MAX] = {
        [CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_FUNC_ATTRIBUTE_NUM_REGS] = registers_of(hfunc),
        [CU_FUNC_ATTRIBUTE_PTX_VERSION] = (int)hfunc->module->loaded.ptx.arch,
        [CU_FUNC_ATTRIBUTE_BINARY_VERSION] = 75,
        [CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = hfunc->dynamic_shared_max,
    };
    *pi = values[attrib];
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value)
{
    if (hfunc->is_kernel || attrib != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    hfunc->dynamic_shared_max = value;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    int by_registers = REGISTERS_PER_SM / (registers_of(func) * blockSize);
    *numBlocks = dynamicSMemSize ? dynamicSMemSize <= (size_t)func->dynamic_shared_max
                                 : TBP_MIN(by_registers, BLOCKS_PER_SM);
    return CUDA_SUCCESS;
}
