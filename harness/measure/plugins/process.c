#include "plugins/process.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "plugins/fork_server.h"
#include "plugins/spawn.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* An exec, since a GPU context does not survive a fork. */
static bool spawn_worker(int channel, pid_t *id, sb_error *error)
{
    const char *const words[] = {sb_program_path(), SB_WORKER_FLAG,
                                 sb_intern_format("%d", getpid()), NULL};
    /* This stays the same executable even if a rebuild has replaced the file. */
    const int failure = sb_spawn("/proc/self/exe", words, channel, id);
    return !failure ||
           sb_raise(error, SB_EXIT_MACHINE, "cannot start a worker: %s", strerror(failure));
}

static void forget(sb_process *process)
{
    close(process->channel);
    if (process->step)
        munmap(process->step, sizeof *process->step);
    *process = (sb_process){0};
}

static bool start(sb_process *process, sb_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return sb_raise(error, SB_EXIT_MACHINE, "cannot start a worker: %s", strerror(errno));
    sb_catch_interrupts();
    sb_step *step = sb_share_step(ends[0]);
    const bool ok =
        (step || sb_raise(error, SB_EXIT_MACHINE, "cannot start a worker: %s", strerror(errno))) &&
        (process->script ? sb_fork_worker(process->script, ends[1], &process->id, error)
                         : spawn_worker(ends[1], &process->id, error));
    process->channel = ends[0];
    process->step = step;
    close(ends[1]);
    if (!ok)
        forget(process);
    return ok;
}

