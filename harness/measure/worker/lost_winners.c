#include "worker/lost_winners.h"

#include "base/memory.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_LISTED = 6, LEAST_TILE = 16 };

typedef struct places {
    uint64_t count;
    uint64_t first;
    uint64_t last;
    uint64_t stride; /* the greatest that divides every distance */
    uint64_t listed[MOST_LISTED];
} places;

/* They come in rising order. */
static void add_place(places *set, uint64_t place)
{
    if (set->count == 0)
        set->first = place;
    for (uint64_t other = place - set->first; other != 0; sb_swap(&set->stride, &other))
        set->stride %= other;
    if (set->count < MOST_LISTED)
        set->listed[set->count] = place;
    set->last = place;
    set->count++;
}

/* Each pattern is named only where chance would seldom give it. */
static void add_patterns(const places *set, const char *subject, uint64_t length,
                         sb_message *message)
{
    if (set->count >= 3 && set->stride > 1 && (set->count - 1) * sb_floor_log2(set->stride) >= 8)
        SB_ADD_TEXT(message->text, "\n%s at a stride of %" PRIu64 ", from index %" PRIu64, subject,
                    set->stride, set->first);

    const uint64_t whole = (uint64_t)1 << sb_floor_log2(((set->first - 1) ^ length) | 1);
    const uint64_t tail = length & (whole - 1);
    if (set->first > 0 && whole >= 4 && set->first >= length - tail && tail <= length / 4) {
        SB_ADD_TEXT(message->text,
                    "\n%s in the tail of %" PRIu64
                    " key%s after the last whole tile of up to %" PRIu64,
                    subject, tail, sb_plural(tail), whole);
        return;
    }
    const uint64_t tile =
        SB_MAX((uint64_t)2 << sb_floor_log2((set->first ^ set->last) | 1), LEAST_TILE);
    if (set->count >= 3 && tile <= length / 8)
        SB_ADD_TEXT(message->text,
                    "\n%s in one tile of %" PRIu64 ", which starts at index %" PRIu64, subject,
                    tile, set->first & ~(tile - 1));
}

void sb_describe_lost_winners(const sb_ranked_entry *expected, uint64_t length,
                              const sb_ranked_entry *actual, uint64_t k, bool ties_count,
                              sb_message *message)
{
    enum { WINNER = 1, GIVEN = 2 };
    uint8_t *marks = sb_allocate_zeroed(length, 1);
    for (uint64_t place = 0; place < k; place++) {
        /* Where any tie will do, no single one of those at the k-th place is owed. */
        if (ties_count || k == length || expected[place].standing < expected[k].standing)
            marks[expected[place].index] |= WINNER;
        if ((uint64_t)actual[place].index < length)
            marks[actual[place].index] |= GIVEN;
    }
    places winners = {0};
    places lost = {0};
    for (uint64_t index = 0; index < length; index++) {
        if (marks[index] & WINNER)
            add_place(&winners, index);
        if (marks[index] == WINNER)
            add_place(&lost, index);
    }
    free(marks);
    if (lost.count == 0)
        return;

    SB_ADD_TEXT(message->text, "\nit lost %" PRIu64 " of the %" PRIu64 " winner%s, at index",
                lost.count, k, sb_plural(k));
    for (size_t i = 0; i < SB_MIN(lost.count, MOST_LISTED); i++)
        SB_ADD_TEXT(message->text, "%s %" PRIu64, i ? "," : "", lost.listed[i]);
    if (lost.count > MOST_LISTED)
        SB_ADD_TEXT(message->text, " and on to %" PRIu64, lost.last);
    add_patterns(&lost, lost.count > 1 ? "they lie" : "it lies", length, message);
    if (lost.count < winners.count)
        add_patterns(&winners, "all the winners lie", length, message);
}
