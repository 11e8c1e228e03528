/* What the host tells each program. The host, GLSL and OpenCL C all read this file. */
#ifndef SORTBENCH_PORTABLE_ARGUMENTS_H
#define SORTBENCH_PORTABLE_ARGUMENTS_H

/* ---- For all programs --------------------------------------------------------------------- */

/* A launch's buffers. A program that needs no values or offsets renames their slots below. */
#define SOURCE_KEYS 0u
#define SOURCE_VALUES 1u
#define TARGET_KEYS 2u
#define TARGET_VALUES 3u
#define OFFSETS 4u
#define LENGTHS OFFSETS
#define TABLE 5u /* in scratch: what one launch leaves for the next */
#define STARTS 6u
#define BUFFER_COUNT 7u

#define MODE_DENSE 0u
#define MODE_RAGGED 1u /* lengths come from the offsets, and are cut to n */

#define BY_OFFSETS 0u  /* in place of an `inner`: each row starts at its offset */
#define WIDE_STRIDE 8u /* from this `inner` on, each 4-byte key has a memory sector to itself */
#define DIGIT_BITS 8u
#define DIGITS 256u

/* A program is compiled for a set of these. Code that it does not need would cost it registers. */
#define METHOD_PLAIN 1u       /* no strides; for radix also no 8-byte values, and nothing dropped */
#define METHOD_VALUES 2u      /* sorts: it can move values */
#define METHOD_GRID_STRIDE 4u /* sorts: a group can take several pieces, one after another */
#define METHOD_BUCKETS 8u     /* radix: the digits are those of a partition sort's buckets */
#define METHOD_SAMPLE 16u     /* partition: it can count the sample alone */
#define METHOD_BINS 32u       /* filter: candidates are sorted through bins */
#define METHOD_SHARING 64u    /* top-k: groups can share a row */
#define METHOD_TIES 128u      /* filter: candidates that tie are spread over bins by position */
#define METHOD_CHECKED 256u   /* radix: one atomic ranks a key; see ranking.inc */
#define METHOD_BACKWARDS 512u /* radix: its rounds go out of order, to test the check */
#define METHOD_PADDED 1024u   /* it heeds the flags and the gaps of its pass */
#define METHOD_BIT_RANGE 2048u   /* it heeds the bit range */
#define METHOD_INDEX_ORDER 4096u /* top-k: winners go out by rising position */
#define METHOD_RUNS 8192u        /* sample sort: it gathers its keys from the tiles' runs */
#define METHOD_SKEWED 16384u     /* sorts: it is quick even if most keys share a counter */
#define METHOD_GAP 32768u        /* filter: its bins leave out the gap that floats have at zero */
#define METHOD_ZEROS 65536u      /* partition: it can leave out zeros; see zeros.inc */
#define METHOD_UNSCANNED 131072u /* radix: the scatter adds up the tiles' counts itself */
#define METHOD_ANY_ORDER 262144u /* filter: it can leave the winners unsorted */

/* A pass's flags. */
#define HAS_LENGTHS 1u
#define HAS_STARTS 2u
#define KEEPS_START 4u       /* a window starts in the target where it does in the source */
#define DROPS_KEYS 8u        /* the target has only values */
#define PADS 16u             /* a short row's other places get the index -1 */
#define SKIPS_SHORT_ROWS 32u /* a row that is kept whole gets the indices 0, 1, 2 ... unread */

/* The rows that a launch reads and writes. */
STRUCT(Pass)
{
    u64 key_flip; /* the sign bit of signed integers, and every bit again if descending */

    u32 rows; /* counting each column of a strided tensor as a row */
    u32 n;    /* the source is (rows, n, source_inner) */
    u32 keep; /* the target is (rows, keep, target_inner); later places are dropped */
    u32 source_inner;
    u32 target_inner;

    /* Which work a group does: see rows.inc. */
    u32 first_group;
    u32 piece_length;
    u32 span;
    u32 shortest;
    u32 longest;

    /* Vulkan packs the rest, but for the gaps, into two words. */
    u64 key_infinity; /* 0 for integers */
    u32 mode;
    u32 key_bytes;
    u32 source_value_bytes; /* 0 makes a key's position its value */
    u32 target_value_bytes; /* 0 for bare keys */

    /* Only programs for padded calls read these, so they come last: see main.cl. */
    u32 flags;
    u32 begin_bit;
    u32 key_bits;   /* that give the order, from begin_bit up */
    u32 source_gap; /* elements between one (n, inner) slice and the next */
    u32 target_gap;
    u32 padding; /* rusticl 22 leaves what a compiler adds out of the size that it expects */
};

