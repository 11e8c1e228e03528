#include "plan/compose.h"

#include "axes/limits.h"
#include "base/memory.h"
#include "input/offsets.h"
#include "input/windows.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool has(const sb_option_set *sweep, sb_option_id id)
{
    return sweep->of[id].count > 0;
}

static void drop(sb_option_set *sweep, sb_option_id id)
{
    sweep->of[id] = (sb_values){0};
}

/*
 * A file displaces the axes that describe generated input, and is displaced in turn only where a
 * sweep overrides the defaults. Flags such as --n leave a sweep's file alone.
 */
static bool settle_input(sb_option_set *sweep, sb_error *error)
{
    const sb_values *input = &sweep->of[SB_AXIS_INPUT];
    if (input->level == SB_FROM_DEFAULTS && sweep->of[SB_AXIS_N].level == SB_FROM_SWEEP)
        drop(sweep, SB_AXIS_INPUT);

    if (!has(sweep, SB_AXIS_INPUT)) {
        drop(sweep, SB_OPTION_DIMENSION);
        return true;
    }
    for (sb_option_id id = 0; id < SB_AXIS_COUNT; id++) {
        if (!sb_axis_table[id].is_generated)
            continue;
        if (sweep->of[id].level == input->level)
            return sb_reject(error,
                             "%s: this cannot go with input, which brings its own data and shape",
                             sweep->of[id].place);
        drop(sweep, id);
    }
    return true;
}

bool sb_narrow_sweep(sb_option_set *sweep, sb_op op, sb_error *error)
{
    for (sb_option_id id = 0; id < SB_AXIS_COUNT; id++) {
        const sb_axis *axis = &sb_axis_table[id];
        if (!sb_axis_applies(axis, op))
            drop(sweep, id);
        else if (axis->is_required && !axis->is_generated && !has(sweep, id))
            return sb_reject(error, "%s: %s needs %s", sweep->place, sb_op_name(op),
                             sb_axis_name(axis));
    }
    return settle_input(sweep, error);
}

static uint64_t number_or(const sb_composer *composer, sb_option_id id, uint64_t otherwise)
{
    return composer->chosen[id] ? composer->chosen[id]->number : otherwise;
}

static const char *place_of(const sb_composer *composer, sb_option_id id)
{
    return composer->chosen[id] ? composer->sweep->of[id].place : composer->sweep->place;
}

static bool given_with_input(const sb_composer *composer, sb_option_id id)
{
    return composer->sweep->of[id].level == composer->sweep->of[SB_AXIS_INPUT].level;
}

/* A dtype that was meant for other sweeps gives way to the file's own. */
static bool adopt_header(sb_composer *composer, sb_case *subject, sb_error *error)
{
    const sb_array_header *header = &composer->input.header;
    const bool is_explicit = given_with_input(composer, SB_AXIS_DTYPE);
    /* NumPy has no bf16 of its own. */
    const bool reads_as_bf16 = composer->input.format == SB_NPY_FILE && subject->dtype == SB_BF16 &&
                               sb_types[header->dtype].bytes == 2 &&
                               (is_explicit || header->dtype != SB_F16);
    if (is_explicit && subject->dtype != header->dtype && !reads_as_bf16)
        return sb_reject(error, "%s holds %s, not %s; leave dtype out, or convert the file",
                         subject->input.name, sb_types[header->dtype].name,
                         sb_types[subject->dtype].name);
    if (header->is_opaque && !reads_as_bf16)
        return sb_reject(error, "%s holds 2-byte items of no NumPy type; give dtype bf16",
                         subject->input.name);

    subject->dtype = reads_as_bf16 ? SB_BF16 : header->dtype;
    composer->input_shape = header->shape;
    return !given_with_input(composer, SB_OPTION_SHAPE) ||
           sb_reject(error, "%s has its own shape; shape is for raw and text files",
                     subject->input.name);
}

static bool adopt_given_shape(sb_composer *composer, uint64_t *items, sb_error *error)
{
    const sb_values *extents = &composer->sweep->of[SB_OPTION_SHAPE];
    if (extents->count > SB_MOST_DIMENSIONS)
        return sb_reject(error, "the shape has over %d dimensions", SB_MOST_DIMENSIONS);
    sb_shape *shape = &composer->input_shape;
    for (shape->rank = 0; shape->rank < extents->count; shape->rank++)
        shape->extents[shape->rank] = extents->items[shape->rank].number;
    return sb_count_items(shape, items, error);
}

