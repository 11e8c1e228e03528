/* The harness's worker, inside a Python interpreter. It holds the interpreter's lock throughout. */
#ifndef SORTBENCH_PYTHON_WORKER_H
#define SORTBENCH_PYTHON_WORKER_H

#include "problem.h"

#include "worker/interpreter.h"

/* A kernel's table, and what its function can be asked to do. It lasts as long as the process. */
typedef struct python_kernel {
    sb_kernel table;
    PyObject *offer; /* loading.Offer */
    uint64_t ops;    /* a bit for each sb_op */
    uint64_t dtypes; /* a bit for each sb_dtype */
    bool knows_direction;
    bool knows_k;
    bool knows_payload;
    bool knows_inner;
    bool knows_offsets;
    bool has_predicate;
    double compile_seconds;
} python_kernel;

extern PyObject *python_loader; /* loading.Loader */

/* worker.c */
/* Takes the pending exception. */
sb_status explain_exception(sb_message *message);
/* False, with the exception pending, if there is no such attribute. */
bool attribute_is_true(PyObject *object, const char *name);
void set_number(PyObject *dictionary, const char *name, int64_t number);

/* tables.c */
const sb_plugin *load_file(const char *path, sb_message *message);
void list_sources(const char *path, FILE *paths);

/* hooks.c */
void set_hooks(sb_kernel *table);
const char *explain_lack(const char *axis);
double compile_seconds(const sb_call *call);
bool collect(const sb_open_device *device, sb_call *call, sb_reply *reply);
PyObject *download(PyObject *module, PyObject *arguments);
PyObject *upload(PyObject *module, PyObject *arguments);

/* dlpack.c */
PyObject *make_dlpack(PyObject *module, PyObject *arguments);

#endif
