/* The module sortbench._worker._harness. */
#include "worker.h"

#include "base/memory.h"
#include "worker/serve.h"

PyObject *python_loader;

sb_status explain_exception(sb_message *message)
{
    PyObject *type = NULL;
    PyObject *error = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&type, &error, &traceback);
    PyErr_NormalizeException(&type, &error, &traceback);
    if (traceback)
        PyException_SetTraceback(error, traceback);

    unsigned status = SB_ERROR;
    const char *text = "it raised an exception that cannot be printed";
    PyObject *answer = PyObject_CallMethod(python_loader, "explain", "(O)", error);
    if (!answer || !PyArg_ParseTuple(answer, "Iy", &status, &text))
        PyErr_Clear();
    sb_fail(message, status, "%s", text);
    Py_XDECREF(answer);
    Py_XDECREF(traceback);
    Py_XDECREF(error);
    Py_XDECREF(type);
    return status;
}

bool attribute_is_true(PyObject *object, const char *name)
{
    PyObject *value = PyObject_GetAttrString(object, name);
    const bool is_true = value && PyObject_IsTrue(value) == 1;
    Py_XDECREF(value);
    return is_true;
}

static PyObject *serve(PyObject *module, PyObject *arguments)
{
    static const sb_interpreter interpreter = {load_file, list_sources, compile_seconds, collect,
                                               explain_lack};
    const char *program_id = NULL;
    (void)module;
    if (!PyArg_ParseTuple(arguments, "sO", &program_id, &python_loader))
        return NULL;
    sb_worker_interpreter = &interpreter;
    return PyLong_FromLong(sb_serve(program_id));
}

static PyObject *list_constants(void)
{
#define CONSTANT(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }
    static const struct {
        const char *name;
        long value;
    } constants[] = {
        CONSTANT(SB_UNSUPPORTED),
        CONSTANT(SB_OUT_OF_MEMORY),
        CONSTANT(SB_ERROR),
        CONSTANT(SB_KERNEL_PEER),
        CONSTANT(SB_IN_PLACE),
        CONSTANT(SB_OVERWRITES_INPUT),
        CONSTANT(SB_SYNCHRONISES),
        CONSTANT(SB_LAUNCHES_OFTEN),
        CONSTANT(SB_TOPK_UNSORTED),
        CONSTANT(SB_ONE_THREAD),
        CONSTANT(SB_TAKES_LENGTHS),
        CONSTANT(SB_TAKES_STARTS),
        CONSTANT(SB_TAKES_STRIDE),
        CONSTANT(SB_TAKES_OUT_STRIDE),
        CONSTANT(SB_TAKES_INDICES_ONLY),
        CONSTANT(SB_TAKES_INDEX_ORDER),
        CONSTANT(SB_TAKES_BIT_RANGE),
    };
    PyObject *all = sb_allocated(PyDict_New());
    for (size_t i = 0; i < SB_COUNT(constants); i++)
        set_number(all, constants[i].name, constants[i].value);
    return all;
}

void set_number(PyObject *dictionary, const char *name, int64_t number)
{
    PyObject *value = sb_allocated(PyLong_FromLongLong(number));
    PyDict_SetItemString(dictionary, name, value);
    Py_DECREF(value);
}

PyMODINIT_FUNC PyInit__harness(void);

PyMODINIT_FUNC PyInit__harness(void)
{
    static PyMethodDef methods[] = {
        {"serve", serve, METH_VARARGS, "Answers the program until it closes the channel."},
        {"dlpack", make_dlpack, METH_VARARGS, "A DLPack capsule that does not own its memory."},
        {"download", download, METH_VARARGS, "While collecting: copies a buffer to the host."},
        {"upload", upload, METH_VARARGS, "While collecting: fills a buffer from the host."},
        {NULL},
    };
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_harness", NULL, -1, methods};
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddObject(module, "CONSTANTS", list_constants()) != 0)
        Py_CLEAR(module);
    return module;
}
