#include "results/result.h"

#include "base/text.h"

#include <string.h>

const char *const sb_outcome_names[SB_OUTCOME_COUNT] = {
    [SB_OUTCOME_OK] = "ok",       [SB_OUTCOME_WRONG] = "wrong",
    [SB_OUTCOME_CRASH] = "crash", [SB_OUTCOME_HANG] = "hang",
    [SB_OUTCOME_ERROR] = "error", [SB_OUTCOME_UNSUPPORTED] = "unsupported",
};

sb_outcome sb_outcome_named(const char *status)
{
    sb_outcome outcome = 0;
    while (outcome < SB_OUTCOME_COUNT &&
           !(status && strcmp(status, sb_outcome_names[outcome]) == 0))
        outcome++;
    return outcome;
}

void sb_add_note(sb_message *notes, const char *format, ...)
{
    sb_message note;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    SB_ADD_TEXT(notes->text, "%s%s", notes->text[0] ? "; " : "", note.text);
}
