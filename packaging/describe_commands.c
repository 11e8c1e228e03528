/*
 * describe-commands TEMPLATE OUTPUT copies the man page or the completion script, with the line
 * that holds %COMMANDS% replaced from the command and option tables.
 */
#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/output.h"
#include "commands/commands.h"

#include <stdlib.h>
#include <string.h>

#define ADDRESS_OF(name) &sb_##name##_command,
static const sb_command *const commands[] = {SB_COMMANDS(ADDRESS_OF)};

typedef void (*flag_printer)(FILE *stream, const sb_flag *flag);

static void print_each_flag(FILE *stream, const sb_command *command, flag_printer print)
{
    for (const sb_flag *flag = command->flags; flag->spellings; flag++)
        print(stream, flag);
    for (size_t id = 0; id < SB_OPTION_COUNT; id++) {
        const sb_option *option = sb_option_at(id);
        if (command->options & SB_OPTION(id))
            print(stream, &(sb_flag){option->spellings, option->placeholder, option->help});
    }
}

/* Keeps roff from turning what a reader may copy into typographic characters. */
static void print_roff(FILE *stream, const char *markup, const char *text)
{
    static const char special[] = "\\-'`^~";
    static const char *const escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga", "\\(ha", "\\(ti"};
    fputs(markup, stream);
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(escapes[found - special], stream);
        else
            fputc(*text, stream);
    }
}

static void print_flag_paragraph(FILE *stream, const sb_flag *flag)
{
    print_roff(stream, "\n.TP\n\\fB\\-\\-", sb_main_spelling(flag->spellings));
    if (flag->placeholder)
        print_roff(stream, " \\fI", flag->placeholder);
    print_roff(stream, "\\fR\n\\&", flag->help);
}

static void print_man_sections(FILE *stream)
{
    for (size_t i = 0; i < SB_COUNT(commands); i++) {
        print_roff(stream, ".SS sortbench ", commands[i]->name);
        print_roff(stream, " ", commands[i]->operands);
        print_roff(stream, "\n", commands[i]->summary);
        print_roff(stream, ". For example:\n.IP\n.na\n.nh\n", commands[i]->example);
        fputs("\n.ad\n.hy", stream);
        print_each_flag(stream, commands[i], print_flag_paragraph);
        fputc('\n', stream);
    }
}

static void print_flag_word(FILE *stream, const sb_flag *flag)
{
    fprintf(stream, " --%s", sb_main_spelling(flag->spellings));
}

static void print_completion_cases(FILE *stream)
{
    fputs("    '') echo help --help --version", stream);
    for (size_t i = 0; i < SB_COUNT(commands); i++)
        fprintf(stream, " %s", commands[i]->name);
    for (size_t i = 0; i < SB_COUNT(commands); i++) {
        fprintf(stream, " ;;\n    %s) echo --help", commands[i]->name);
        print_each_flag(stream, commands[i], print_flag_word);
    }
    fputs(" ;;\n", stream);
}

static bool fill_template(const char *from, const char *to, sb_error *error)
{
    char *text = NULL;
    size_t length = 0;
    sb_output_file file;
    const bool ok =
        sb_read_file(from, SB_MIB, &text, &length, error) && sb_output_open(&file, to, error);
    for (char *rest = text; ok && rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        if (!strstr(line, "%COMMANDS%"))
            fprintf(file.stream, "%s\n", line);
        else if (sb_ends_with(from, ".bash"))
            print_completion_cases(file.stream);
        else
            print_man_sections(file.stream);
    }
    free(text);
    return ok && sb_output_finish(&file, error);
}

int main(int count, char **words)
{
    sb_error error = {.text = "usage: describe-commands TEMPLATE OUTPUT"};
    if (count == 3 && fill_template(words[1], words[2], &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.text);
    return EXIT_FAILURE;
}
