#include "worker/explain.h"

#include "base/memory.h"
#include "cases/order.h"
#include "cases/payload.h"
#include "input/windows.h"
#include "worker/lost_winners.h"
#include "worker/stress_buffers.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_LISTED = 16 };

typedef sb_ranked_entry entry;

typedef struct comparison {
    const sb_problem *problem;
    entry *expected; /* the whole segment, in order */
    entry *actual;
    uint64_t length;
    uint64_t places;
    bool has_keys;
    bool ties_count;
} comparison;

static entry *read_input(const sb_workload *workload, const sb_segment *segment,
                         const sb_order *order)
{
    entry *entries = sb_allocate_zeroed(segment->length, sizeof *entries);
    for (uint64_t i = 0; i < segment->length; i++) {
        const uint64_t key =
            sb_load(workload->keys.host, segment->start + i * segment->stride, order->bytes);
        entries[i] = (entry){sb_standing(order, key), (int64_t)i, key};
    }
    return entries;
}

static int64_t read_index(const sb_workload *workload, const sb_segment *segment, uint64_t element)
{
    const sb_problem *problem = &workload->problem;
    const uint32_t bytes = problem->payload_bytes + problem->index_bytes;
    if (bytes == 0)
        return 0;
    const uint64_t value = sb_load(workload->out_values.host, element, bytes);
    return sb_has_payload(problem->op) ? (int64_t)sb_payload_index(value, bytes, segment)
                                       : sb_sign_extended(value, bytes);
}

static entry *read_output(const sb_workload *workload, const sb_segment *segment,
                          const sb_order *order, uint64_t places, bool has_keys)
{
    entry *entries = sb_allocate_zeroed(places, sizeof *entries);
    for (uint64_t place = 0; place < places; place++) {
        const uint64_t element = segment->output_start + place * segment->stride;
        const int64_t index = read_index(workload, segment, element);
        uint64_t key = has_keys ? sb_load(workload->out_keys.host, element, order->bytes) : 0;
        const bool is_known = has_keys || (uint64_t)index < segment->length;
        if (!has_keys && is_known)
            key = sb_load(workload->keys.host, segment->start + (uint64_t)index * segment->stride,
                          order->bytes);
        entries[place] = (entry){is_known ? sb_standing(order, key) : INT64_MAX, index, key};
    }
    return entries;
}

static bool differs(const comparison *both, uint64_t place)
{
    const entry *expected = &both->expected[place];
    const entry *actual = &both->actual[place];
    return expected->standing != actual->standing ||
           (both->ties_count && (expected->index != actual->index || expected->key != actual->key));
}

/* An index outside its row, from a kernel that writes no keys, has no key to show. */
static const char *key_text(const comparison *both, const entry *item)
{
    return both->has_keys || (uint64_t)item->index < both->length
               ? sb_intern(sb_shown_key(both->problem, item->key).text)
               : "?";
}

static const char *entry_text(const comparison *both, const entry *item)
{
    if (!sb_has_values(both->problem->op))
        return key_text(both, item);
    return sb_intern_format("%sindex %" PRId64 " (value %s)",
                            sb_has_payload(both->problem->op) ? "the payload of " : "", item->index,
                            key_text(both, item));
}

static void add_first_difference(const comparison *both, bool was_put_in_order, sb_message *message)
{
    uint64_t place = 0;
    while (place < both->places && !differs(both, place))
        place++;
    if (place < both->places)
        SB_ADD_TEXT(message->text, "\nplace %" PRIu64 "%s: expected %s, got %s", place,
                    was_put_in_order ? " once in order" : "",
                    entry_text(both, &both->expected[place]),
                    entry_text(both, &both->actual[place]));
}

static void add_list(const comparison *both, const char *title, const entry *entries,
                     uint64_t count, bool with_indices, sb_message *message)
{
    SB_ADD_TEXT(message->text, "\n%-9s", title);
    for (uint64_t i = 0; i < count; i++) {
        SB_ADD_TEXT(message->text, " %s", key_text(both, &entries[i]));
        if (with_indices)
            SB_ADD_TEXT(message->text, "@%" PRId64, entries[i].index);
    }
}

