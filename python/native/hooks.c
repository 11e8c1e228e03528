/* The hooks that all Python kernels share. */
#include "worker.h"

#include "base/memory.h"
#include "cases/dtype.h"
#include "cases/ops.h"

#include <stddef.h>

typedef struct bound_case {
    PyObject *binding; /* binding.Binding */
    PyObject *launch;
    PyObject *result; /* of the last launch, until it is collected */
    bool fills;
    bool fills_only_indices;
} bound_case;

#define BUFFER(name)                                                                               \
    {                                                                                              \
#name, offsetof(sb_call, name)                                                             \
    }
static const struct {
    const char *name;
    size_t offset;
} buffers[] = {BUFFER(keys),    BUFFER(payload),  BUFFER(lengths),     BUFFER(starts),
               BUFFER(offsets), BUFFER(out_keys), BUFFER(out_payload), BUFFER(out_indices)};

static const sb_buffer *buffer_at(const sb_call *call, size_t place)
{
    return (const sb_buffer *)((const char *)call + buffers[place].offset);
}

static PyObject *describe_buffers(const sb_call *call)
{
    PyObject *all = sb_allocated(PyDict_New());
    for (size_t i = 0; i < SB_COUNT(buffers); i++) {
        const sb_buffer *buffer = buffer_at(call, i);
        PyObject *range = sb_allocated(Py_BuildValue("NK", PyLong_FromVoidPtr(buffer->data),
                                                     (unsigned long long)buffer->bytes));
        PyDict_SetItemString(all, buffers[i].name, range);
        Py_DECREF(range);
    }
    return all;
}

static PyObject *describe_parameters(const sb_call *call)
{
    PyObject *values = sb_allocated(PyDict_New());
    for (const sb_parameter *parameter = call->parameters; parameter->name; parameter++)
        set_number(values, parameter->name, parameter->value);
    return values;
}

/* The argument that the case needs and the function does not name, or NULL. */
static const char *find_unnamed(const python_kernel *kernel, const sb_problem *problem)
{
    const bool selects = sb_selects(problem->op);
    if (!kernel->knows_direction && (bool)problem->descending != selects)
        return "descending";
    if (!kernel->knows_k && selects)
        return "k";
    if (!kernel->knows_payload && sb_has_payload(problem->op))
        return "payload";
    if (!kernel->knows_offsets && problem->ragged)
        return "offsets";
    return !kernel->knows_inner && problem->inner != 1 ? "inner" : NULL;
}

const char *explain_lack(const char *axis)
{
    static const char *const reasons[][2] = {
        {"lengths", "the function has no argument `lengths`"},
        {"starts", "the function has no argument `starts`"},
        {"stride", "the function has no argument `stride`"},
        {"out-stride", "the function has no argument `out_stride`"},
        {"sorted", "the function has no argument `in_index_order`"},
        {"outputs", "the function's argument `out_values` has no default, such as None"},
        {"begin-bit", "the function needs both the arguments `begin_bit` and `end_bit`"},
        {"end-bit", "the function needs both the arguments `begin_bit` and `end_bit`"},
    };
    for (size_t i = 0; i < SB_COUNT(reasons); i++) {
        if (strcmp(axis, reasons[i][0]) == 0)
            return reasons[i][1];
    }
    return "no Python kernel takes this case";
}

/* In C as far as can be, since `verify` asks about thousands of cases to find one that fits. */
static sb_status supports(sb_call *call, sb_message *message)
{
    const python_kernel *kernel = call->data;
    const sb_problem *problem = call->problem;
    if (!(kernel->ops >> problem->op & 1))
        return sb_fail(message, SB_UNSUPPORTED, "it does not do %s", sb_op_name(problem->op));
    if (!(kernel->dtypes >> problem->dtype & 1))
        return sb_fail(message, SB_UNSUPPORTED, "it does not take %s",
                       sb_types[problem->dtype].name);
    const char *unnamed = find_unnamed(kernel, problem);
    if (unnamed)
        return sb_fail(message, SB_UNSUPPORTED, "the function has no argument `%s`", unnamed);
    if (!kernel->has_predicate)
        return SB_OK;

    PyObject *answer = PyObject_CallMethod(kernel->offer, "supports", "NN",
                                           describe_problem(problem), describe_parameters(call));
    Py_XDECREF(answer);
    return answer ? SB_OK : explain_exception(message);
}

