#include "cli/command.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/sizes.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The number of flags, if none has this name. */
static size_t find_flag(const sb_command *command, const char *name)
{
    size_t place = 0;
    while (command->flags[place].spellings &&
           !sb_is_spelling(name, command->flags[place].spellings))
        place++;
    return place;
}

static bool reject_flag(const sb_command *command, const char *name, sb_error *error)
{
    sb_suggestion suggestion = {.typed = name};
    for (const sb_flag *flag = command->flags; flag->spellings; flag++)
        sb_offer(&suggestion, flag->spellings);
    for (size_t id = 0; id < SB_OPTION_COUNT; id++) {
        if (command->options & SB_OPTION(id))
            sb_offer(&suggestion, sb_option_at(id)->spellings);
    }
    if (sb_is_near(&suggestion))
        return sb_reject(error, "unknown flag '--%.200s'; did you mean '--%s'?", name,
                         suggestion.nearest);
    return sb_reject(error, "unknown flag '--%.200s'; see `sortbench %s --help`", name,
                     command->name);
}

/* Longer numbers are dates and short commits, which no store's ids reach. */
bool sb_check_label(const char *label, sb_error *error)
{
    enum { LONGEST_ID = 6 };
    if (strcmp(label, "all") == 0)
        return sb_reject(error, "'all' means every run; choose another label");
    const size_t digits = strspn(label, "0123456789");
    return label[digits] || digits > LONGEST_ID ||
           sb_reject(error, "'%s' would be taken for a run's id; add a word, as in build-%s", label,
                     label);
}

typedef struct argument_parser {
    sb_arguments *arguments;
    size_t next_word;
    size_t values_left;
} argument_parser;

static const char *next_value(argument_parser *parser)
{
    const sb_strings *words = &parser->arguments->words;
    if (parser->next_word == words->count || strncmp(words->items[parser->next_word], "--", 2) == 0)
        return NULL;
    return words->items[parser->next_word++];
}

static bool parse_flag(argument_parser *parser, const char *word, sb_error *error)
{
    sb_arguments *arguments = parser->arguments;
    const sb_command *command = arguments->command;
    word += word[1] == '-' ? 2 : 1;
    const char *name = sb_intern_format("%.*s", (int)strcspn(word, "="), word);
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;

    const size_t place = find_flag(command, name);
    const sb_flag *flag = &command->flags[place];
    const sb_option_id id = sb_find_option(name, command->options);
    if (!flag->spellings && id == SB_OPTION_COUNT)
        return reject_flag(command, name, error);

    const bool is_switch = flag->spellings && !flag->placeholder;
    if (is_switch && value)
        return sb_reject(error, "--%s takes no value", name);
    if (!is_switch && !value)
        value = next_value(parser);
    if (!is_switch && (!value || !value[0]))
        return sb_reject(error, "--%s needs a value", name);

    if (flag->check && !flag->check(value, error))
        return sb_raise_at(error, "--%s", name);
    if (flag->spellings) {
        sb_add_string(&arguments->flag_values[place], value);
        return true;
    }
    const sb_source source = {SB_FROM_FLAGS, sb_intern_format("--%s", name), NULL,
                              &parser->values_left};
    return sb_add_values(&arguments->options, id, value, &source, error);
}

static bool check_operands(const sb_arguments *arguments, sb_error *error)
{
    const sb_command *command = arguments->command;
    const sb_strings *operands = &arguments->operands;
    if (operands->count < command->least_operands)
        return sb_reject(error, "usage: sortbench %s %s; for example: %s", command->name,
                         command->operands, command->example);
    if (operands->count > command->most_operands)
        return sb_reject(error,
                         "unexpected argument '%s'; a list takes commas and no spaces, and a glob "
                         "takes quotes (see `sortbench %s --help`)",
                         operands->items[command->most_operands], command->name);
    return true;
}

