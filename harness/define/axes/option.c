#include "axes/option.h"

#include "base/files.h"
#include "base/names.h"
#include "base/output.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

SB_PARSER(sb_parse_choice)
{
    sb_suggestion suggestion = {.typed = text};
    const sb_choice *choice = option->choices;
    while (choice->spellings && !sb_is_spelling(text, choice->spellings))
        sb_offer(&suggestion, choice++->spellings);
    if (!choice->spellings)
        return sb_reject_unknown(&suggestion, option->what, error);
    *value = (sb_value){choice->number, .text = sb_main_spelling(choice->spellings)};
    return true;
}

SB_PARSER(sb_parse_path)
{
    while (sb_starts_with(text, "./") && text[2] && text[2] != '/')
        text += 2; /* so that both spellings name one case */
    value->text = sb_intern(text);
    value->path = folder && text[0] != '/' ? sb_intern_format("%s/%s", folder, text) : value->text;
    return sb_protect_file("the input", sb_split_path(value->path).path, error);
}

static bool parse_kind(const sb_option *option, const char *text, sb_value *value, sb_error *error)
{
    size_t kind = 0;
    if (sb_is_spelling(text, "none|dense"))
        return true;
    if (option->takes_sizes && sb_is_digits(text)) {
        value->text = sb_intern(text);
        return true;
    }
    if (!sb_choose(text, option->kinds, option->what, &kind, error))
        return false;
    value->text = sb_main_spelling(option->kinds[kind]);
    return true;
}

bool sb_is_kind(const sb_option *option, const char *text)
{
    return option->kinds && parse_kind(option, text, &(sb_value){0}, &(sb_error){0});
}

SB_PARSER(sb_parse_kind_or_path)
{
    if (parse_kind(option, text, value, error))
        return true;
    if (!sb_parse_path(option, text, folder, value, error))
        return false;
    /* A file that is named like a kind keeps its "./", so that its case's name can be read back. */
    if (sb_is_kind(option, value->text))
        value->text = sb_intern_format("./%s", value->text);
    /* Only a bare word that names no file is taken for a misspelt kind. */
    if (strpbrk(text, "./") || access(value->path, F_OK) == 0)
        return true;
    if (!sb_ends_with(error->text, "?"))
        SB_ADD_TEXT(error->text, "%s, none, or a file", option->takes_sizes ? ", a size" : "");
    return false;
}

const sb_choice *sb_find_choice(const sb_option *option, uint64_t number)
{
    for (const sb_choice *choice = option->choices; choice && choice->spellings; choice++) {
        if (choice->number == number)
            return choice;
    }
    return NULL;
}
