/* A file of keys: .npy, or raw little-endian binary. */
#ifndef SB_INPUT_ARRAY_FILE_H
#define SB_INPUT_ARRAY_FILE_H

#include "input/npy.h"

typedef struct sb_array_file {
    bool is_npy;
    sb_npy_header header; /* all zero for a raw file */
    uint64_t bytes;
} sb_array_file;

/* Reads the header alone, and checks that the file is as long as the header says. */
bool sb_inspect_array_file(const char *path, sb_array_file *file, sb_error *error);

/* Reads all the elements, in C order and the host's byte order. */
bool sb_read_elements(const char *path, uint32_t element_bytes, uint64_t items, void *elements,
                      sb_error *error);

#endif
