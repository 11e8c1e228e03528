/* Turns strided rows into contiguous ones, and back. */
#ifndef SORTBENCH_KERNELS_CPU_TRANSPOSE_H
#define SORTBENCH_KERNELS_CPU_TRANSPOSE_H

#include <stddef.h>

typedef struct matrix {
    char *data;
    size_t pitch; /* elements from one line to the next */
} matrix;

/* `from` has `height` lines of `width` elements. */
void transpose(matrix from, matrix to, size_t height, size_t width, size_t element_bytes);

#endif
