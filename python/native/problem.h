/* An sb_problem's fields by name. Both modules use this table, so Python lists none of them. */
#ifndef SORTBENCH_PYTHON_PROBLEM_H
#define SORTBENCH_PYTHON_PROBLEM_H

#include <Python.h>

#include <sortbench/plugin.h>

#include <stdbool.h>

/* These give NULL or false with an exception pending. */

/* A dict of every field. Flags are bools. */
PyObject *describe_problem(const sb_problem *problem);
/* Sets the fields that a dict names. */
bool read_problem(PyObject *fields, sb_problem *problem);
/* A list of the fields that a kernel may name as arguments. */
PyObject *list_arguments(void);

#endif
