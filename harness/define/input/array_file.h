/* A file of keys: .npy, a tensor of a .safetensors, text, or raw little-endian binary. */
#ifndef SB_INPUT_ARRAY_FILE_H
#define SB_INPUT_ARRAY_FILE_H

#include "input/npy.h"

typedef enum sb_file_format {
    SB_RAW_FILE,
    SB_TEXT_FILE,
    SB_NPY_FILE,
    SB_TENSOR_FILE
} sb_file_format;

typedef struct sb_array_file {
    sb_file_format format;
    sb_array_header header; /* all zero for a raw or text file */
    uint64_t bytes;
    bool is_named_table; /* .csv or .tsv */
} sb_array_file;

static inline bool sb_has_header(const sb_array_file *file)
{
    return file->format == SB_NPY_FILE || file->format == SB_TENSOR_FILE;
}

/* Reads the header alone, and checks that the file is as long as the header says. */
bool sb_inspect_array_file(const char *path, sb_array_file *file, sb_error *error);

/* Text is asked for as characters by a 1-byte dtype and its own size, which no table of it has. */
bool sb_asks_for_characters(const sb_array_file *file, sb_dtype dtype, uint64_t items);

/* Reads all the elements, in C order and the host's byte order. */
bool sb_read_elements(const char *path, sb_dtype dtype, uint64_t items, void *elements,
                      sb_error *error);

/* For an error in a file of `what`, such as "lengths": replaces a remedy that suits only keys. */
void sb_advise_integers(const char *what, sb_error *error);

#endif
