#include "plan/named_case.h"

#include "axes/identity.h"
#include "axes/name.h"
#include "base/names.h"
#include "base/sizes.h"
#include "plan/compose.h"

static bool parse_value(sb_option_id id, const char *text, sb_value *value, sb_values *values,
                        sb_error *error)
{
    const sb_option *option = sb_option_at(id);
    *values = (sb_values){value, 1, SB_FROM_FLAGS, sb_main_spelling(option->spellings)};
    return (option->parse ? option->parse(option, text, NULL, value, error)
                          : sb_parse_size(text, &value->number, error)) ||
           sb_raise_at(error, "%s", values->place);
}

static bool check_digest(const sb_case *subject, const char *named, sb_error *error)
{
    const char *found = sb_short_digest(sb_digest_case_files(subject));
    return sb_same_name(named, found) ||
           sb_reject(error,
                     "its files have changed: their digest is now %s. To use them as they are, "
                     "leave out digest=%.16s",
                     found, named);
}

bool sb_parse_case(char *name, sb_case *subject, sb_error *error)
{
    const char *texts[SB_CROSSED_COUNT] = {0};
    const char *digest = NULL;
    if (!sb_split_case_name(name, texts, &digest, error))
        return false;

    /* A file has its own shape. The name's tells only whether it is ordered along the middle. */
    if (texts[SB_AXIS_INPUT]) {
        texts[SB_OPTION_DIMENSION] = texts[SB_AXIS_INNER] ? "1" : NULL;
        texts[SB_AXIS_ROWS] = texts[SB_AXIS_N] = texts[SB_AXIS_INNER] = NULL;
    }
    sb_value values[SB_CROSSED_COUNT] = {{0}};
    sb_option_set options = {.place = "the case"};
    for (sb_option_id id = 0; id < SB_CROSSED_COUNT; id++) {
        if (texts[id] && !parse_value(id, texts[id], &values[id], &options.of[id], error))
            return false;
    }
    sb_composer composer;
    return sb_compose_only_case(&options, &composer, subject, error) &&
           (!digest || check_digest(subject, digest, error));
}
