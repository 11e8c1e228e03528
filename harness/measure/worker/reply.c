#include "worker/reply.h"

#include "base/clock.h"

#include <fenv.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

bool sb_accept(sb_reply *reply, sb_status status)
{
    char *text = reply->message.text;
    if (status == SB_OK) {
        text[0] = '\0';
        return true;
    }
    text[sizeof reply->message.text - 1] = '\0';
    if (text[0] == '\0')
        sb_fail(&reply->message, status, "a hook returned status %u and no message", status);

    const bool is_limit = status == SB_UNSUPPORTED || status == SB_OUT_OF_MEMORY;
    const sb_outcome failure = status == SB_DEVICE_LOST ? SB_OUTCOME_CRASH : SB_OUTCOME_ERROR;
    reply->outcome = is_limit ? SB_OUTCOME_UNSUPPORTED : failure;
    reply->is_tainted |= !is_limit;
    return false;
}

bool sb_stop_with(sb_reply *reply, const sb_error *error)
{
    reply->stop_with = error->code;
    return sb_reply_with(reply, SB_OUTCOME_ERROR, "%s", error->text);
}

void sb_restore_process_state(void)
{
    static int threads;
    if (threads == 0)
        threads = omp_get_max_threads();
    omp_set_num_threads(threads);
    fesetenv(FE_DFL_ENV);
}

static sb_step *step;
static bool is_traced;

bool sb_start_reporting_steps(void)
{
    is_traced = getenv("SORTBENCH_TRACE");
    step = sb_receive_step(SB_WORKER_CHANNEL);
    return step;
}

/* Shows where a run's own time goes. */
static void trace(const char *next)
{
    static const char *doing;
    static double started;
    if (doing && next && strcmp(doing, next) == 0)
        return;
    const double now = sb_seconds_now();
    if (doing && now - started >= 1e-3)
        fprintf(stderr, "trace: %9.3f s  %s\n", now - started, doing);
    doing = next;
    started = now;
}

static void enter(const char *doing, bool is_kernel_code, double extra_seconds)
{
    if (is_traced)
        trace(doing);
    sb_set_step(step, doing, is_kernel_code, extra_seconds);
}

void sb_end_steps(void)
{
    if (is_traced)
        trace(NULL);
}

void sb_enter_harness(const char *doing)
{
    enter(doing, false, 0);
}

void sb_enter_kernel(const char *doing)
{
    enter(doing, true, 0);
}

void sb_enter_compiling_kernel(const char *doing, double extra_seconds)
{
    enter(doing, true, extra_seconds);
}