static bool adopt_raw(sb_composer *composer, const sb_case *subject, sb_error *error)
{
    if (!composer->chosen[SB_AXIS_DTYPE] || !has(composer->sweep, SB_OPTION_SHAPE))
        return sb_reject(error,
                         "%s is not a .npy or .safetensors file, nor numbers as text; to read it "
                         "as raw binary, give dtype and shape",
                         subject->input.name);
    uint64_t items = 0;
    if (!adopt_given_shape(composer, &items, error))
        return false;
    const sb_type *type = &sb_types[subject->dtype];
    return items * type->bytes == composer->input.bytes ||
           sb_reject(error, "%s has %" PRIu64 " bytes, but that shape of %s takes %" PRIu64,
                     subject->input.name, composer->input.bytes, type->name, items * type->bytes);
}

/* Text has no dtype of its own, so it is read once for each that is asked for. */
static bool survey_text(sb_composer *composer, sb_case *subject, sb_error *error)
{
    const char *path = subject->input.path;
    sb_text_table *table = &composer->table;
    const bool is_new = composer->table_dtypes == 0;
    if (!composer->chosen[SB_AXIS_DTYPE]) {
        if (is_new && !sb_read_text_table(path, NULL, NULL, 0, table, error))
            return false;
        subject->dtype = table->dtype;
    }
    if (!(composer->table_dtypes & 1U << subject->dtype) &&
        !sb_read_text_table(path, &sb_types[subject->dtype], NULL, 0, table, error))
        return false;
    composer->table_dtypes |= 1U << subject->dtype;
    if (is_new && table->heading_count > 0)
        sb_note("%s: %" PRIu64 " line%s of headings skipped", subject->input.name,
                table->heading_count, sb_plural(table->heading_count));
    return true;
}

/* As for numpy.loadtxt, a single row or column has one dimension. */
static bool adopt_text(sb_composer *composer, sb_case *subject, sb_error *error)
{
    const sb_text_table *table = &composer->table;
    const char *name = subject->input.name;
    uint64_t items = 0;
    if (!adopt_given_shape(composer, &items, error))
        return false;
    if (sb_asks_for_characters(&composer->input, subject->dtype, items))
        return true;
    if (!survey_text(composer, subject, error))
        return false;
    const uint64_t count = table->rows * table->columns;
    if (has(composer->sweep, SB_OPTION_SHAPE) && items == count)
        return true;
    if (given_with_input(composer, SB_OPTION_SHAPE))
        return sb_reject(error,
                         "%s is text with %" PRIu64 " number%s, but that shape takes %" PRIu64
                         "; to read its bytes as raw binary, name it .bin",
                         name, count, sb_plural(count), items);
    if (table->doubt)
        return sb_reject(error,
                         "%s is ambiguous: %s. Save it with decimal points and no such marks or "
                         "header, or give shape %" PRIu64 "x%" PRIu64 " to read it as it stands",
                         name, table->doubt, table->rows, table->columns);
    composer->input_shape = table->rows == 1 || table->columns == 1
                                ? (sb_shape){1, {count}}
                                : (sb_shape){2, {table->rows, table->columns}};
    return true;
}

static bool adopt_file(sb_composer *composer, sb_case *subject, sb_error *error)
{
    if (sb_has_header(&composer->input))
        return adopt_header(composer, subject, error);
    return composer->input.format == SB_TEXT_FILE ? adopt_text(composer, subject, error)
                                                  : adopt_raw(composer, subject, error);
}

static bool fold_shape(sb_composer *composer, sb_case *subject, sb_error *error)
{
    const sb_shape *shape = &composer->input_shape;
    const int64_t rank = shape->rank;
    const int64_t axis = (int64_t)number_or(composer, SB_OPTION_DIMENSION, UINT64_MAX);
    if (rank == 0)
        return sb_reject(error, "%s holds a single number, with no axis to order along",
                         subject->input.name);
    if (axis < -rank || axis >= rank)
        return sb_reject(error, "%s has %" PRId64 " dimension%s, so it has no axis %" PRId64,
                         subject->input.name, rank, sb_plural(shape->rank), axis);

    composer->input_axis = (uint32_t)(axis < 0 ? axis + rank : axis);
    subject->rows = subject->inner = 1;
    for (uint32_t i = 0; i < shape->rank; i++) {
        if (i != composer->input_axis)
            *(i < composer->input_axis ? &subject->rows : &subject->inner) *= shape->extents[i];
    }
    subject->n = shape->extents[composer->input_axis];
    return true;
}

