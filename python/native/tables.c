/* Turns the kernels that a file declares into the tables of a plugin. */
#include "worker.h"

#include "base/memory.h"
#include "base/text.h"

/* These do nothing once an exception is pending, so the caller looks for one only at the end. */
static PyObject *read_attribute(PyObject *offer, const char *name)
{
    return PyErr_Occurred() ? NULL : PyObject_GetAttrString(offer, name);
}

static uint64_t read_number(PyObject *offer, const char *name)
{
    PyObject *value = read_attribute(offer, name);
    const uint64_t number = value ? PyLong_AsUnsignedLongLong(value) : 0;
    Py_XDECREF(value);
    return number;
}

static const char *read_text(PyObject *offer, const char *name)
{
    PyObject *value = read_attribute(offer, name);
    const char *text = value ? sb_intern(PyUnicode_AsUTF8AndSize(value, NULL)) : NULL;
    Py_XDECREF(value);
    return text;
}

static const uint64_t *read_thresholds(PyObject *offer)
{
    PyObject *values = read_attribute(offer, "thresholds");
    const Py_ssize_t count = values ? PyTuple_Size(values) : 0;
    uint64_t *thresholds = sb_allocate_zeroed((size_t)count + 1, sizeof *thresholds);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        thresholds[i] = PyLong_AsUnsignedLongLong(PyTuple_GetItem(values, i));
    Py_XDECREF(values);
    return thresholds;
}

static const sb_parameter *read_parameters(PyObject *offer)
{
    PyObject *pairs = read_attribute(offer, "parameters");
    const Py_ssize_t count = pairs ? PyTuple_Size(pairs) : 0;
    sb_parameter *parameters = sb_allocate_zeroed((size_t)count + 1, sizeof *parameters);
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name = NULL;
        long long value = 0;
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "sL", &name, &value))
            break;
        parameters[i] = (sb_parameter){sb_intern(name), value};
    }
    Py_XDECREF(pairs);
    return parameters;
}

static const sb_kernel *read_kernel(PyObject *offer)
{
    python_kernel *kernel = sb_allocate_zeroed(1, sizeof *kernel);
    *kernel = (python_kernel){
        .table = {SB_TABLE(sb_kernel), .backend = read_text(offer, "backend"),
                  .name = read_text(offer, "name"), .description = read_text(offer, "description"),
                  .library = read_text(offer, "library"), .flags = read_number(offer, "flags"),
                  .traits = {(uint32_t)read_number(offer, "nan_rule"),
                             (uint32_t)read_number(offer, "zero_rule"),
                             (uint32_t)read_number(offer, "tie_rule"),
                             (uint32_t)read_number(offer, "trait_flags"),
                             (uint32_t)read_number(offer, "alignment")},
                  .thresholds = read_thresholds(offer), .data = kernel,
                  .capabilities = read_number(offer, "capabilities"),
                  .parameters = read_parameters(offer)},
        .offer = Py_NewRef(offer),
        .ops = read_number(offer, "ops"),
        .dtypes = read_number(offer, "dtypes"),
        .knows_direction = read_number(offer, "knows_direction"),
        .knows_k = read_number(offer, "knows_k"),
        .knows_payload = read_number(offer, "knows_payload"),
        .knows_inner = read_number(offer, "knows_inner"),
        .knows_offsets = read_number(offer, "knows_offsets"),
        .has_predicate = read_number(offer, "has_predicate"),
        .compile_seconds = (double)read_number(offer, "compile_seconds"),
    };
    set_hooks(&kernel->table);
    return &kernel->table;
}

static PyObject *ask_loader(const char *method, const char *path)
{
    return PyObject_CallMethod(python_loader, method, "(N)", PyUnicode_DecodeFSDefault(path));
}

const sb_plugin *load_file(const char *path, sb_message *message)
{
    /* The harness copies what it needs before it loads another. */
    static sb_plugin plugin = {SB_TABLE(sb_plugin)};
    PyObject *offers = ask_loader("load", path);
    const Py_ssize_t count = offers ? PyList_Size(offers) : 0;
    const sb_kernel **kernels =
        (const sb_kernel **)sb_allocate_zeroed((size_t)count + 1, sizeof(sb_kernel *));
    for (Py_ssize_t i = 0; i < count; i++)
        kernels[i] = read_kernel(PyList_GetItem(offers, i));
    Py_XDECREF(offers);
    free((void *)plugin.kernels);
    plugin.kernels = kernels;
    if (!PyErr_Occurred())
        return &plugin;
    explain_exception(message);
    return NULL;
}

void list_sources(const char *path, FILE *paths)
{
    PyObject *joined = ask_loader("sources", path);
    if (joined)
        fwrite(PyBytes_AsString(joined), 1, (size_t)PyBytes_Size(joined), paths);
    else
        PyErr_Print();
    Py_XDECREF(joined);
}
