/* Passes over host memory, spread over threads where the length repays waking them. */
#ifndef SORTBENCH_BACKENDS_CPU_THREADED_H
#define SORTBENCH_BACKENDS_CPU_THREADED_H

#include <stddef.h>
#include <string.h>

enum { PIECE_BYTES = 1 << 19, FEWEST_THREADED_PIECES = 8 };

static inline size_t count_pieces(size_t bytes)
{
    return (bytes + PIECE_BYTES - 1) / PIECE_BYTES;
}

static inline size_t piece_length(size_t bytes, size_t piece)
{
    const size_t rest = bytes - piece * PIECE_BYTES;
    return rest < PIECE_BYTES ? rest : PIECE_BYTES;
}

/* One long range for each thread, so that memcpy can choose its streaming stores. */
static inline void threaded_copy(void *to, const void *from, size_t bytes, size_t threads)
{
    const size_t pieces = count_pieces(bytes);
    if (pieces < FEWEST_THREADED_PIECES) {
        memcpy(to, from, bytes);
        return;
    }
    const size_t shares = threads < pieces ? threads : pieces;
#pragma omp parallel for schedule(static)
    for (size_t share = 0; share < shares; share++) {
        const size_t begin = pieces * share / shares * PIECE_BYTES;
        const size_t end = share + 1 < shares ? pieces * (share + 1) / shares * PIECE_BYTES : bytes;
        memcpy((char *)to + begin, (const char *)from + begin, end - begin);
    }
}

#endif
