/*
 * Evicts the live allocations line by line. Unlike reading a buffer larger than the cache, this
 * reaches every core's private caches, needs no memory, and costs little for a small case.
 */
#include "device.h"
#include "threaded.h"

#include <sys/mman.h>
#include <unistd.h>

enum { LINE_BYTES = 64, SMALLEST_PAGE = 4096 };

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>

static bool has_unordered_flush;

/* Asked once, because a hypervisor traps cpuid. */
__attribute__((constructor)) static void find_flush_instruction(void)
{
    unsigned features = 0;
    unsigned unused = 0;
    has_unordered_flush = __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) &&
                          (features & bit_CLFLUSHOPT);
}

__attribute__((target("clflushopt"))) static bool evict(char *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += LINE_BYTES) {
        if (has_unordered_flush)
            _mm_clflushopt(data + at);
        else
            _mm_clflush(data + at);
    }
    _mm_mfence();
    return true;
}
#elif defined(__aarch64__)
static bool evict(char *data, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        __asm__ volatile("dc civac, %0" : : "r"(data + at) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
    return true;
}
#else
static bool evict(char *data, size_t bytes)
{
    (void)data;
    (void)bytes;
    return false;
}
#endif

/* Flushing a page that was never touched would fault it in. */
static void evict_resident_pages(char *piece, size_t bytes, size_t page_bytes)
{
    unsigned char resident[PIECE_BYTES / SMALLEST_PAGE];
    if (mincore(piece, bytes, resident) != 0) {
        evict(piece, bytes);
        return;
    }
    for (size_t begin = 0; begin < bytes; begin += page_bytes) {
        size_t end = begin;
        while (end < bytes && (resident[end / page_bytes] & 1))
            end += page_bytes;
        if (end > begin)
            evict(piece + begin, (end < bytes ? end : bytes) - begin);
        begin = end;
    }
}

static void evict_mapping(const allocation *block)
{
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    const size_t pieces = count_pieces(block->bytes);
#pragma omp parallel for schedule(dynamic) if (pieces >= FEWEST_THREADED_PIECES)
    for (size_t piece = 0; piece < pieces; piece++)
        evict_resident_pages(block->data + piece * PIECE_BYTES, piece_length(block->bytes, piece),
                             page_bytes);
}

sb_status cpu_flush_cache(sb_device *device, sb_message *message)
{
    if (!evict(NULL, 0))
        return sb_fail(message, SB_UNSUPPORTED,
                       "the cache can be flushed only on x86-64 and AArch64: use --cache warm");
    for (const allocation *block = device->allocations; block; block = block->next) {
        if (block->mapped)
            evict_mapping(block);
        else
            evict(block->data, block->bytes);
    }
    return SB_OK;
}
