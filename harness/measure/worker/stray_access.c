#include "worker/stray_access.h"

#include "base/memory.h"

#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static sb_launcher *watched;
static struct sigaction earlier_action;

/* False if the address is near none of the buffers. */
static bool describe(uintptr_t address, sb_message *step)
{
    const sb_arrays all = sb_arrays_of(watched);
    uint64_t nearest = 64 * SB_MIB;
    for (size_t i = 0; i < SB_COUNT(all.of); i++) {
        const uintptr_t start = (uintptr_t)all.of[i]->data.data;
        const uintptr_t end = start + all.of[i]->data.bytes;
        const uint64_t distance =
            address < start ? start - address : SB_MAX(address + 1, end) - end;
        if (start == end || distance >= nearest)
            continue;
        nearest = distance;
        if (distance == 0)
            snprintf(step->text, sizeof step->text, "writing to %s (read-only)", all.of[i]->name);
        else
            snprintf(step->text, sizeof step->text, "reaching %" PRIu64 " byte%s %s %s", distance,
                     sb_plural(distance), address < start ? "before" : "past the end of",
                     all.of[i]->name);
    }
    return step->text[0] != '\0';
}

/* An access to one of these buffers is the kernel's own, so it holds no lock of the C library. */
static void report(int number, siginfo_t *information, void *context)
{
    static atomic_flag is_reported = ATOMIC_FLAG_INIT;
    (void)context;
    sb_message step = {{0}};
    if (!describe((uintptr_t)information->si_addr, &step)) {
        sigaction(number, &earlier_action, NULL);
        if (information->si_code <= 0)
            raise(number);
        return;
    }
    while (atomic_flag_test_and_set(&is_reported))
        pause();
    sb_enter_kernel(step.text);
    signal(number, SIG_DFL);
}

void sb_watch_for_stray_access(sb_launcher *launcher)
{
    if (!launcher->workload->placement.guard_page || !sb_has_host_pointers(launcher->device))
        return;
    watched = launcher;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = report, .sa_flags = SA_SIGINFO},
              &earlier_action);
}

void sb_stop_watching_for_stray_access(void)
{
    if (watched)
        sigaction(SIGSEGV, &earlier_action, NULL);
    watched = NULL;
}
