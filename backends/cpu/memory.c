/* Allocations, and the passes over them. */
#include "device.h"
#include "threaded.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 256,
    PAGE_BYTES = 4096,
    SMALLEST_PAGE_ALIGNED = 1 << 20,
    SMALLEST_MAPPING = 8 << 20 /* below it, malloc's reuse saves more faults than huge pages do */
};

void cpu_advise_huge_pages(void *data, size_t bytes)
{
    if (bytes >= SMALLEST_MAPPING)
        (void)madvise(data, bytes, MADV_HUGEPAGE);
}

static char *map_pages(size_t bytes)
{
    char *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return NULL;
    cpu_advise_huge_pages(data, bytes);
    return data;
}

static void *take_from_heap(size_t bytes)
{
    const size_t alignment = bytes < SMALLEST_PAGE_ALIGNED ? ALIGNMENT : PAGE_BYTES;
    void *data = NULL;
    return posix_memalign(&data, alignment, bytes) == 0 ? data : NULL;
}

sb_status cpu_allocate(sb_device *device, uint64_t bytes, sb_buffer *buffer, sb_message *message)
{
    allocation *block = malloc(sizeof *block);
    if (block) {
        *block = (allocation){device->allocations, NULL, bytes, bytes >= SMALLEST_MAPPING};
        block->data = block->mapped ? map_pages(bytes) : take_from_heap(bytes);
    }
    if (!block || !block->data) {
        free(block);
        return sb_fail(message, SB_OUT_OF_MEMORY, "the host refused %" PRIu64 " bytes", bytes);
    }
    device->allocations = block;
    *buffer = (sb_buffer){.data = block->data, .handle = block->data, .bytes = bytes};
    return SB_OK;
}

void cpu_release(sb_device *device, const sb_buffer *buffer)
{
    allocation **link = &device->allocations;
    while (*link && (*link)->data != buffer->handle)
        link = &(*link)->next;
    allocation *block = *link;
    if (!block)
        return;
    *link = block->next;
    if (block->mapped)
        (void)munmap(block->data, block->bytes);
    else
        free(block->data);
    free(block);
}

static sb_status timed_copy(const sb_device *device, void *to, const void *from, size_t bytes,
                            double *nanoseconds)
{
    const double start = now_nanoseconds();
    threaded_copy(to, from, bytes, device->cores);
    if (nanoseconds)
        *nanoseconds = now_nanoseconds() - start;
    return SB_OK;
}

sb_status cpu_upload(sb_device *device, const sb_buffer *to, const void *from, double *nanoseconds,
                     sb_message *message)
{
    (void)message;
    return timed_copy(device, to->data, from, to->bytes, nanoseconds);
}

sb_status cpu_download(sb_device *device, void *to, const sb_buffer *from, double *nanoseconds,
                       sb_message *message)
{
    (void)message;
    return timed_copy(device, to, from->data, from->bytes, nanoseconds);
}

sb_status cpu_copy(sb_device *device, const sb_buffer *to, const sb_buffer *from,
                   double *nanoseconds, sb_message *message)
{
    (void)message;
    return timed_copy(device, to->data, from->data, from->bytes, nanoseconds);
}

sb_status cpu_fill(sb_device *device, const sb_buffer *to, uint8_t byte, sb_message *message)
{
    (void)device;
    (void)message;
    const size_t pieces = count_pieces(to->bytes);
#pragma omp parallel for schedule(static) if (pieces >= FEWEST_THREADED_PIECES)
    for (size_t piece = 0; piece < pieces; piece++)
        memset((char *)to->data + piece * PIECE_BYTES, byte, piece_length(to->bytes, piece));
    return SB_OK;
}

/* One word of each cache line brings in the whole line. */
static void read_lines(const volatile uint64_t *words, size_t bytes)
{
    enum { WORDS_PER_LINE = 8 };
    for (size_t word = 0; word < bytes / sizeof *words; word += WORDS_PER_LINE)
        (void)words[word];
}

sb_status cpu_read(sb_device *device, const sb_buffer *from, double *nanoseconds,
                   sb_message *message)
{
    (void)device;
    (void)message;
    const uint64_t *words = from->data;
    const size_t pieces = count_pieces(from->bytes);
    const double start = now_nanoseconds();
#pragma omp parallel for schedule(static) if (pieces >= FEWEST_THREADED_PIECES)
    for (size_t piece = 0; piece < pieces; piece++)
        read_lines(words + piece * (PIECE_BYTES / sizeof *words), piece_length(from->bytes, piece));
    if (nanoseconds)
        *nanoseconds = now_nanoseconds() - start;
    return SB_OK;
}
