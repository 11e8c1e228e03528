#include "axes/axes.h"

#include "base/names.h"
#include "input/distributions.h"
#include "input/offsets.h"
#include "input/windows.h"

static SB_PARSER(parse_op)
{
    sb_suggestion suggestion = {.typed = text};
    for (sb_op op = 0; op < SB_OP_COUNT; op++) {
        if (sb_is_spelling(text, sb_ops[op].spellings)) {
            *value = (sb_value){op, .text = sb_op_name(op)};
            return true;
        }
        sb_offer(&suggestion, sb_ops[op].spellings);
    }
    return sb_reject_unknown(&suggestion, "op", error);
}

static SB_PARSER(parse_dtype)
{
    sb_dtype dtype = 0;
    if (!sb_parse_dtype(text, &dtype, error))
        return false;
    *value = (sb_value){dtype, .text = sb_types[dtype].name};
    return true;
}

static SB_PARSER(parse_dist)
{
    sb_chosen_distribution chosen;
    if (!sb_parse_distribution(text, &chosen, error))
        return false;
    value->text = chosen.name;
    return true;
}

static uint64_t usual_direction(const sb_case *subject)
{
    return sb_selects(subject->op);
}

static uint64_t usual_payload(const sb_case *subject)
{
    return sb_has_payload(subject->op) ? 4 : 0;
}

static uint64_t implied_end_bit(const sb_case *subject)
{
    return 8 * (uint64_t)sb_types[subject->dtype].bytes;
}

static uint64_t implied_stride(const sb_case *subject)
{
    return subject->n * subject->inner;
}

static uint64_t implied_out_stride(const sb_case *subject)
{
    return (sb_selects(subject->op) ? subject->k : subject->n) * subject->inner;
}

#define FIELD(name) offsetof(sb_case, name), sizeof((sb_case){0}.name)
#define NEEDS(bit) .capability = (bit), .capability_name = #bit
// clang-format off
#define CHOICES(noun, ...) sb_parse_choice, noun, (const sb_choice[]){__VA_ARGS__, {0}}

