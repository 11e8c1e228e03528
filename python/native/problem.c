#include "problem.h"

#include <stddef.h>

enum { FLAG = 1 << 0, ARGUMENT = 1 << 1 };

typedef struct problem_field {
    const char *name;
    size_t offset;
    size_t bytes;
    unsigned kind;
} problem_field;

#define FIELD(name) #name, offsetof(sb_problem, name), sizeof((sb_problem){0}.name)
static const problem_field problem_fields[] = {
    {FIELD(op), ARGUMENT},
    {FIELD(dtype), ARGUMENT},
    {FIELD(rows), ARGUMENT},
    {FIELD(n), ARGUMENT},
    {FIELD(inner), ARGUMENT},
    {FIELD(k), ARGUMENT},
    {FIELD(descending), ARGUMENT | FLAG},
    {FIELD(sorted), ARGUMENT | FLAG},
    {FIELD(ragged), ARGUMENT | FLAG},
    {FIELD(in_index_order), ARGUMENT | FLAG},
    {FIELD(indices_only), ARGUMENT | FLAG},
    {FIELD(stride), ARGUMENT},
    {FIELD(out_stride), ARGUMENT},
    {FIELD(begin_bit), ARGUMENT},
    {FIELD(end_bit), ARGUMENT},
    {FIELD(threads), ARGUMENT},
    {FIELD(payload_bytes)},
    {FIELD(index_bytes)},
    {FIELD(items)},
    {FIELD(has_lengths), FLAG},
    {FIELD(has_starts), FLAG},
    {NULL},
};

PyObject *describe_problem(const sb_problem *problem)
{
    PyObject *fields = PyDict_New();
    for (const problem_field *field = problem_fields; fields && field->name; field++) {
        const void *place = (const char *)problem + field->offset;
        const uint64_t number =
            field->bytes == sizeof number ? *(const uint64_t *)place : *(const uint32_t *)place;
        PyObject *value =
            field->kind & FLAG ? PyBool_FromLong(number != 0) : PyLong_FromUnsignedLongLong(number);
        if (!value || PyDict_SetItemString(fields, field->name, value) != 0)
            Py_CLEAR(fields);
        Py_XDECREF(value);
    }
    return fields;
}

bool read_problem(PyObject *fields, sb_problem *problem)
{
    for (const problem_field *field = problem_fields; field->name; field++) {
        PyObject *value = PyDict_GetItemString(fields, field->name);
        if (!value)
            continue;
        const uint64_t number = PyLong_AsUnsignedLongLong(value);
        if (PyErr_Occurred())
            return false;
        void *place = (char *)problem + field->offset;
        if (field->bytes == sizeof number)
            *(uint64_t *)place = number;
        else
            *(uint32_t *)place = (uint32_t)number;
    }
    return true;
}

PyObject *list_arguments(void)
{
    PyObject *names = PyList_New(0);
    for (const problem_field *field = problem_fields; names && field->name; field++) {
        PyObject *name = PyUnicode_FromString(field->name);
        if (!name || (field->kind & ARGUMENT && PyList_Append(names, name) != 0))
            Py_CLEAR(names);
        Py_XDECREF(name);
    }
    return names;
}
