#include "plot/styles.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"

#include <stdlib.h>

/* Okabe and Ito's colours less their yellow, then four of Paul Tol's, and a grey. */
static const uint32_t colours[] = {0xd55e00, 0x0072b2, 0x009e73, 0xe69f00, 0xcc79a7, 0x56b4e9,
                                   0x000000, 0x332288, 0x882255, 0x999933, 0xddcc77, 0x777777};
static const int markers[] = {7, 5, 9, 13, 11, 15, 6, 4, 8, 12, 10, 14};
enum { AUTO_SLOT = 0, BRIGHT_SLOTS = 6, PEER_SLOT = 6 };

typedef struct sb_styled_kernel {
    const char *name;
    uint64_t fields; /* a bit for each device's sorts and top-k; kernels that share one must look
                        different */
    bool is_peer;
    size_t slot;
} sb_styled_kernel;

sb_style sb_numbered_style(const char *name, size_t number)
{
    const size_t round = number / SB_COUNT(colours);
    return (sb_style){name, colours[number % SB_COUNT(colours)],
                      markers[(number + 3 * round) % SB_COUNT(markers)], SB_SOLID};
}

static bool is_taken(const sb_styles *styles, size_t kernel, size_t slot)
{
    for (size_t earlier = 0; earlier < kernel; earlier++) {
        if (styles->kernels[earlier].slot == slot &&
            (styles->kernels[earlier].fields & styles->kernels[kernel].fields))
            return true;
    }
    return false;
}

/* The bright colours, then the dark ones, then the two that are held back. */
static size_t slot_to_try(size_t start, size_t tries)
{
    const size_t open_slots = SB_COUNT(colours) - 2;
    if (tries < BRIGHT_SLOTS - 1)
        return 1 + (start + tries) % (BRIGHT_SLOTS - 1);
    if (tries < open_slots)
        return tries + 2;
    return tries == open_slots ? AUTO_SLOT : PEER_SLOT;
}

/* The first choice follows from the name, so that it holds from one store to the next as well. */
static size_t choose_slot(const sb_styles *styles, size_t kernel)
{
    const sb_styled_kernel *subject = &styles->kernels[kernel];
    const size_t favourite = subject->is_peer ? PEER_SLOT : AUTO_SLOT;
    if ((subject->is_peer || sb_ends_with(subject->name, "/auto")) &&
        !is_taken(styles, kernel, favourite))
        return favourite;

    const size_t start = sb_digest_text(0, subject->name) % (BRIGHT_SLOTS - 1);
    for (size_t tries = 0;; tries++) {
        const size_t within_round = tries % SB_COUNT(colours);
        const size_t slot = tries - within_round + slot_to_try(start, within_round);
        if (!is_taken(styles, kernel, slot))
            return slot;
    }
}

static sb_styled_kernel *find_or_add(sb_styles *styles, const char *name, bool is_peer)
{
    for (size_t i = 0; i < styles->count; i++) {
        if (styles->kernels[i].name == name)
            return &styles->kernels[i];
    }
    SB_APPEND(styles->kernels, styles->count, (sb_styled_kernel){name, .is_peer = is_peer});
    return &styles->kernels[styles->count - 1];
}

static void add_kernel(sqlite3_stmt *row, void *styles)
{
    find_or_add(styles, sb_column_interned(row, 0), sqlite3_column_int(row, 2))->fields |=
        (uint64_t)1 << (sb_digest_text(0, sb_column_text(row, 1)) % 64);
}

bool sb_load_styles(sb_store *store, sb_styles *styles, sb_error *error)
{
    *styles = (sb_styles){0};
    if (!sb_store_each(store, sb_sql_list_styled_kernels, NULL, add_kernel, styles, error))
        return false;
    for (size_t i = 0; i < styles->count; i++)
        styles->kernels[i].slot = choose_slot(styles, i);
    return true;
}

void sb_styles_free(sb_styles *styles)
{
    free(styles->kernels);
    *styles = (sb_styles){0};
}

sb_style sb_style_of(sb_styles *styles, const char *name, bool is_peer)
{
    sb_styled_kernel *kernel = find_or_add(styles, name, is_peer);
    if (!kernel->fields) {
        kernel->fields = UINT64_MAX;
        kernel->slot = choose_slot(styles, styles->count - 1);
    }
    sb_style style = sb_numbered_style(name, kernel->slot);
    style.dash = kernel->is_peer ? SB_DASHED : SB_SOLID;
    return style;
}
