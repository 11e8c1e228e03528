#include "plugins/fork_server.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "plugins/spawn.h"
#include "worker/protocol.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#define SERVER_SCRIPT "libexec/workers.py"

/* The server ends when this closes, which is when the program does. */
static int server_channel = -1;

const char *sb_why_no_python(void)
{
    return access(sb_installed_path(SERVER_SCRIPT), R_OK) == 0
               ? NULL
               : "this build runs no Python kernels; `pip install` the repository, and use the "
                 "`sortbench` command that it gives";
}

static const char *interpreter(void)
{
    const char *named = getenv(SB_PYTHON_VARIABLE);
    return named && named[0] ? named : "python3";
}

static bool start_server(sb_error *error)
{
    const char *const words[] = {interpreter(), "-u", sb_installed_path(SERVER_SCRIPT),
                                 sb_intern_format("%d", getpid()), NULL};
    int ends[2];
    pid_t id = 0;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return sb_raise(error, SB_EXIT_MACHINE, "cannot start Python: %s", strerror(errno));
    const int failure = sb_spawn(words[0], words, ends[1], &id);
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return sb_raise(error, SB_EXIT_MACHINE,
                        "cannot run %s: %s; " SB_PYTHON_VARIABLE " can name an interpreter",
                        words[0], strerror(failure));
    }
    server_channel = ends[0];
    return true;
}

static bool receive_id(pid_t *id, sb_error *error)
{
    /* An import from a cluster's shared disk can take minutes. */
    enum { TICK_MILLISECONDS = 50, MOST_TICKS = 600 * 1000 / TICK_MILLISECONDS };
    struct pollfd answer = {server_channel, POLLIN};
    for (int tick = 0; tick < MOST_TICKS && poll(&answer, 1, TICK_MILLISECONDS) <= 0; tick++) {
        if (!sb_check_interrupt(error))
            return false;
    }
    return recv(server_channel, id, sizeof *id, MSG_DONTWAIT) == sizeof *id ||
           sb_raise(error, SB_EXIT_MACHINE, "%s did not start a worker for Python kernels",
                    interpreter());
}

bool sb_fork_worker(const char *script, int channel, pid_t *id, sb_error *error)
{
    if (server_channel < 0 && !start_server(error))
        return false;
    /* The worker's own parent exits at once, and leaves it to this process. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    /* If the server is gone, waiting for its answer says so. */
    sb_send_descriptor(server_channel, script, channel);
    const bool ok = receive_id(id, error);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return ok;
}
