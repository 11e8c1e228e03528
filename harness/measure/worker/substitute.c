#include "worker/substitute.h"

#include "axes/choices.h"
#include "axes/limits.h"
#include "base/memory.h"

#include <stdlib.h>

/* Takes one digit off a number whose digits each choose along one axis. 0 is no change. */
static uint32_t take_digit(uint32_t *number, uint32_t base)
{
    const uint32_t digit = *number % base;
    *number /= base;
    return digit;
}

static const uint64_t most_k[] = {UINT64_MAX, 2048, 1024, 256, 128, 64, 32, 16, 8, 4, 1};

/* A kernel for one model may take only a k of that size. */
static const uint64_t raised_k[] = {256, 512, 1024, 2048};

enum { AS_GIVEN, ROUND_STRIDES, ONE_ROW, ROW_CHOICES };
enum { K_CHOICES = SB_COUNT(most_k) + SB_COUNT(raised_k), SHAPES = ROW_CHOICES * K_CHOICES * 2 };

/* Rows grow with k, and become fewer so that a small case stays small. */
static bool raise_k(sb_case *subject, const sb_leeway *leeway, uint64_t k)
{
    const uint64_t n = subject->n;
    if (subject->k == 0 || subject->k >= k || (n < k && !leeway->in_n))
        return false;
    if (n < 2 * k && leeway->in_n) {
        const uint64_t most_items = SB_MAX(subject->items, 1 << 15);
        subject->n = SB_MAX(SB_MIN(n * k / subject->k, n + 8 * k), k);
        const uint64_t rows = SB_MAX(most_items / (subject->n * SB_MAX(subject->inner, 1)), 1);
        if (subject->inner > 8 || (rows < subject->rows && !leeway->in_rows))
            return false;
        subject->rows = SB_MIN(subject->rows, rows);
    }
    subject->k = k;
    return true;
}

/* The gaps between rows stay as they were, unless the kernel wants whole vectors in each stride. */
static void fit_strides(sb_case *subject, const sb_case *before, bool rounds)
{
    const uint64_t more = (subject->n - before->n) * subject->inner;
    const uint64_t more_out =
        sb_selects(subject->op) ? (subject->k - before->k) * subject->inner : more;
    const uint64_t unit = rounds ? 16 : 1;
    if (subject->stride || rounds)
        subject->stride = (sb_problem_of(before).stride + more + unit - 1) / unit * unit;
    if (subject->out_stride)
        subject->out_stride = (subject->out_stride + more_out + unit - 1) / unit * unit;
}

static bool change_shape(sb_case *subject, const sb_leeway *leeway, uint64_t capabilities,
                         uint32_t shape)
{
    const sb_case before = *subject;
    const uint32_t row_choice = take_digit(&shape, ROW_CHOICES);
    const uint32_t k_choice = take_digit(&shape, K_CHOICES);
    const bool takes_power_of_two = take_digit(&shape, 2);
    if ((row_choice == ONE_ROW && (!leeway->in_rows || subject->rows <= 1)) ||
        (row_choice == ROUND_STRIDES && (!(capabilities & SB_TAKES_STRIDE) || takes_power_of_two)))
        return false;
    if (k_choice >= SB_COUNT(most_k)) {
        /* Each case tries them in a turn of its own, so that all are met. */
        const uint64_t k = raised_k[(k_choice + subject->n) % SB_COUNT(raised_k)];
        if (row_choice == ONE_ROW || takes_power_of_two || !raise_k(subject, leeway, k))
            return false;
    } else if (k_choice) {
        if (subject->k <= most_k[k_choice])
            return false;
        subject->k = most_k[k_choice];
    }
    if (takes_power_of_two) {
        if (!leeway->in_n || (subject->n & (subject->n - 1)) == 0)
            return false;
        subject->n = (uint64_t)2 << sb_floor_log2(subject->n);
    }
    subject->rows = row_choice == ONE_ROW ? 1 : subject->rows;
    subject->items = subject->rows * subject->n * subject->inner;
    fit_strides(subject, &before, row_choice == ROUND_STRIDES);
    return true;
}

static bool is_supported(const sb_open_device *device, sb_loaded_kernel *kernel,
                         const sb_case *subject)
{
    sb_reply ignored = {SB_OUTCOME_OK};
    sb_error impossible;
    sb_traits traits;
    size_t blamed = 0;
    return sb_check_axes(subject, &blamed, &impossible) &&
           sb_ask_traits(device, kernel, subject, &traits, &ignored);
}

