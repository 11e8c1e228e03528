/* How the work behind two times of one case differs. Every ratio that is shown asks here. */
#ifndef SB_STORE_WORK_H
#define SB_STORE_WORK_H

#include "store/store.h"

typedef struct sb_work_done {
    uint32_t keys;       /* the low bits of their count, which for windows follows the seed; or 0 */
    uint16_t threads;    /* the most that it could use; 0 off the CPU, or if unknown */
    uint8_t index_bytes; /* 0 if it wrote no indices */
    bool has_other_index : 1; /* than the case asked for */
    bool is_unsorted : 1;     /* though the case asked for order */
    bool is_unstable : 1;     /* in a sort where that shows */
    bool lacks_values : 1;    /* though the case asked for them */
    bool is_unverified : 1;
} sb_work_done;

/* Adds `results_with_work` and `selected_with_work`, which are those views and a column `work`. */
bool sb_add_work_views(sb_store *store, sb_error *error);
sb_work_done sb_column_work(sqlite3_stmt *row, int column);

/* As "up to 2 threads vs 1, sorted vs unsorted", interned. NULL if like is set against like. */
const char *sb_work_difference(sb_work_done ours, sb_work_done theirs);
/* Sentences on what a lone time does not show, each after a space. */
void sb_append_work_caveats(char *text, size_t size, const char *kernel, sb_work_done work);

#endif
