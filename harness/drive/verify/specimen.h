/* A test with its input spelled out, so that single keys can be cut or changed. */
#ifndef SB_VERIFY_SPECIMEN_H
#define SB_VERIFY_SPECIMEN_H

#include "input/offsets.h"
#include "verify/test.h"

typedef struct sb_specimen {
    sb_test test;
    void *keys;         /* packed; NULL while the test's own case gives them */
    sb_offsets offsets; /* for ragged rows, along with the keys */
    int64_t *windows;   /* each row's start and length, if it has them, along with the keys */
} sb_specimen;

typedef enum sb_extent { SB_ALONG_ROWS, SB_ALONG_INNER, SB_ALONG_N } sb_extent;

/* As the input is at this launch, counting from 0. */
bool sb_spell_out(sb_specimen *specimen, uint32_t launch, sb_error *error);
sb_specimen sb_copy_specimen(const sb_specimen *specimen);
void sb_specimen_free(sb_specimen *specimen);

/* For ragged rows, n runs over all the keys, and cutting a row only removes its boundary. */
uint64_t sb_extent_along(const sb_specimen *specimen, sb_extent axis);
void sb_cut_specimen(sb_specimen *specimen, sb_extent axis, uint64_t first, uint64_t end);

/* The key that counts as this small number, also under a bit range. */
uint64_t sb_plain_key(const sb_specimen *specimen, double value);
/* Replaces each key by its rank, from 1. Ties are kept, or else broken by place. */
void sb_rank_keys(sb_specimen *specimen, bool breaks_ties);

/* Writes STEM.npy, and files of offsets or windows if need be, and points the test's case at them.
 */
bool sb_save_specimen(sb_specimen *specimen, const char *stem, sb_error *error);
void sb_remove_specimen_files(const char *stem);

#endif
