#include "order_row.h"

#include "bit_range.h"
#include "select.h"

static bool has_bit_range(const sb_problem *problem)
{
    return problem->end_bit - problem->begin_bit < 8 * problem->key_bytes;
}

/* Sorts bare indices. */
static sorter index_sorter(const sorter *self)
{
    return (sorter){self->code, {self->value_bytes}, 0, self->threads, self->spaces};
}

static size_t ordering_scratch_bytes(const sb_problem *problem, const sorter *self, size_t length)
{
    arena counter = {0};
    const bool selects = problem->op == SB_OP_TOPK;
    take_items(&counter, self, length);
    return larger(selects ? select_scratch_bytes(self, length, smaller(problem->k, length))
                          : counter.next,
                  has_bit_range(problem) ? bit_range_scratch_bytes(self, length, selects) : 0);
}

/* The caller's own, unless the winners must be sorted again or it has no room for their keys. */
static items take_winners(arena *scratch, const sb_problem *problem, const sorter *self,
                          size_t kept, items to)
{
    if (problem->in_index_order)
        return take_items(scratch, self, kept);
    if (problem->indices_only)
        to.keys = take_bytes(scratch, kept * self->order.bytes);
    return to;
}

size_t row_scratch_bytes(const sb_problem *problem, const sorter *self, size_t length)
{
    const size_t kept = smaller(problem->k, length);
    const sorter of_indices = index_sorter(self);
    arena counter = {0};
    take_winners(&counter, problem, self, kept, (items){0});
    return counter.next +
           larger(ordering_scratch_bytes(problem, self, length),
                  problem->in_index_order ? bit_range_scratch_bytes(&of_indices, kept, false) : 0);
}

/* A row no longer than k is all winners. Where they need no order, its keys need no look. */
static void keep_all(const sorter *self, const char *keys, size_t length, items to)
{
    for (size_t index = 0; index < length; index++)
        store_element(to.values, index, self->value_bytes, index);
    if (to.keys)
        memcpy(to.keys, keys, length * self->order.bytes);
}

static void put_in_index_order(const sorter *self, const char *keys, const host_row *row,
                               char *indices, items to, arena scratch)
{
    const sorter of_indices = index_sorter(self);
    const size_t bytes = self->order.bytes;
    order_by_bit_range(&of_indices, (bit_range){0, bit_width(row->length)}, (items){indices},
                       row->kept, row->kept, (items){to.values}, scratch);
    for (size_t place = 0; to.keys && place < row->kept; place++)
        store_element(to.keys, place, bytes,
                      load_element(keys, load_element(to.values, place, self->value_bytes), bytes));
}

void order_row(const sb_problem *problem, const sorter *self, items from, const host_row *row,
               items to, arena scratch)
{
    if (problem->op == SB_OP_TOPK && !problem->sorted && row->kept == row->length) {
        keep_all(self, from.keys, row->length, to);
        return;
    }
    const items winners = take_winners(&scratch, problem, self, row->kept, to);
    const bit_range bits = {problem->begin_bit, problem->end_bit};
    if (has_bit_range(problem) && !orders_as_whole_keys(self, bits, from.keys, row->length))
        order_by_bit_range(self, bits, from, row->length, row->kept, winners, scratch);
    else if (row->kept == row->length)
        sort_items(self, from, row->length, winners,
                   take_items(&(arena){scratch.next}, self, row->length));
    else
        select_items(self, from.keys, row->length, row->kept, winners, scratch);
    if (problem->in_index_order)
        put_in_index_order(self, from.keys, row, winners.values, to, scratch);
}
