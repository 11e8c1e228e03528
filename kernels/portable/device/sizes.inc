// Sizes of the on-chip arrays that several kernels have.

#if HAS_SUBGROUPS
#define PARTIAL_SUMS (GROUP_SIZE / LANES)
#else
#define PARTIAL_SUMS (GROUP_SIZE + GROUP_SIZE / 16u)
#endif

// Kernels that use these have at most DIGITS threads, and each thread owns a run of digits.
#define DIGITS_PER_THREAD (DIGITS / GROUP_SIZE)
#define OWN_DIGIT(turn) (THREAD * DIGITS_PER_THREAD + (turn))

// See ranking.inc.
#define WARP_SIZE (LANES > 1u ? LANES : EMULATED_WARP)
#define WARPS (GROUP_SIZE / WARP_SIZE)
#define RANKING_COUNTERS (WARPS * DIGITS > TILE ? WARPS * DIGITS : TILE)

// See buckets.inc.
#define CELLS CAPACITY
#define MAP_WORDS (CELLS > 0u ? CELLS : 1u)
#define CELLS_PER_THREAD (CELLS / GROUP_SIZE)

// See listing.inc.
#define CHECKED_SLOTS (ITEMS + 2u) // an odd number of words, against bank conflicts
#define LIST_COUNTERS ((WARPS + 1u) / 2u * CAPACITY)
