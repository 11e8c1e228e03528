#include "axes/name.h"

#include "base/files.h"
#include "base/names.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static void add_if_unusual(sb_case_name *name, const sb_case *subject, const sb_axis *axis)
{
    if (axis->is_fixed || sb_is_usual(subject, axis))
        return;
    const sb_value value = sb_get_axis(subject, axis);
    const sb_choice *choice = sb_find_choice(&axis->option, value.number);
    if (choice && choice->word)
        SB_ADD_TEXT(name->text, " %s", choice->word);
    else if (!sb_is_size_axis(axis))
        SB_ADD_TEXT(name->text, " %s=%s", sb_axis_name(axis), sb_value_name(axis, value));
    else
        SB_ADD_TEXT(name->text, " %s=%" PRIu64, sb_axis_name(axis), value.number);
}

const char *sb_short_digest(uint64_t digest)
{
    return sb_intern_format("%08" PRIx64, digest >> 32);
}

sb_case_name sb_name_case(const sb_case *subject)
{
    sb_case_name name = {{0}};
    SB_ADD_TEXT(name.text, "%s %s %" PRIu64 "x%" PRIu64, sb_op_name(subject->op),
                sb_types[subject->dtype].name, subject->rows, subject->n);
    if (subject->inner != 1)
        SB_ADD_TEXT(name.text, "x%" PRIu64, subject->inner);
    if (sb_selects(subject->op))
        SB_ADD_TEXT(name.text, " k=%" PRIu64, subject->k);
    SB_ADD_TEXT(name.text, " %s", subject->descending ? "desc" : "asc");
    SB_FOR_EACH_AXIS (axis) {
        if (axis->kind != SB_FIELD_FILE)
            add_if_unusual(&name, subject, axis);
    }
    if (subject->items != subject->rows * subject->n * subject->inner)
        SB_ADD_TEXT(name.text, " items=%" PRIu64, subject->items);
    if (subject->files_digest)
        SB_ADD_TEXT(name.text, " digest=%s", sb_short_digest(subject->files_digest));
    for (size_t id = SB_AXIS_COUNT; id-- > 0;) {
        if (sb_axis_table[id].kind == SB_FIELD_FILE)
            add_if_unusual(&name, subject, &sb_axis_table[id]);
    }
    if (!subject->input.name)
        SB_ADD_TEXT(name.text, " %s", subject->dist);
    return name;
}

/* A path may hold spaces, so it takes the most words that name a file, or else one word. */
static size_t path_length(const char *text)
{
    for (size_t length = strlen(text); length > strcspn(text, " "); length--) {
        if (text[length] && text[length] != ' ')
            continue;
        const sb_file_part part = sb_split_path(sb_intern_format("%.*s", (int)length, text));
        if (!(part.name && strchr(part.name, ' ')) && access(part.path, F_OK) == 0)
            return length;
    }
    return strcspn(text, " ");
}

/* Takes each AXIS=FILE out of the name, and leaves spaces. The input reaches to the end. */
static void cut_files(char *name, const char **texts)
{
    for (char *word = name; (word = strchr(word, ' '));) {
        word++;
        for (size_t id = 0; id < SB_AXIS_COUNT; id++) {
            const char *key = sb_intern_format("%s=", sb_axis_name(&sb_axis_table[id]));
            if (sb_axis_table[id].kind != SB_FIELD_FILE || !sb_starts_with(word, key))
                continue;
            const char *path = word + strlen(key);
            const size_t length = id == SB_AXIS_INPUT ? strlen(path) : path_length(path);
            texts[id] = sb_intern_format("%.*s", (int)length, path);
            memset(word, ' ', strlen(key) + length);
        }
    }
}

static bool split_shape(char *word, const char **texts, sb_error *error)
{
    texts[SB_AXIS_ROWS] = strsep(&word, "xX");
    texts[SB_AXIS_N] = strsep(&word, "xX");
    texts[SB_AXIS_INNER] = strsep(&word, "xX");
    return (texts[SB_AXIS_N] && !word) ||
           sb_reject(error, "the shape must be ROWSxN or ROWSxNxINNER");
}

/* A word with no `=` is a choice's own word, the direction, or else the distribution. */
static void place_bare_word(const char *word, const char **texts)
{
    for (size_t id = 0; id < SB_AXIS_COUNT; id++) {
        const sb_choice *choice = sb_axis_table[id].option.choices;
        for (; choice && choice->spellings && !texts[id]; choice++) {
            if (choice->word ? sb_same_name(word, choice->word)
                             : id == SB_AXIS_DIRECTION && sb_is_spelling(word, choice->spellings)) {
                texts[id] = sb_main_spelling(choice->spellings);
                return;
            }
        }
    }
    texts[SB_AXIS_DIST] = word;
}

static bool place_word(char *word, const char **texts, const char **digest, sb_error *error)
{
    if (!strchr(word, '=')) {
        const char *earlier = texts[SB_AXIS_DIST];
        place_bare_word(word, texts);
        return !earlier || earlier == texts[SB_AXIS_DIST] ||
               sb_reject(error, "'%s' and '%s' cannot both be the distribution", earlier, word);
    }
    const char *key = strsep(&word, "=");
    for (size_t id = 0; id < SB_AXIS_COUNT; id++) {
        if (sb_is_spelling(key, sb_axis_table[id].option.spellings)) {
            texts[id] = word;
            return true;
        }
    }
    if (sb_same_name(key, "digest"))
        *digest = word;
    return sb_is_spelling(key, "items|digest") || sb_reject(error, "'%s' is not an axis", key);
}

bool sb_split_case_name(char *name, const char *texts[SB_AXIS_COUNT], const char **digest,
                        sb_error *error)
{
    *digest = NULL;
    memset((void *)texts, 0, SB_AXIS_COUNT * sizeof *texts);
    cut_files(name, texts);
    char *rest = NULL;
    texts[SB_AXIS_OP] = strtok_r(name, " ", &rest);
    texts[SB_AXIS_DTYPE] = texts[SB_AXIS_OP] ? strtok_r(NULL, " ", &rest) : NULL;
    char *shape = texts[SB_AXIS_DTYPE] ? strtok_r(NULL, " ", &rest) : NULL;
    if (!shape)
        return sb_reject(error, "a case's name is like 'topk f32 4x1025 k=9 desc uniform'");
    bool ok = split_shape(shape, texts, error);
    for (char *word; ok && (word = strtok_r(NULL, " ", &rest));)
        ok = place_word(word, texts, digest, error);
    return ok;
}