/* Leaves it unreaped, so that its id cannot be reused before it is killed. */
static bool has_ended(const sb_process *process, siginfo_t *ending)
{
    ending->si_pid = 0;
    return waitid(P_PID, (id_t)process->id, ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           ending->si_pid != 0;
}

static bool wait_for_end(const sb_process *process, double seconds, siginfo_t *ending)
{
    const double deadline = sb_seconds_now() + seconds;
    while (!has_ended(process, ending)) {
        if (sb_seconds_now() > deadline)
            return false;
        usleep(500);
    }
    return true;
}

/* A process stuck inside a driver can outlast SIGKILL. It is then left behind. */
static void kill_process(sb_process *process)
{
    siginfo_t ending;
    kill(-process->id, SIGKILL);
    if (wait_for_end(process, 30, &ending))
        waitpid(process->id, NULL, 0);
    forget(process);
}

void sb_dismiss_process(const sb_process *process)
{
    if (process->id)
        shutdown(process->channel, SHUT_RDWR);
}

void sb_stop_process(sb_process *process)
{
    if (!process->id)
        return;
    siginfo_t ending;
    sb_dismiss_process(process);
    wait_for_end(process, 20, &ending);
    kill_process(process);
}

void sb_suit_process(sb_process *process, const char *plugin)
{
    const char *script = sb_is_script(plugin) ? plugin : NULL;
    if (!script != !process->script) {
        sb_stop_process(process);
        process->script = script;
    }
}

/* A kernel may have written over the text. */
static const char *doing(const sb_process *process)
{
    return sb_intern_format("%.*s", (int)sizeof process->step->doing, process->step->doing);
}

/*
 * A scheduler that stops a job signals its processes in turn, and the worker may be first. That is
 * no fault of the kernel's, so this waits for the program's own signal. False if it came.
 */
static bool was_meant_for_worker(const siginfo_t *ending, sb_error *error)
{
    enum { GRACE_SECONDS = 2 };
    const bool was_stopped = ending->si_code == CLD_KILLED &&
                             (ending->si_status == SIGTERM || ending->si_status == SIGINT);
    const double deadline = sb_seconds_now() + (was_stopped ? GRACE_SECONDS : 0);
    while (sb_check_interrupt(error)) {
        if (sb_seconds_now() >= deadline)
            return true;
        usleep(1000);
    }
    return false;
}

static bool report_death(const sb_process *process, sb_reply *reply, sb_error *error)
{
    siginfo_t ending = {0};
    wait_for_end(process, 5, &ending);
    if (!was_meant_for_worker(&ending, error))
        return false;
    if (ending.si_code == CLD_KILLED || ending.si_code == CLD_DUMPED)
        sb_set_reply(reply, SB_OUTCOME_CRASH, "killed by signal %d (%s) while %s", ending.si_status,
                     strsignal(ending.si_status), doing(process));
    else
        sb_set_reply(reply, SB_OUTCOME_CRASH, "the worker exited with code %d while %s",
                     ending.si_status, doing(process));
    reply->is_tainted = true;
    return true;
}

typedef enum wait_result { READABLE, GONE, LATE, INTERRUPTED } wait_result;

/*
 * Each new step restarts the deadline, which is left in `seconds`. It counts its own waiting and
 * not the clock, so that being suspended is not taken for a hang.
 */
static wait_result wait_for_reply(const sb_process *process, sb_deadlines deadlines,
                                  double *seconds, sb_error *error)
{
    enum { TICK_MILLISECONDS = 50 };
    const sb_step *step = process->step;
    uint64_t last_number = step->number;
    for (uint64_t ticks = 1;; ticks++) {
        struct pollfd channel = {process->channel, POLLIN};
        const int ready = poll(&channel, 1, TICK_MILLISECONDS);
        siginfo_t ending;
        if (!sb_check_interrupt(error))
            return INTERRUPTED;
        if (ready > 0)
            return READABLE;
        if (has_ended(process, &ending))
            return GONE;
        *seconds = step->extra_seconds +
                   (step->is_kernel_code ? deadlines.kernel_seconds : deadlines.harness_seconds);
        const uint64_t number = step->number;
        ticks = number == last_number ? ticks : 0;
        last_number = number;
        if ((double)(ticks * TICK_MILLISECONDS) > 1000 * *seconds)
            return LATE;
    }
}

static bool receive_reply(const sb_process *process, sb_response *response)
{
    sb_frame frame;
    if (!sb_receive_frame(process->channel, &frame))
        return false;
    const bool is_whole = frame.size >= sizeof response->reply;
    if (is_whole) {
        memcpy(&response->reply, frame.bytes, sizeof response->reply);
        response->body_size = frame.size - sizeof response->reply;
        response->body = sb_allocate_zeroed(response->body_size, 1);
        memcpy(response->body, frame.bytes + sizeof response->reply, response->body_size);
    }
    free(frame.bytes);
    return is_whole;
}

static bool await_reply(const sb_process *process, sb_deadlines deadlines, sb_response *response,
                        sb_error *error)
{
    double seconds = 0;
    const wait_result waited = wait_for_reply(process, deadlines, &seconds, error);
    if (waited == LATE) {
        sb_set_reply(&response->reply, SB_OUTCOME_HANG,
                     "no answer for %s while %s; if it is only slow, raise --timeout",
                     sb_duration_text(seconds * 1e9).text, doing(process));
        response->reply.is_tainted = true;
    }
    if (waited == GONE || (waited == READABLE && !receive_reply(process, response)))
        return report_death(process, &response->reply, error);
    return waited != INTERRUPTED;
}

bool sb_begin_asking(sb_process *process, const sb_request *request, sb_error *error)
{
    if (!process->id && !start(process, error))
        return false;

    sb_set_step(process->step, "starting", false, 0);
    /* If the worker is gone, waiting for its reply says how. */
    sb_send_request(process->channel, request);
    return true;
}

bool sb_finish_asking(sb_process *process, sb_deadlines deadlines, sb_response *response,
                      sb_error *error)
{
    *response = (sb_response){0};
    const bool answered = await_reply(process, deadlines, response, error);
    if (!answered || response->reply.is_tainted)
        kill_process(process);
    if (!answered || response->reply.stop_with == SB_EXIT_OK)
        return answered;

    free(response->body);
    response->body = NULL;
    return sb_raise(error, response->reply.stop_with, "%s", response->reply.message.text);
}

bool sb_ask(sb_process *process, const sb_request *request, sb_deadlines deadlines,
            sb_response *response, sb_error *error)
{
    *response = (sb_response){0};
    return sb_begin_asking(process, request, error) &&
           sb_finish_asking(process, deadlines, response, error);
}