/* Program NAME's own arguments have the type NAME_arguments. Neither language has empty structs. */
#define no_arguments u32

#define fill_arguments no_arguments
#define pad_arguments no_arguments
#define transpose_arguments no_arguments
#define TRANSPOSED_ROWS 32u /* by one group */

/* ---- Bitonic and radix sorts -------------------------------------------------------------- */

STRUCT(packed_arguments)
{
    u32 row_bits; /* each row is padded to 2^row_bits places */
};
#define LEAST_ROW_BITS 2u
#define bitonic_rows_arguments packed_arguments
#define radix_rows_arguments packed_arguments

STRUCT(bitonic_tiles_arguments)
{
    u32 run_length; /* of the runs being merged; 0 sorts tiles of the source */
};

STRUCT(bitonic_step_arguments)
{
    u32 run_length;
    u32 stride;
};

STRUCT(radix_count_arguments)
{
    u32 shift; /* the digit's lowest bit */
};

STRUCT(radix_scan_arguments)
{
    u32 block_tiles; /* that one group counted */
    u32 thread_bits; /* 2^thread_bits threads share a digit */
};

STRUCT(radix_scatter_arguments)
{
    u32 shift;
    u32 block_tiles;
};

#define EMULATED_WARP 16u /* without subgroups: each of its threads has a bit of half a word */

/* ---- Sample sort -------------------------------------------------------------------------- */

STRUCT(drawing_arguments)
{
    u32 buckets; /* the most that a row gets */
    u32 seed;
};
#define sample_draw_arguments drawing_arguments
#define SAMPLE_LENGTHS SOURCE_VALUES /* how many draws each window has, for their sort */
#define sample_tally_arguments drawing_arguments

/* A lone window takes fewer steps if it is short. One row has no use for the gaps. */
#define LONGEST_TALLIED source_gap    /* the tally sorts it, in place of a sample */
#define LONGEST_SPLIT_ONCE target_gap /* later launches have this as their piece_length */
#define BUCKET_KEYS_OFFSET source_gap /* from the table: where the first split then writes */
#define BUCKET_VALUES_OFFSET target_gap

STRUCT(sample_arguments)
{
    u32 buckets;
    u32 batch_bits; /* a batch has 2^batch_bits buckets; 0 if one split makes them all */
};
#define sample_scan_arguments sample_arguments
#define sample_sort_arguments sample_arguments
#define sample_split_arguments sample_arguments

/* A row's tables: see runs.inc. It has no more batches than a batch has buckets. */
#define RUN_STARTS_FOR(parts) (((parts) + 16u) / 16u * 16u) /* and their end, in whole sectors */
#define RUN_START_BYTES(tiles, batches, bits)                                                      \
    (2u * ((bits) == 0u ? (tiles)*RUN_STARTS_FOR(batches)                                          \
                        : ((tiles) + (batches)) * RUN_STARTS_FOR(1u << (bits))))
#define SAMPLE_TABLE_BYTES(tiles, batches, bits)                                                   \
    (RUN_START_BYTES(tiles, batches, bits) +                                                       \
     ((bits) == 0u ? 0u : ((6u * (tiles) + 16u) * (batches) + 8u * (tiles) + 31u) / 32u * 32u))

    /* ---- Partition sort -----------------------------------------------------------------------
     */

#define PARTITION_STATE OFFSETS        /* the words below, and then the map */
#define PARTITION_COUNTS SOURCE_VALUES /* as partition_place reads them */
#define SPECIALS_LIST TARGET_VALUES    /* the positions of zeros and NaNs among bare keys */

