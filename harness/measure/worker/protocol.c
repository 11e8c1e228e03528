#include "worker/protocol.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

void sb_set_reply(sb_reply *reply, sb_outcome outcome, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reply->outcome = outcome;
    vsnprintf(reply->message.text, sizeof reply->message.text, format, arguments);
    va_end(arguments);
}

enum { MOST_STRINGS = 5 + 2 * SB_AXIS_COUNT };

/* Where each of a request's pointers lies. Gives their number. */
static size_t list_strings(size_t offsets[MOST_STRINGS])
{
    size_t count = 0;
    offsets[count++] = offsetof(sb_request, plugin);
    offsets[count++] = offsetof(sb_request, name);
    offsets[count++] = offsetof(sb_request, device.cache_directory);
    offsets[count++] = offsetof(sb_request, trial.save.values);
    offsets[count++] = offsetof(sb_request, trial.save.indices);
    SB_FOR_EACH_AXIS (axis) {
        const bool has_strings = axis->kind == SB_FIELD_TEXT || axis->kind == SB_FIELD_FILE;
        for (size_t at = 0; has_strings && at < axis->bytes; at += sizeof(char *))
            offsets[count++] = offsetof(sb_request, trial.subject) + axis->offset + at;
    }
    return count;
}

static bool transfer(int channel, char *bytes, size_t size, bool is_sending)
{
    while (size > 0) {
        const ssize_t moved =
            is_sending ? send(channel, bytes, size, MSG_NOSIGNAL) : recv(channel, bytes, size, 0);
        if (moved < 0 && errno == EINTR)
            continue;
        if (moved <= 0)
            return false;
        bytes += moved;
        size -= (size_t)moved;
    }
    return true;
}

bool sb_send_frame(int channel, const void *head, size_t head_size, const void *body,
                   size_t body_size)
{
    const uint64_t size = head_size + body_size;
    char *frame = sb_allocated(malloc(sizeof size + size));
    memcpy(frame, &size, sizeof size);
    memcpy(frame + sizeof size, head, head_size);
    if (body_size > 0)
        memcpy(frame + sizeof size + head_size, body, body_size);
    const bool ok = transfer(channel, frame, sizeof size + size, true);
    free(frame);
    return ok;
}

bool sb_receive_frame(int channel, sb_frame *frame)
{
    uint64_t size = 0;
    if (!transfer(channel, (char *)&size, sizeof size, false) || size > 64 * SB_MIB)
        return false;
    *frame = (sb_frame){size, sb_allocate_zeroed(size, 1)};
    if (transfer(channel, frame->bytes, frame->size, false))
        return true;
    free(frame->bytes);
    return false;
}

bool sb_send_request(int channel, const sb_request *request)
{
    char *strings = NULL;
    size_t size = 0;
    FILE *stream = sb_allocated(open_memstream(&strings, &size));
    size_t string_fields[MOST_STRINGS];
    for (size_t i = 0, count = list_strings(string_fields); i < count; i++) {
        const char *string = *(const char *const *)((const char *)request + string_fields[i]);
        if (string)
            fwrite(string, 1, strlen(string) + 1, stream);
    }
    fclose(stream);
    const bool ok = sb_send_frame(channel, request, sizeof *request, strings, size);
    free(strings);
    return ok;
}

bool sb_receive_request(int channel, sb_request *request)
{
    sb_frame frame;
    if (!sb_receive_frame(channel, &frame))
        return false;
    memcpy(request, frame.bytes, sizeof *request);

    /* The sender's pointers say only which strings follow. */
    const char *next = frame.bytes + sizeof *request;
    size_t string_fields[MOST_STRINGS];
    for (size_t i = 0, count = list_strings(string_fields); i < count; i++) {
        const char **field = (const char **)((char *)request + string_fields[i]);
        if (*field) {
            *field = sb_intern(next);
            next += strlen(next) + 1;
        }
    }
    free(frame.bytes);
    return true;
}

typedef union descriptor_message {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} descriptor_message;

bool sb_send_descriptor(int channel, const char *text, int descriptor)
{
    descriptor_message control = {.bytes = {0}};
    control.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof descriptor), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    const struct msghdr message = {.msg_iov = &(struct iovec){(void *)text, strlen(text)},
                                   .msg_iovlen = 1,
                                   .msg_control = control.bytes,
                                   .msg_controllen = sizeof control.bytes};
    return sendmsg(channel, &message, MSG_NOSIGNAL) > 0;
}

static sb_step *map_step(int descriptor)
{
    void *step = mmap(NULL, sizeof(sb_step), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return step == MAP_FAILED ? NULL : step;
}

sb_step *sb_share_step(int channel)
{
    const int descriptor = memfd_create("sortbench-step", MFD_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    const bool is_sent =
        ftruncate(descriptor, sizeof(sb_step)) == 0 && sb_send_descriptor(channel, "s", descriptor);
    sb_step *step = is_sent ? map_step(descriptor) : NULL;
    close(descriptor);
    return step;
}

sb_step *sb_receive_step(int channel)
{
    char text = 0;
    descriptor_message control = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){&text, 1},
                             .msg_iovlen = 1,
                             .msg_control = control.bytes,
                             .msg_controllen = sizeof control.bytes};
    if (recvmsg(channel, &message, 0) != 1 || control.header.cmsg_type != SCM_RIGHTS)
        return NULL;
    int descriptor = -1;
    memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    sb_step *step = map_step(descriptor);
    close(descriptor);
    return step;
}

void sb_set_step(sb_step *step, const char *doing, bool is_kernel_code, double extra_seconds)
{
    step->number++;
    step->is_kernel_code = is_kernel_code;
    step->extra_seconds = extra_seconds;
    const size_t length = strnlen(doing, sizeof step->doing - 1);
    memcpy(step->doing, doing, length);
    step->doing[length] = '\0';
}
