/* What a command is, and the arguments that it is given. */
#ifndef SB_CLI_COMMAND_H
#define SB_CLI_COMMAND_H

#include "base/text.h"
#include "config/options.h"

#include <stdio.h>

typedef struct sb_flag {
    const char *spellings;
    const char *placeholder; /* NULL for a switch */
    const char *help;
    bool (*check)(const char *value, sb_error *error); /* or NULL */
} sb_flag;

/* Flags that several commands share. */
#define SB_DEFAULT_STORE "results/sortbench.db"
// clang-format off
#define SB_FLAG_DB {"db", "FILE", "the store (default " SB_DEFAULT_STORE ")"}
#define SB_FLAG_PLUGIN {"plugin|plugins", "PATH", "also load this plugin, or this folder of them"}
#define SB_FLAG_DEVICE {"device", "D", "a number or part of a name, as 1, H100 or vulkan:0"}
#define SB_FLAG_LABEL {"label", "L", "a name for this run", sb_check_label}
#define SB_FLAG_COMMIT {"commit", "ID", "the commit to record (default: git's HEAD here)"}
// clang-format on

/* Refuses a label that could not be told from a run's id, or from `all`. */
bool sb_check_label(const char *label, sb_error *error);

typedef struct sb_arguments sb_arguments;

typedef struct sb_command {
    const char *name;
    const char *operands; /* for the usage line, such as "[CONFIG]" */
    const char *summary;
    const char *example;
    const sb_flag *flags; /* ends in an entry with no spellings */
    uint64_t options;     /* those from the option table that it takes as flags too */
    size_t least_operands;
    size_t most_operands;
    bool passes_rest_on; /* words after "--" go to `rest`, and not to the operands */
    /* A command that has already said why it failed may leave the error's text empty. */
    bool (*run)(const sb_arguments *arguments, sb_error *error);
} sb_command;

struct sb_arguments {
    const sb_command *command;
    sb_strings words; /* everything after the command's name, as given */
    sb_strings operands;
    sb_strings rest;
    sb_strings *flag_values; /* by the flag's place in the command's list */
    sb_option_set options;
    bool wants_help;
};

/* Free the arguments whether or not this succeeds. */
bool sb_parse_arguments(const sb_command *command, int count, char **words, sb_arguments *arguments,
                        sb_error *error);
void sb_arguments_free(sb_arguments *arguments);

/* `name` must be one of the command's flags. A repeated flag's last value wins. */
const char *sb_flag_value(const sb_arguments *arguments, const char *name, const char *otherwise);
const sb_strings *sb_flag_values(const sb_arguments *arguments, const char *name);
bool sb_flag_given(const sb_arguments *arguments, const char *name);
/* The place of the flag's value in `choices` (see sb_choose); 0 if it is not given. */
bool sb_flag_choice(const sb_arguments *arguments, const char *name, const char *const *choices,
                    size_t *chosen, sb_error *error);

/* These leave the value as it is if the flag is not given. A duration may be 0, for none. */
bool sb_flag_count(const sb_arguments *arguments, const char *name, uint64_t least, uint64_t most,
                   uint64_t *count, sb_error *error);
bool sb_flag_duration(const sb_arguments *arguments, const char *name, double *seconds,
                      sb_error *error);

static inline const char *sb_store_path(const sb_arguments *arguments)
{
    return sb_flag_value(arguments, "db", SB_DEFAULT_STORE);
}

/* The whole command line, quoted so that a shell reads it back the same. */
const char *sb_command_line(const sb_arguments *arguments);
/* Writes one word for a shell, in quotes if it needs them. */
void sb_print_shell_word(FILE *stream, const char *word);
/* Writes " --FLAG VALUE" for each value, likewise. */
void sb_print_flags(FILE *stream, const char *flag, const sb_strings *values);

void sb_print_command_help(const sb_command *command, FILE *stream);

#endif
