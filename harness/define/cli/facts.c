#include "cli/facts.h"

#include <string.h>

const char *sb_describe_commit(const sb_arguments *arguments)
{
    const char *commit = sb_flag_value(arguments, "commit", NULL);
    if (commit)
        return commit;

    // NOLINTNEXTLINE(cert-env33-c): the command is a constant
    FILE *git = popen("git describe --always --dirty --abbrev=64 --exclude='*' 2>/dev/null", "re");
    char line[128];
    if (git && fgets(line, sizeof line, git))
        commit = sb_intern(sb_trim(line));
    if (git)
        pclose(git);
    return commit;
}

sb_run_facts sb_facts_of(const sb_arguments *arguments, const sb_config *config,
                         const sb_settings *settings)
{
    static const char mark[] = "-dirty";
    const char *commit = sb_describe_commit(arguments);
    const bool is_dirty = commit && sb_ends_with(commit, mark);
    return (sb_run_facts){
        .kind = arguments->command->name,
        .command_line = sb_command_line(arguments),
        .label = sb_flag_value(arguments, "label", NULL),
        .commit = is_dirty ? sb_intern_format("%.*s", (int)(strlen(commit) - strlen(mark)), commit)
                           : commit,
        .is_dirty = is_dirty,
        .config_name = config->name,
        .config_text = config->text,
        .settings = *settings,
    };
}

sb_filters sb_filters_of(const sb_arguments *arguments)
{
    return (sb_filters){{sb_flag_values(arguments, "run"), &arguments->operands},
                        sb_flag_values(arguments, "device"),
                        &arguments->options};
}