static bool apply_input(sb_composer *composer, sb_case *subject, sb_error *error)
{
    const sb_value *input = composer->chosen[SB_AXIS_INPUT];
    subject->dist = NULL;
    if (composer->input_path != input->path) {
        if (!sb_inspect_array_file(input->path, &composer->input, error))
            return false;
        composer->input_path = input->path;
        composer->table_dtypes = 0;
    }
    return adopt_file(composer, subject, error) && fold_shape(composer, subject, error);
}

/* The offsets decide the rows. The keys are the input's, or rows x n, or just enough. */
static bool apply_offsets_file(sb_composer *composer, sb_case *subject, sb_error *error)
{
    if (composer->offsets_path != subject->segments.path) {
        sb_offsets offsets;
        if (!sb_read_offsets(subject->segments.path, &offsets, error))
            return false;
        composer->offsets_path = subject->segments.path;
        composer->offset_count = offsets.count;
        composer->first_offset = (uint64_t)offsets.values[0];
        composer->last_offset = (uint64_t)offsets.values[offsets.count - 1];
        free(offsets.values);
    }
    if (!subject->input.name && !composer->chosen[SB_AXIS_N])
        subject->items = composer->last_offset;
    if (composer->last_offset > subject->items)
        return sb_reject(error,
                         "%s reaches offset %" PRIu64 ", but there are only %" PRIu64 " keys",
                         subject->segments.name, composer->last_offset, subject->items);
    subject->gap_items = subject->items - (composer->last_offset - composer->first_offset);
    subject->rows = composer->offset_count - 1;
    subject->n = subject->items / SB_MAX(subject->rows, 1);
    return true;
}

static bool apply_segments(sb_composer *composer, sb_case *subject, sb_error *error)
{
    if (subject->inner != 1)
        return sb_reject(error, "ragged rows cannot have an inner extent above 1");
    if (subject->segments.path)
        return apply_offsets_file(composer, subject, error);
    subject->gap_items = 2 * sb_generated_gap(subject);
    return true;
}

static bool count_items(const sb_case *subject, uint64_t n, uint64_t *items, sb_error *error)
{
    return sb_count_items(&(sb_shape){3, {subject->rows, n, subject->inner}}, items, error);
}

static bool apply_shape(sb_composer *composer, sb_case *subject, sb_error *error)
{
    const char *place = composer->sweep->place;
    if (composer->chosen[SB_AXIS_INPUT]) {
        if (!apply_input(composer, subject, error))
            return sb_raise_at(error, "%s", place_of(composer, SB_AXIS_INPUT));
    } else if (!composer->chosen[SB_AXIS_N] && !subject->segments.path) {
        return sb_reject(error, "%s: n is missing; give n, or a file as input", place);
    }
    if (!count_items(subject, subject->n, &subject->items, error))
        return sb_raise_at(error, "%s", place_of(composer, SB_AXIS_N));
    if (subject->segments.name && !apply_segments(composer, subject, error))
        return sb_raise_at(error, "%s", place_of(composer, SB_AXIS_SEGMENTS));

    uint64_t output_items = 0;
    return sb_keeps_too_many(subject) || count_items(subject, subject->k, &output_items, error) ||
           sb_raise_at(error, "%s", place_of(composer, SB_AXIS_K));
}

bool sb_keeps_too_many(const sb_case *subject)
{
    return subject->k > subject->n && !subject->segments.name;
}

static sb_shape squeezed(const sb_shape *shape, uint32_t left_out)
{
    sb_shape rest = {0};
    for (uint32_t i = 0; i < shape->rank; i++) {
        if (i != left_out && shape->extents[i] != 1)
            rest.extents[rest.rank++] = shape->extents[i];
    }
    return rest;
}

