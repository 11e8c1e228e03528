/* Picks the command, and turns its error into a message and an exit code. */
#include "base/memory.h"
#include "base/names.h"
#include "commands/commands.h"
#include "worker/serve.h"

#include <signal.h>
#include <string.h>

#define ADDRESS_OF(name) &sb_##name##_command,
static const sb_command *const commands[] = {SB_COMMANDS(ADDRESS_OF)};

static void print_overview(FILE *stream)
{
    fputs("Usage: sortbench COMMAND [flags]\n\n"
          "Verifies and times sort and top-k kernels.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < SB_COUNT(commands); i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs(
        "\nExit codes: 0 all well, 1 a regression, 2 bad usage or input, 3 a kernel was wrong or\n"
        "failed, 4 nothing could run or the machine failed.\n\n"
        "`sortbench COMMAND --help` gives a command's flags, and `sortbench --version` the "
        "version.\n",
        stream);
}

static const sb_command *find_command(const char *name, sb_error *error)
{
    sb_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < SB_COUNT(commands); i++) {
        if (sb_same_name(name, commands[i]->name))
            return commands[i];
        sb_offer(&suggestion, commands[i]->name);
    }
    sb_reject_unknown(&suggestion, "command", error);
    return NULL;
}

static bool run_command(const sb_command *command, int count, char **words, sb_error *error)
{
    sb_arguments arguments;
    bool ok = sb_parse_arguments(command, count, words, &arguments, error);
    if (ok && arguments.wants_help)
        sb_print_command_help(command, stdout);
    else if (ok)
        ok = command->run(&arguments, error);
    sb_arguments_free(&arguments);
    return ok;
}

static bool dispatch(int count, char **words, sb_error *error)
{
    if (count == 0) {
        print_overview(stderr);
        return sb_reject(error, "a command is missing");
    }
    if (sb_is_spelling(words[0], "--version|version")) {
        puts("sortbench " SB_VERSION);
        return true;
    }

    const bool wants_help = sb_is_spelling(words[0], "--help|-h|help");
    if (wants_help && count == 1) {
        print_overview(stdout);
        return true;
    }
    const sb_command *command = find_command(words[wants_help], error);
    if (command && wants_help)
        sb_print_command_help(command, stdout);
    return command && (wants_help || run_command(command, count - 1, words + 1, error));
}

int main(int count, char **words)
{
    /* A file size limit then fails the write, as a full disk does. */
    signal(SIGXFSZ, SIG_IGN);
    if (count == 3 && strcmp(words[1], SB_WORKER_FLAG) == 0)
        return sb_serve(words[2]);

    sb_error error = {0};
    bool ok = dispatch(count - 1, words + 1, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && ok)
        ok = sb_raise(&error, SB_EXIT_MACHINE, "cannot write to standard output");
    if (!ok && error.text[0])
        fprintf(stderr, "sortbench: %s\n", error.text);
    return ok ? SB_EXIT_OK : (int)error.code;
}
