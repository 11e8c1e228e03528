/* The module sortbench._native: calls cpu/auto and cuda/auto on raw addresses. */
#include "problem.h"

#include "dtype_table.h"

#include <sortbench/cuda.h>

#include <dlfcn.h>

static const sb_type types[SB_DTYPE_COUNT] = SB_DTYPE_TABLE;

static const sb_kernel *cpu_auto;
static __typeof__(sb_cuda_scratch_bytes) *ask_cuda_scratch;
static __typeof__(sb_cuda_enqueue) *enqueue_on_cuda;

static PyObject *raise_status(sb_status status, const sb_message *message)
{
    PyObject *type = status == SB_UNSUPPORTED     ? PyExc_ValueError
                     : status == SB_OUT_OF_MEMORY ? PyExc_MemoryError
                                                  : PyExc_RuntimeError;
    return PyErr_Format(type, "%s", message->text);
}

/* Never closed. NULL with an exception pending. */
static void *open_library(PyObject *path)
{
    void *library = dlopen(PyBytes_AsString(path), RTLD_NOW | RTLD_LOCAL);
    if (!library)
        PyErr_SetString(PyExc_OSError, dlerror());
    return library;
}

static PyObject *load_cpu(PyObject *module, PyObject *path)
{
    (void)module;
    void *library = open_library(path);
    if (!library)
        return NULL;
    const sb_plugin *plugin = ((const sb_plugin *(*)(void))dlsym(library, "sortbench_plugin"))();
    for (const sb_kernel *const *kernel = plugin->kernels; *kernel; kernel++) {
        if (strcmp((*kernel)->name, "auto") == 0)
            cpu_auto = *kernel;
    }
    return PyLong_FromLong(((int (*)(void))dlsym(library, "omp_get_max_threads"))());
}

static PyObject *load_cuda(PyObject *module, PyObject *path)
{
    (void)module;
    void *library = open_library(path);
    if (!library)
        return NULL;
    ask_cuda_scratch = (__typeof__(ask_cuda_scratch))dlsym(library, "sb_cuda_scratch_bytes");
    enqueue_on_cuda = (__typeof__(enqueue_on_cuda))dlsym(library, "sb_cuda_enqueue");
    Py_RETURN_NONE;
}

/* From the first element of strided rows to past their last. */
static uint64_t extent_of(uint64_t rows, uint64_t stride, uint64_t row_items)
{
    return (rows - 1) * stride + row_items;
}

/* A problem is packed once, as bytes, so that a call need not read its fields. It is not empty. */
static PyObject *pack_problem(PyObject *module, PyObject *fields)
{
    sb_problem problem = {SB_TABLE(sb_problem)};
    (void)module;
    if (!read_problem(fields, &problem))
        return NULL;
    const sb_type *type = &types[problem.dtype];
    problem.key_kind = type->kind;
    problem.key_bytes = type->bytes;
    problem.key_infinity = sb_infinity_bits(type);
    problem.end_bit = 8 * type->bytes;
    problem.items = extent_of(problem.rows, problem.stride, problem.n * problem.inner);
    problem.output_items = extent_of(problem.rows, problem.out_stride, problem.k * problem.inner);
    return PyBytes_FromStringAndSize((const char *)&problem, sizeof problem);
}

static int unpack_problem(PyObject *packed, void *problem)
{
    const char *bytes = PyBytes_AsString(packed);
    if (bytes)
        memcpy(problem, bytes, sizeof(sb_problem));
    return bytes != NULL;
}

static int read_address(PyObject *number, void *address)
{
    *(void **)address = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

/* An array may have a shape and no memory, as a tensor whose storage was freed does. */
static bool has_memory(const sb_problem *problem, const void *keys, const void *indices,
                       const void *lengths, const void *starts)
{
    if (keys && indices && (lengths || !problem->has_lengths) && (starts || !problem->has_starts))
        return true;
    PyErr_SetString(PyExc_ValueError,
                    "an array has elements but no memory; was its storage freed?");
    return false;
}

static sb_status call_cpu_auto(sb_call *call, sb_message *message)
{
    enum { SCRATCH_ALIGNMENT = 256 };
    sb_status status = cpu_auto->supports ? cpu_auto->supports(call, message) : SB_OK;
    if (status == SB_OK)
        status = cpu_auto->scratch_bytes(call, &call->scratch.bytes, message);
    if (status != SB_OK)
        return status;
    if (posix_memalign(&call->scratch.data, SCRATCH_ALIGNMENT, call->scratch.bytes) != 0)
        return sb_fail(message, SB_OUT_OF_MEMORY, "no room for %llu bytes of scratch",
                       (unsigned long long)call->scratch.bytes);
    status = cpu_auto->enqueue(call, message);
    free(call->scratch.data);
    return status;
}

static PyObject *run_on_cpu(PyObject *module, PyObject *arguments)
{
    sb_problem problem;
    sb_call call = {SB_TABLE(sb_call), .data = cpu_auto->data, .traits = cpu_auto->traits,
                    .parameters = (const sb_parameter[]){{0}}};
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&(O&O&O&O&O&)I", unpack_problem, &problem, read_address,
                          &call.keys.data, read_address, &call.out_keys.data, read_address,
                          &call.out_indices.data, read_address, &call.lengths.data, read_address,
                          &call.starts.data, &problem.threads) ||
        !has_memory(&problem, call.keys.data, call.out_indices.data, call.lengths.data,
                    call.starts.data))
        return NULL;

    call.problem = &problem;
    call.keys.bytes = problem.items * problem.key_bytes;
    call.out_keys.bytes = problem.indices_only ? 0 : problem.output_items * problem.key_bytes;
    call.out_indices.bytes = problem.output_items * problem.index_bytes;
    call.lengths.bytes = problem.has_lengths * problem.rows * sizeof(int32_t);
    call.starts.bytes = problem.has_starts * problem.rows * sizeof(int32_t);

    sb_message message;
    PyThreadState *thread = PyEval_SaveThread();
    const sb_status status = call_cpu_auto(&call, &message);
    PyEval_RestoreThread(thread);
    return status == SB_OK ? Py_NewRef(Py_None) : raise_status(status, &message);
}