#define STATE_LENGTH 0u /* a copy of the window's, since the state takes the slot of LENGTHS */
#define STATE_BUCKETS 1u
#define STATE_GAVE_UP 2u
#define STATE_FALLBACK_LENGTH 3u
#define STATE_INVERTED_LEAST 4u
#define STATE_GREATEST 5u
#define STATE_CROWDED 6u
#define STATE_SPECIALS 7u
#define STATE_NEGATIVES 8u
#define STATE_BATCH_BITS 9u
#define STATE_HOPELESS 10u /* nothing is counted, so partition_place gives up */
#define STATE_SAMPLED_ZEROS 11u
#define STATE_NEGATIVE_ZERO 12u /* the sample has one */
#define STATE_DROPPED 13u
#define STATE_WORDS 64u

#define MOST_BUCKETS 65536u
#define MOST_SPECIALS 8192u /* more than a bucket holds */
#define LATER_SPECIAL 0x80000000u
/* With 512 threads, these counts and the map together fill 48 KiB on chip. */
#define COUNT_WORDS_FOR(threads) (19u * (threads)-32u)
/* What a thread holds of an average bucket, which may so grow by 70% or more. */
#define AVERAGE_ITEMS_OF(items) ((items)*7u / 12u)
#define PLACED_PER_THREAD 4u /* buckets; the least group then takes the largest batch */
#define SETTLED_RUN 9u       /* see settling.inc; odd, against bank conflicts */
#define SAMPLE_RUN 8u        /* one memory sector */

STRUCT(partition_sample_arguments)
{
    u32 has_range; /* 0 finds the sample's range, and 1 counts the sample into the map's cells */
};

STRUCT(partition_map_arguments)
{
    u32 bucket_keys; /* on average */
    u32 batch_bits;
};

STRUCT(partition_count_arguments)
{
    u32 merged_bits; /* 2^merged_bits buckets share a count */
    u32 batch_bits;  /* the keys lie in batches of 2^batch_bits buckets; 0 if they do not yet */
};

STRUCT(partition_place_arguments)
{
    u32 merged_bits;
    u32 largest_count; /* that fits on chip in the end */
};

STRUCT(partition_scatter_arguments)
{
    u32 merged_bits; /* 2^merged_bits buckets make one part */
    u32 window_bits; /* a tile's parts lie in two aligned windows of 2^window_bits */
};

STRUCT(partition_finish_arguments)
{
    u32 most_crowded; /* buckets, before the sort gives up */
};

#define partition_search_arguments no_arguments
#define partition_restore_arguments no_arguments

/* ---- Top-k -------------------------------------------------------------------------------- */

STRUCT(argmax_arguments)
{
    u32 threads;     /* that share a row or a piece: a power of two */
    u32 reads_table; /* it reduces the pieces' results, and not keys */
};

STRUCT(subwarp_arguments)
{
    u32 size_bits; /* a sub-warp has 2^size_bits threads */
};
#define LEAST_SUBWARP 8u

STRUCT(shortlist_arguments)
{
    u32 strided_groups; /* a power of two */
    u32 pieces;         /* of each row */
};

STRUCT(filter_arguments)
{
    u32 phase; /* one of those below */
    u32 sorts;
};
#define FILTER_ROWS 0u
#define FILTER_LISTS 1u
#define FILTER_GUESS 2u /* the phases up to here are a plan's first */
#define FILTER_MERGE 3u
#define FILTER_PIECES 4u
#define FILTER_POOL 5u
#define FILTER_RECORDS SOURCE_VALUES /* see stream.inc */
/* The longest list leaves room for fewer bins in 48 KiB on chip. */
#define FILTER_BINS_FOR(capacity) ((capacity) <= 4096u ? (capacity) / 2u : 1536u)

STRUCT(select_count_arguments)
{
    u32 digit_number; /* from the top; one past the last only settles that */
};

STRUCT(collect_arguments)
{
    u32 writes_lengths;
};
#define select_rows_arguments collect_arguments
#define select_collect_arguments collect_arguments
#define SELECT_HISTOGRAMS SOURCE_VALUES   /* for each row and digit; zero at first */
#define SELECT_LENGTHS SOURCE_VALUES      /* how many winners each window has, for their sort */
#define SELECT_RECORD_WORDS (DIGITS + 8u) /* for each piece: its digit counts, then its state */

#endif