static void find_unwritten(sb_launcher *launcher, const sb_array *output, uint64_t noise_seed,
                           sb_message *message)
{
    const sb_workload *workload = launcher->workload;
    const sb_segment segment =
        sb_segment_at(&workload->problem, workload->host_offsets.values, launcher->verdict.segment);
    const uint64_t bytes = output->data.bytes / workload->problem.output_items;
    /* The keys of a short row's padding may be anything. */
    const uint64_t places = output == &workload->out_keys
                                ? SB_MIN(segment.length, segment.output_length)
                                : segment.output_length;
    uint64_t count = 0;
    uint64_t first = 0;
    for (uint64_t place = places; bytes > 0 && place-- > 0;) {
        const uint64_t start = (segment.output_start + place * segment.stride) * bytes;
        if (sb_is_unwritten(launcher->device, output, noise_seed, start, bytes)) {
            first = place;
            count++;
        }
    }
    /* A narrow key may equal the noise by chance. */
    if (count == 0 || (bytes < 4 && (count * bytes < 2 || count < places >> (5 * bytes))))
        return;
    launcher->clues.is_unwritten = true;
    SB_ADD_TEXT(message->text,
                "\nnever written: %" PRIu64 " of this row's %" PRIu64
                " place%s in %s, from place %" PRIu64,
                count, places, sb_plural(places), output->name, first);
}

void sb_gather_clues(sb_launcher *launcher, uint64_t noise_seed, sb_message *message)
{
    const sb_workload *workload = launcher->workload;
    const bool knows_row = launcher->verdict.fault <= SB_FAULT_KEYS;
    if (sb_has_windows(&workload->problem) && (knows_row || workload->problem.rows == 1))
        SB_ADD_TEXT(message->text, "\nwindow    %s",
                    sb_describe_window(&workload->problem, workload->host_offsets.values,
                                       knows_row ? launcher->verdict.segment : 0));
    if (!knows_row)
        return;
    const sb_answer answer = {&workload->problem, workload->host_offsets.values,
                              workload->keys.host, workload->out_keys.host,
                              workload->out_values.host};
    launcher->clues.excuses = sb_find_excuses(&answer, &launcher->judged_by);
    /* All zeros and all ones are what a kernel might well write. */
    if (launcher->clues.excuses || launcher->poison == 0 || launcher->poison == 0xff)
        return;
    find_unwritten(launcher, &workload->out_values, SB_VALUES_NOISE * noise_seed, message);
    if (!launcher->clues.is_unwritten &&
        !sb_is_judged_on_indices(&workload->problem, &launcher->judged_by))
        find_unwritten(launcher, &workload->out_keys, noise_seed, message);
    sb_traits only_indices = launcher->judged_by;
    only_indices.flags |= SB_WRITES_ONLY_INDICES;
    if (launcher->clues.is_unwritten && sb_check(&answer, &only_indices, &(sb_verdict){0}))
        SB_ADD_TEXT(message->text, "\nthe indices are right; a kernel that writes no keys "
                                   "declares the flag SB_WRITES_ONLY_INDICES");
}

void sb_explain_output(const sb_launcher *launcher, sb_message *message)
{
    const sb_workload *workload = launcher->workload;
    const sb_problem *problem = &workload->problem;
    const sb_traits *traits = &launcher->judged_by;
    if (launcher->verdict.fault > SB_FAULT_KEYS)
        return;
    const sb_segment segment =
        sb_segment_at(problem, workload->host_offsets.values, launcher->verdict.segment);
    if (segment.length > SB_LONGEST_EXPLAINED)
        return;

    const sb_order order = sb_order_of(problem, traits);
    const uint64_t places = SB_MIN(segment.length, segment.output_length);
    const bool has_indices = sb_has_values(problem->op);
    const bool is_listed = segment.length > 0 && segment.length <= LONGEST_LISTED;
    const bool is_unsorted =
        sb_selects(problem->op) && (!problem->sorted || (traits->flags & SB_TOPK_UNSORTED));
    const bool has_keys = !sb_is_judged_on_indices(problem, traits);
    const comparison both = {problem,
                             read_input(workload, &segment, &order),
                             read_output(workload, &segment, &order, places, has_keys),
                             segment.length,
                             places,
                             has_keys,
                             has_indices && traits->tie_rule == SB_TIES_STABLE};
    if (is_listed)
        add_list(&both, "input", both.expected, segment.length, false, message);
    qsort(both.expected, segment.length, sizeof(entry), sb_compare_entries);
    if (is_listed) {
        add_list(&both, "expected", both.expected, places, has_indices, message);
        add_list(&both, "got", both.actual, places, has_indices, message);
    }
    if (is_unsorted)
        qsort(both.actual, places, sizeof(entry), sb_compare_entries);
    add_first_difference(&both, is_unsorted, message);
    if (sb_selects(problem->op) && !is_listed && !launcher->clues.is_unwritten)
        sb_describe_lost_winners(both.expected, segment.length, both.actual, places,
                                 both.ties_count, message);
    free(both.expected);
    free(both.actual);
}