/* A transposed array has the right count, but would give rows each other's windows. */
static bool check_window_shape(const sb_composer *composer, const sb_case *subject,
                               const char *path, sb_error *error)
{
    sb_array_file file;
    if (!sb_inspect_array_file(path, &file, error))
        return false;
    if (!subject->input.name || !sb_has_header(&file))
        return true;
    const sb_shape rows = squeezed(&composer->input_shape, composer->input_axis);
    const sb_shape given = squeezed(&file.header.shape, UINT32_MAX);
    return rows.rank < 2 || given.rank < 2 ||
           memcmp(rows.extents, given.extents, sizeof rows.extents) == 0 ||
           sb_reject(error,
                     "%s is not shaped like the rows of %s; give it their shape, or one dimension",
                     path, subject->input.name);
}

static bool check_window_files(sb_composer *composer, const sb_case *subject, sb_error *error)
{
    static const sb_option_id ids[] = {SB_AXIS_LENGTHS, SB_AXIS_STARTS};
    for (size_t i = 0; i < SB_COUNT(ids); i++) {
        const sb_axis *axis = &sb_axis_table[ids[i]];
        const sb_value value = sb_get_axis(subject, axis);
        sb_window_file *known = &composer->window_files[i];
        if (!value.path)
            continue;
        if (value.path != known->path || subject->rows != known->rows) {
            *known = (sb_window_file){value.path, subject->rows};
            if (!sb_check_window_file(value.path, sb_axis_name(axis), subject->rows,
                                      &known->greatest, error) ||
                !check_window_shape(composer, subject, value.path, error))
                return sb_raise_at(error, "%s", place_of(composer, ids[i]));
        }
        if ((uint64_t)known->greatest > subject->n) {
            sb_note("%s holds %s of up to %" PRId64 ", which are clamped to n = %" PRIu64,
                    value.text, sb_axis_name(axis), known->greatest, subject->n);
            known->greatest = 0; /* once is enough */
        }
    }
    return true;
}

/* A default may depend on the shape, which a file has only now given. */
static bool settle_defaults(const sb_composer *composer, sb_case *subject, sb_error *error)
{
    for (sb_option_id id = 0; id < SB_AXIS_COUNT; id++) {
        const sb_axis *axis = &sb_axis_table[id];
        const sb_value *chosen = composer->chosen[id];
        const bool is_implied = chosen && axis->implied && chosen->number == axis->implied(subject);
        if (is_implied || (!chosen && axis->usual_for))
            sb_set_axis(subject, axis, sb_usual_value(subject, axis));
        else if (chosen && axis->implied && chosen->number == 0 && !chosen->text)
            return sb_reject(error, "%s: 0 is too small; the default is %" PRIu64,
                             place_of(composer, id), axis->implied(subject));
    }
    return true;
}

bool sb_compose_case(sb_composer *composer, sb_case *subject, sb_error *error)
{
    *subject = (sb_case){0};
    for (sb_option_id id = 0; id < SB_AXIS_COUNT; id++) {
        const sb_axis *axis = &sb_axis_table[id];
        const sb_value *chosen = composer->chosen[id];
        if (chosen && sb_is_size_axis(axis) && !sb_check_size(axis, chosen->number, error))
            return sb_raise_at(error, "%s", place_of(composer, id));
        sb_set_axis(subject, axis, chosen ? *chosen : sb_usual_value(subject, axis));
    }
    size_t blamed = 0;
    if (!apply_shape(composer, subject, error) || !settle_defaults(composer, subject, error))
        return false;
    if (sb_keeps_too_many(subject))
        return true;
    if (!sb_check_axes(subject, &blamed, error))
        return sb_raise_at(error, "%s", place_of(composer, blamed));
    if (!check_window_files(composer, subject, error))
        return false;
    return subject->index_bytes >= sb_default_index_bytes(subject) ||
           sb_reject(error, "%s: i32 cannot index rows of 2^31 keys or more; use i64",
                     place_of(composer, SB_AXIS_INDEX));
}

bool sb_compose_only_case(sb_option_set *options, sb_composer *composer, sb_case *subject,
                          sb_error *error)
{
    *composer = (sb_composer){.sweep = options};
    if (!sb_narrow_sweep(options, (sb_op)options->of[SB_AXIS_OP].items->number, error))
        return false;
    for (sb_option_id id = 0; id < SB_CROSSED_COUNT; id++)
        composer->chosen[id] = options->of[id].items;
    return sb_compose_case(composer, subject, error) &&
           (!sb_keeps_too_many(subject) ||
            sb_reject(error, "%s: %" PRIu64 " is more than n, the %" PRIu64 " keys along the axis",
                      place_of(composer, SB_AXIS_K), subject->k, subject->n));
}
