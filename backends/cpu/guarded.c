/* Allocations between pages that cannot be touched. */
#include "device.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* It costs only address space, and a stray index may be off by far more than a page. */
enum { MARGIN_BYTES = 64 << 20 };
/* Buffers too small for huge pages take turns in ranges of one size, which saves the page faults.
 */
enum { SHARED_RANGE_BYTES = (8 << 20) - (64 << 10) };

static size_t range_bytes(size_t bytes)
{
    return (bytes < SHARED_RANGE_BYTES ? SHARED_RANGE_BYTES : bytes) + 2 * (size_t)MARGIN_BYTES;
}

static char *take_range(sb_device *device, size_t bytes)
{
    if (bytes <= SHARED_RANGE_BYTES && device->spare_count > 0)
        return device->spare_ranges[--device->spare_count];
    char *range = mmap(NULL, range_bytes(bytes), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (range == MAP_FAILED)
        return NULL;
    cpu_advise_huge_pages(range + MARGIN_BYTES, bytes);
    return range;
}

sb_status cpu_allocate_guarded(sb_device *device, uint64_t bytes, sb_buffer *buffer,
                               sb_message *message)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t mapped = (bytes + page - 1) / page * page;
    char *range = take_range(device, mapped);
    if (range) {
        *buffer = (sb_buffer){
            .data = range + MARGIN_BYTES, .handle = range + MARGIN_BYTES, .bytes = mapped};
        if (mprotect(buffer->data, mapped, PROT_READ | PROT_WRITE) == 0)
            return SB_OK;
        cpu_release_guarded(device, buffer);
    }
    return sb_fail(message, SB_OUT_OF_MEMORY, "the host refused %" PRIu64 " bytes", bytes);
}

void cpu_release_guarded(sb_device *device, const sb_buffer *buffer)
{
    char *range = (char *)buffer->data - MARGIN_BYTES;
    if (buffer->bytes <= SHARED_RANGE_BYTES && device->spare_count < MOST_SPARE_RANGES &&
        mprotect(buffer->data, buffer->bytes, PROT_NONE) == 0)
        device->spare_ranges[device->spare_count++] = range;
    else
        (void)munmap(range, range_bytes(buffer->bytes));
}

void cpu_drop_spare_ranges(sb_device *device)
{
    while (device->spare_count > 0)
        (void)munmap(device->spare_ranges[--device->spare_count], range_bytes(0));
}

sb_status cpu_protect(sb_device *device, const sb_buffer *buffer, uint32_t read_only,
                      sb_message *message)
{
    (void)device;
    if (mprotect(buffer->data, buffer->bytes, read_only ? PROT_READ : PROT_READ | PROT_WRITE) != 0)
        return sb_fail(message, SB_OUT_OF_MEMORY, "the host refused to change a mapping");
    return SB_OK;
}