static sb_status prepare(sb_call *call, sb_message *message)
{
    const python_kernel *kernel = call->data;
    const sb_cuda_handles *cuda = strcmp(kernel->table.backend, "cuda") == 0 ? call->native : NULL;
    PyObject *binding = PyObject_CallMethod(
        kernel->offer, "prepare", "NNNNi", describe_problem(call->problem),
        describe_parameters(call), describe_buffers(call),
        cuda ? PyLong_FromVoidPtr(cuda->stream) : Py_NewRef(Py_None), cuda ? cuda->ordinal : 0);
    if (!binding)
        return explain_exception(message);

    bound_case *bound = sb_allocate_zeroed(1, sizeof *bound);
    *bound = (bound_case){binding, PyObject_GetAttrString(binding, "launch"), NULL,
                          attribute_is_true(binding, "fills"),
                          attribute_is_true(binding, "fills_only_indices")};
    call->case_state = bound;
    if (attribute_is_true(binding, "synchronises"))
        call->traits.flags |= SB_SYNCHRONISES;
    return SB_OK;
}

static sb_status enqueue(const sb_call *call, sb_message *message)
{
    bound_case *bound = call->case_state;
    bound->result = PyObject_CallNoArgs(bound->launch);
    return bound->result ? SB_OK : explain_exception(message);
}

static void release(sb_call *call)
{
    bound_case *bound = call->case_state;
    Py_XDECREF(bound->result);
    Py_XDECREF(bound->launch);
    PyObject *answer = PyObject_CallMethod(bound->binding, "release", NULL);
    if (!answer)
        PyErr_Print();
    Py_XDECREF(answer);
    Py_DECREF(bound->binding);
    free(bound);
}

void set_hooks(sb_kernel *table)
{
    table->supports = supports;
    table->prepare = prepare;
    table->enqueue = enqueue;
    table->release = release;
}

double compile_seconds(const sb_call *call)
{
    return ((const python_kernel *)call->data)->compile_seconds;
}

static struct {
    const sb_open_device *device;
    const sb_call *call;
} collecting;

static PyObject *transfer(PyObject *arguments, bool to_device)
{
    const char *name = NULL;
    PyObject *address = NULL;
    if (!PyArg_ParseTuple(arguments, "sO", &name, &address))
        return NULL;
    void *host = PyLong_AsVoidPtr(address);
    for (size_t i = 0; host && collecting.call && i < SB_COUNT(buffers); i++) {
        if (strcmp(name, buffers[i].name) != 0)
            continue;
        const sb_buffer buffer = *buffer_at(collecting.call, i);
        sb_reply reply = {SB_OUTCOME_OK};
        if (to_device ? sb_device_upload(collecting.device, buffer, host, NULL, &reply)
                      : sb_device_download(collecting.device, host, buffer, NULL, &reply))
            Py_RETURN_NONE;
        return PyErr_Format(PyExc_RuntimeError, "%s", reply.message.text);
    }
    return PyErr_Format(PyExc_RuntimeError, "no buffer called %s is being collected", name);
}

PyObject *download(PyObject *module, PyObject *arguments)
{
    (void)module;
    return transfer(arguments, false);
}

PyObject *upload(PyObject *module, PyObject *arguments)
{
    (void)module;
    return transfer(arguments, true);
}

/* Outputs that were filled are judged with no more Python run, so no thread can add to them. */
bool collect(const sb_open_device *device, sb_call *call, sb_reply *reply)
{
    bound_case *bound = call->case_state;
    bool has_only_indices = bound->fills_only_indices;
    sb_status status = SB_OK;
    if (bound->result != Py_None || !bound->fills) {
        collecting.device = device;
        collecting.call = call;
        PyObject *answer = PyObject_CallMethod(bound->binding, "collect", "(O)", bound->result);
        collecting.call = NULL;
        status = answer ? SB_OK : explain_exception(&reply->message);
        has_only_indices = answer == Py_True;
        Py_XDECREF(answer);
        Py_DECREF(bound->launch);
        bound->launch = PyObject_GetAttrString(bound->binding, "launch");
    }
    Py_CLEAR(bound->result);
    if (has_only_indices && !call->problem->indices_only)
        call->traits.flags |= SB_WRITES_ONLY_INDICES;
    return sb_accept(reply, status);
}
