/* A case: one value of every axis. With a seed, it fixes the input and the right output. */
#ifndef SB_CASES_CASE_H
#define SB_CASES_CASE_H

#include "cases/dtype.h"
#include "cases/ops.h"

/* The most elements in a case. It keeps every byte count inside 63 bits. */
#define SB_MOST_ITEMS ((uint64_t)1 << 56)

typedef struct sb_named_file {
    const char *name; /* as the user wrote it, for names and the store */
    const char *path; /* to open */
} sb_named_file;

enum { SB_UNSORTED, SB_SORTED_BY_KEY, SB_SORTED_BY_INDEX };

/* Strings are interned, and NULL where they do not apply. */
typedef struct sb_case {
    sb_op op;
    sb_dtype dtype;
    uint64_t rows;
    uint64_t n; /* the mean length, for ragged rows */
    uint64_t inner;
    uint64_t items;         /* the keys, without what a stride puts between rows */
    uint64_t k;             /* 0 except for top-k */
    uint32_t index_bytes;   /* 0 except for argsort and top-k */
    uint32_t payload_bytes; /* 0 except for pairs */
    uint32_t threads;       /* 0 is all of them */
    bool descending;
    uint8_t sorted; /* SB_UNSORTED and so on */
    const char *dist;
    sb_named_file input;
    sb_named_file segments; /* a name with no path is a built-in kind */
    uint64_t files_digest;  /* of its files' contents; 0 with no files, or outside a plan */
    uint64_t gap_items;     /* those before the first ragged row and after the last */
    sb_named_file lengths;  /* these two as `segments` */
    sb_named_file starts;
    uint64_t stride; /* these three are 0 by default */
    uint64_t out_stride;
    uint32_t end_bit;
    uint32_t begin_bit;
    bool indices_only;
} sb_case;

static inline bool sb_case_has_windows(const sb_case *subject)
{
    return subject->lengths.name || subject->starts.name;
}

/* The index width that a case has unless it asks for another. */
uint64_t sb_default_index_bytes(const sb_case *subject);

static inline uint64_t sb_keys_in_rows(const sb_case *subject)
{
    return subject->items - subject->gap_items;
}

/* The least that any kernel must read and write, but for windows: see sb_traffic_of. */
uint64_t sb_moved_bytes(const sb_case *subject);
/* The sizes of the buffers. */
uint64_t sb_input_bytes(const sb_case *subject);
uint64_t sb_output_bytes(const sb_case *subject);
uint64_t sb_output_items(const sb_case *subject);

/* A machine-independent guess at how long a kernel spends on the case, for shards and progress. */
double sb_case_cost(const sb_case *subject);

/* For ragged rows the caller must still set n to the longest row's length. */
sb_problem sb_problem_of(const sb_case *subject);

#endif