const sb_axis sb_axis_table[SB_AXIS_COUNT] = {
    [SB_AXIS_OP] = {
        {"op|ops|operation", "OP", "sort, pairs, argsort or topk", parse_op},
        FIELD(op), SB_FIELD_NAMED_NUMBER, "op", .is_fixed = true, .is_required = true},
    [SB_AXIS_INPUT] = {
        {"input|inputs", "FILE", "keys from .npy, .safetensors[:NAME], text or raw", sb_parse_path},
        FIELD(input), SB_FIELD_FILE, "input"},
    [SB_AXIS_DTYPE] = {
        {"dtype|dtypes|type", "TYPE", "u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f32 f64 (default f32)",
         parse_dtype},
        FIELD(dtype), SB_FIELD_NAMED_NUMBER, "dtype", .is_fixed = true, .usual = SB_F32},
    [SB_AXIS_DIST] = {
        {"dist|dists|distribution|distributions", "NAME",
         "see `sortbench list distributions` (default uniform)", parse_dist},
        FIELD(dist), SB_FIELD_TEXT, "dist", .is_fixed = true, .is_generated = true,
        .usual_text = "uniform"},
    [SB_AXIS_SEGMENTS] = {
        {"segments", "KIND", "ragged rows: uniform, powerlaw, gaps, edges, a file of offsets, or none",
         sb_parse_kind_or_path, "kind of segments", .kinds = sb_segment_kinds},
        FIELD(segments), SB_FIELD_FILE, "segments", .label = "segments", .usual_label = "dense"},
    [SB_AXIS_LENGTHS] = {
        {"lengths", "KIND", "of each row's window: full, most, uniform, octaves, short, causal, edges, a size, a file, or none",
         sb_parse_kind_or_path, "kind of lengths", .kinds = sb_length_kinds, .takes_sizes = true},
        FIELD(lengths), SB_FIELD_FILE, "lengths", NEEDS(SB_TAKES_LENGTHS), .label = "lengths",
        .usual_label = "no lengths"},
    [SB_AXIS_STARTS] = {
        {"starts", "KIND", "of each row's window: uniform, edges, a size, a file, or none",
         sb_parse_kind_or_path, "kind of starts", .kinds = sb_start_kinds, .takes_sizes = true},
        FIELD(starts), SB_FIELD_FILE, "starts", NEEDS(SB_TAKES_STARTS), .label = "starts",
        .usual_label = "no starts"},
    [SB_AXIS_DIRECTION] = {
        {"direction|order", "DIR", "asc or desc (default asc; desc for topk)",
         CHOICES("direction", {"asc|ascending|smallest|up", false, "ascending"},
                              {"desc|descending|largest|down", true, "descending"})},
        FIELD(descending), SB_FIELD_NAMED_NUMBER, "direction", .is_fixed = true,
        .usual_for = usual_direction},
    [SB_AXIS_SORTED] = {
        {"sorted", "ORDER", "whether top-k output is in order: true (default), false, or by index",
         CHOICES("order", {"false|no|off|0", SB_UNSORTED, "unsorted", .word = "unsorted"},
                          {"true|yes|on|1", SB_SORTED_BY_KEY},
                          {"index|indices", SB_SORTED_BY_INDEX, "index order",
                           NEEDS(SB_TAKES_INDEX_ORDER), .is_stored_by_name = true})},
        FIELD(sorted), SB_FIELD_NUMBER, "sorted", .features = SB_SELECTS, .usual = true,
        .usual_label = "sorted", .unusual_odds = 5},
    [SB_AXIS_OUTPUTS] = {
        {"outputs|output", "WHICH", "both (default), or indices alone, for topk and argsort",
         CHOICES("outputs", {"both", false}, {"indices|index", true, "indices only"})},
        FIELD(indices_only), SB_FIELD_NAMED_NUMBER, "outputs", .features = SB_HAS_INDICES,
        NEEDS(SB_TAKES_INDICES_ONLY), .usual_label = "both outputs", .unusual_odds = 3},
    [SB_AXIS_INDEX] = {
        {"index", "TYPE", "i32 or i64 (default i32 where n fits)",
         CHOICES("index type", {"i32|int32|int|32|4", 4}, {"i64|int64|long|64|8", 8, "i64 index"})},
        FIELD(index_bytes), SB_FIELD_NUMBER, "index_bytes", .features = SB_HAS_INDICES,
        .usual_for = sb_default_index_bytes, .usual_label = "default index", .unusual_odds = 3},
    [SB_AXIS_PAYLOAD] = {
        {"payload", "BYTES", "4 or 8, for pairs (default 4)",
         CHOICES("payload size", {"4|u32|i32|f32|uint32|int32", 4},
                                 {"8|u64|i64|f64|uint64|int64", 8, "8-byte payload"})},
        FIELD(payload_bytes), SB_FIELD_NUMBER, "payload_bytes", .features = SB_HAS_PAYLOAD,
        .usual_for = usual_payload, .usual_label = "4-byte payload", .unusual_odds = 3},
    [SB_AXIS_BEGIN_BIT] = {
        {"begin-bit", "BIT", "the lowest bit that orders unsigned keys (default 0)"},
        FIELD(begin_bit), SB_FIELD_NUMBER, "begin_bit", .most = 64, NEEDS(SB_TAKES_BIT_RANGE),
        .label = "begin-bit"},
    [SB_AXIS_END_BIT] = {
        {"end-bit", "BIT", "one past the highest such bit (default all, the key's width)",
         .word_for_zero = "all"},
        FIELD(end_bit), SB_FIELD_NUMBER, "end_bit", .most = 64, .implied = implied_end_bit,
        NEEDS(SB_TAKES_BIT_RANGE), .label = "end-bit",
        .usual_label = "every high bit"},
    [SB_AXIS_THREADS] = {
        {"threads", "SIZE", "host threads for CPU kernels (default 0, all)", .word_for_zero = "all"},
        FIELD(threads), SB_FIELD_NUMBER, "threads", .most = 4096, .label = "threads (0 is all)",
        .usual_label = "all threads"},
    [SB_AXIS_STRIDE] = {
        {"stride", "SIZE", "elements from one row's start to the next in the input (default n)"},
        FIELD(stride), SB_FIELD_NUMBER, "stride", .implied = implied_stride,
        NEEDS(SB_TAKES_STRIDE), .label = "stride", .usual_label = "packed input"},
    [SB_AXIS_OUT_STRIDE] = {
        {"out-stride", "SIZE", "the same in the outputs (default k, or n for a sort)"},
        FIELD(out_stride), SB_FIELD_NUMBER, "out_stride", .implied = implied_out_stride,
        NEEDS(SB_TAKES_OUT_STRIDE), .label = "out-stride",
        .usual_label = "packed output"},
    [SB_AXIS_INNER] = {
        {"inner", "SIZE", "the last extent of (rows, n, inner) (default 1)"},
        FIELD(inner), SB_FIELD_NUMBER, "inner", .is_fixed = true, .is_generated = true, .usual = 1,
        .label = "inner (stride, in keys)"},
    [SB_AXIS_ROWS] = {
        {"rows|batch", "SIZE", "rows, each ordered by itself (default 1)"},
        FIELD(rows), SB_FIELD_NUMBER, "rows", .is_fixed = true, .is_generated = true, .usual = 1,
        .label = "rows"},
    [SB_AXIS_N] = {
        {"n", "SIZE", "keys in a row: 1e6, 2^20+1, 64Ki, or a range 2^10..2^28:x4"},
        FIELD(n), SB_FIELD_NUMBER, "n", .is_fixed = true, .is_required = true, .is_generated = true,
        .label = "n (keys in a row)"},
    [SB_AXIS_K] = {
        {"k", "SIZE", "keys that top-k keeps, 0 to n"},
        FIELD(k), SB_FIELD_NUMBER, "k", .is_fixed = true, .is_required = true,
        .features = SB_SELECTS, .label = "k (keys kept)"},
};
// clang-format on