static int unpack_cuda_job(PyObject *packed, void *job)
{
    /* Until there are addresses, this says which windows there will be. */
    static const int32_t window_to_come;
    sb_problem problem;
    if (!unpack_problem(packed, &problem))
        return false;
    *(sb_cuda_job *)job = (sb_cuda_job){SB_TABLE(sb_cuda_job),
                                        .op = problem.op,
                                        .dtype = problem.dtype,
                                        .descending = problem.descending,
                                        .unsorted = !problem.sorted,
                                        .index_bytes = problem.index_bytes,
                                        .rows = problem.rows,
                                        .n = problem.n,
                                        .inner = problem.inner,
                                        .k = problem.k,
                                        .stride = problem.stride,
                                        .out_stride = problem.out_stride,
                                        .lengths = problem.has_lengths ? &window_to_come : NULL,
                                        .starts = problem.has_starts ? &window_to_come : NULL,
                                        .indices_only = problem.indices_only,
                                        .in_index_order = problem.in_index_order};
    return true;
}

static PyObject *cuda_scratch_bytes(PyObject *module, PyObject *packed)
{
    sb_cuda_job job;
    (void)module;
    if (!unpack_cuda_job(packed, &job))
        return NULL;
    uint64_t bytes = 0;
    sb_message message;
    const sb_status status = ask_cuda_scratch(&job, &bytes, &message);
    return status == SB_OK ? PyLong_FromUnsignedLongLong(bytes) : raise_status(status, &message);
}

static PyObject *run_on_cuda(PyObject *module, PyObject *arguments)
{
    sb_cuda_job job;
    void *stream = NULL;
    unsigned long long scratch_bytes = 0;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "O&(O&O&O&O&O&)O&KO&", unpack_cuda_job, &job, read_address,
                          &job.keys, read_address, &job.out_keys, read_address, &job.out_indices,
                          read_address, &job.lengths, read_address, &job.starts, read_address,
                          &job.scratch, &scratch_bytes, read_address, &stream))
        return NULL;

    sb_problem problem;
    if (!unpack_problem(PyTuple_GetItem(arguments, 0), &problem) ||
        !has_memory(&problem, job.keys, job.out_indices, job.lengths, job.starts))
        return NULL;
    job.scratch_bytes = scratch_bytes;
    sb_message message;
    /* A launch waits when the driver's queue is full. */
    PyThreadState *thread = PyEval_SaveThread();
    const sb_status status = enqueue_on_cuda(&job, stream, &message);
    PyEval_RestoreThread(thread);
    return status == SB_OK ? Py_NewRef(Py_None) : raise_status(status, &message);
}

static PyObject *list_dtypes(void)
{
    PyObject *rows = PyTuple_New(SB_DTYPE_COUNT);
    for (Py_ssize_t i = 0; rows && i < SB_DTYPE_COUNT; i++)
        PyTuple_SetItem(rows, i,
                        Py_BuildValue("ssI", types[i].name, types[i].aliases, types[i].bytes));
    return rows;
}

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static PyMethodDef methods[] = {
        {"load_cpu", load_cpu, METH_O, "Loads the CPU kernels, and gives OpenMP's thread count."},
        {"load_cuda", load_cuda, METH_O, "Loads libsortbench-cuda."},
        {"pack_problem", pack_problem, METH_O, "Makes an sb_problem of a dict of its fields."},
        {"run_on_cpu", run_on_cpu, METH_VARARGS, "Runs a job, after load_cpu."},
        {"cuda_scratch_bytes", cuda_scratch_bytes, METH_O, "For the current device."},
        {"run_on_cuda", run_on_cuda, METH_VARARGS, "Queues a job, after load_cuda."},
        {NULL},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", NULL, -1, methods};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddStringConstant(module, "VERSION", SB_VERSION) != 0 ||
                   PyModule_AddObject(module, "DTYPES", list_dtypes()) != 0 ||
                   PyModule_AddObject(module, "ARGUMENTS", list_arguments()) != 0))
        Py_CLEAR(module);
    return module;
}