bool sb_parse_arguments(const sb_command *command, int count, char **words, sb_arguments *arguments,
                        sb_error *error)
{
    *arguments = (sb_arguments){
        .command = command,
        .words = {(const char **)words, (size_t)count},
        .flag_values = sb_allocate_zeroed(find_flag(command, ""), sizeof(sb_strings)),
    };
    argument_parser parser = {arguments, 0, 2 * (size_t)SB_MOST_CASES};
    bool flags_ended = false;
    while (parser.next_word < arguments->words.count) {
        const char *word = words[parser.next_word++];
        if (flags_ended || word[0] != '-' || word[1] == '\0') {
            sb_strings *list =
                flags_ended && command->passes_rest_on ? &arguments->rest : &arguments->operands;
            sb_add_string(list, word);
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (sb_is_spelling(word, "--help|-h")) {
            arguments->wants_help = true;
            return true;
        } else if (!parse_flag(&parser, word, error)) {
            return false;
        }
    }
    return check_operands(arguments, error);
}

void sb_arguments_free(sb_arguments *arguments)
{
    for (size_t place = 0; arguments->command->flags[place].spellings; place++)
        free((void *)arguments->flag_values[place].items);
    free(arguments->flag_values);
    free((void *)arguments->operands.items);
    free((void *)arguments->rest.items);
    sb_option_set_free(&arguments->options);
}

const sb_strings *sb_flag_values(const sb_arguments *arguments, const char *name)
{
    const size_t place = find_flag(arguments->command, name);
    if (!arguments->command->flags[place].spellings)
        abort();
    return &arguments->flag_values[place];
}

const char *sb_flag_value(const sb_arguments *arguments, const char *name, const char *otherwise)
{
    const sb_strings *values = sb_flag_values(arguments, name);
    return values->count > 0 ? values->items[values->count - 1] : otherwise;
}

bool sb_flag_given(const sb_arguments *arguments, const char *name)
{
    return sb_flag_values(arguments, name)->count > 0;
}

bool sb_flag_choice(const sb_arguments *arguments, const char *name, const char *const *choices,
                    size_t *chosen, sb_error *error)
{
    const char *value = sb_flag_value(arguments, name, NULL);
    *chosen = 0;
    return !value || sb_choose(value, choices, name, chosen, error) ||
           sb_raise_at(error, "--%s", name);
}

bool sb_flag_count(const sb_arguments *arguments, const char *name, uint64_t least, uint64_t most,
                   uint64_t *count, sb_error *error)
{
    const char *text = sb_flag_value(arguments, name, NULL);
    if (text && !sb_parse_size(text, count, error))
        return sb_raise_at(error, "--%s", name);
    return !text || (*count >= least && *count <= most) ||
           sb_reject(error, "--%s: it must be from %" PRIu64 " to %" PRIu64, name, least, most);
}

bool sb_flag_duration(const sb_arguments *arguments, const char *name, double *seconds,
                      sb_error *error)
{
    const char *text = sb_flag_value(arguments, name, NULL);
    if (text && strcmp(text, "0") == 0)
        *seconds = 0;
    else if (text && !sb_parse_duration(text, seconds, error))
        return sb_raise_at(error, "--%s", name);
    return true;
}

void sb_print_shell_word(FILE *stream, const char *word)
{
    bool is_plain = word[0] != '\0';
    for (const char *letter = word; *letter; letter++)
        is_plain &= isalnum((unsigned char)*letter) || strchr("-_+=.,/:@%", *letter);
    if (is_plain) {
        fputs(word, stream);
        return;
    }
    fputc('\'', stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    }
    fputc('\'', stream);
}

void sb_print_flags(FILE *stream, const char *flag, const sb_strings *values)
{
    for (size_t i = 0; i < values->count; i++) {
        fprintf(stream, " --%s ", flag);
        sb_print_shell_word(stream, values->items[i]);
    }
}

const char *sb_command_line(const sb_arguments *arguments)
{
    sb_draft draft;
    FILE *stream = sb_begin_draft(&draft);
    fprintf(stream, "sortbench %s", arguments->command->name);
    for (size_t i = 0; i < arguments->words.count; i++) {
        fputc(' ', stream);
        sb_print_shell_word(stream, arguments->words.items[i]);
    }
    return sb_finish_draft(&draft);
}