typedef struct variants {
    sb_case *cases; /* the nearest first */
    size_t count;
    uint64_t capabilities;
    const sb_open_device *device;
    sb_loaded_kernel *kernel;
    bool takes_last; /* as it stands, so the list ends there */
} variants;

/* What a kernel may have the capability for, and still refuse in some cases. They go in this order.
 */
static const uint64_t ever_fewer[] = {
    0, SB_TAKES_BIT_RANGE, SB_TAKES_BIT_RANGE | SB_TAKES_STRIDE | SB_TAKES_OUT_STRIDE, UINT64_MAX};

/* False if the last step takes nothing more away. */
static bool drop_axes(sb_case *subject, uint32_t step, uint64_t capabilities)
{
    bool is_new = step == 0;
    SB_FOR_EACH_AXIS (axis) {
        if (!(axis->capability & (ever_fewer[step] | ~capabilities)) || sb_is_usual(subject, axis))
            continue;
        is_new = is_new || !(axis->capability & (ever_fewer[step - 1] | ~capabilities));
        sb_reset_axis(subject, axis);
    }
    return is_new;
}

/* Every choice of the axes that the kernel may be offered. */
static void add_choices(variants *list, const sb_case *subject, uint32_t step)
{
    for (uint32_t number = 0; !list->takes_last; number++) {
        sb_case variant = *subject;
        uint32_t digits = number;
        if (!drop_axes(&variant, step, list->capabilities))
            return;
        SB_FOR_EACH_AXIS (axis) {
            const uint32_t count = sb_count_choices(axis, subject->op);
            if (count > 0 && !(axis->capability & ~list->capabilities))
                sb_step_choice(&variant, axis, take_digit(&digits, count));
        }
        if (digits > 0)
            return;
        sb_settle_axes(&variant);
        if (sb_lacking_capability(&variant, list->capabilities))
            continue;
        SB_APPEND(list->cases, list->count, variant);
        list->takes_last = is_supported(list->device, list->kernel, &variant);
    }
}

static variants list_variants(const sb_trial *trial, const sb_open_device *device,
                              sb_loaded_kernel *kernel)
{
    const sb_leeway *leeway = &trial->leeway;
    variants list = {
        .capabilities = kernel->table.capabilities, .device = device, .kernel = kernel};
    /* The other dtypes come shuffled, so that each that the kernel takes gets its share. */
    uint64_t steps[SB_DTYPE_COUNT] = {0};
    uint64_t state = sb_digest_text(trial->subject.n, sb_name_case(&trial->subject).text);
    for (size_t i = 1; i < SB_DTYPE_COUNT; i++) {
        steps[i] = i;
        sb_swap(&steps[i], &steps[1 + sb_draw_below(i, &state)]);
    }
    for (uint32_t number = 0;
         !list.takes_last && number < SB_COUNT(ever_fewer) * 2 * SB_DTYPE_COUNT * SB_OP_COUNT;
         number++) {
        sb_case variant = trial->subject;
        uint32_t digits = number;
        const bool flips_direction = take_digit(&digits, 2);
        variant.descending ^= flips_direction;
        variant.dtype =
            (variant.dtype + steps[take_digit(&digits, SB_DTYPE_COUNT)]) % SB_DTYPE_COUNT;
        variant.op = (variant.op + take_digit(&digits, SB_OP_COUNT)) % SB_OP_COUNT;
        if ((leeway->ops >> variant.op & 1) && (leeway->dtypes >> variant.dtype & 1) &&
            (leeway->in_direction || !flips_direction)) {
            sb_settle_axes(&variant);
            add_choices(&list, &variant, digits);
        }
    }
    return list;
}

bool sb_find_substitute(const sb_open_device *device, sb_loaded_kernel *kernel,
                        const sb_trial *trial, sb_case *substitute, sb_reply *reply)
{
    const uint64_t capabilities = kernel->table.capabilities;
    sb_call call;
    if (!sb_open_kernel(device, kernel, &call, reply))
        return false;
    /* Then the obstacle is the input or the device's size, and a near case would meet it too. */
    if (!trial->leeway.is_reformed && is_supported(device, kernel, &trial->subject))
        return false;

    const variants list = list_variants(trial, device, kernel);
    bool found = list.takes_last;
    if (found)
        *substitute = list.cases[list.count - 1];
    for (uint32_t shape = 1; !found && shape < SHAPES; shape++) {
        for (size_t i = 0; !found && i < list.count; i++) {
            *substitute = list.cases[i];
            if (!change_shape(substitute, &trial->leeway, capabilities, shape))
                break;
            found = is_supported(device, kernel, substitute);
        }
    }
    free(list.cases);
    return found;
}
