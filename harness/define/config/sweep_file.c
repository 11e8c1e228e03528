#include "config/sweep_file.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/sizes.h"
#include "base/text.h"
#include "config/yaml_file.h"

typedef struct sweep_reader {
    const char *path;
    yaml_document_t document;
    size_t values_left;
    sb_error *error;
} sweep_reader;

static const char *place_of(const sweep_reader *reader, const yaml_node_t *node)
{
    return sb_intern_format("%s:%zu", reader->path, node->start_mark.line + 1);
}

static yaml_node_t *node_at(sweep_reader *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

static const char *text_of(const yaml_node_t *node)
{
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

static bool is_blank(const yaml_node_t *node)
{
    return text_of(node) && text_of(node)[0] == '\0';
}

/* Where a list is expected, any other node stands for a list of one. */
static size_t count_items(const yaml_node_t *node)
{
    return node->type == YAML_SEQUENCE_NODE
               ? (size_t)(node->data.sequence.items.top - node->data.sequence.items.start)
               : 1;
}

static const yaml_node_t *item_at(sweep_reader *reader, const yaml_node_t *node, size_t place)
{
    return node->type == YAML_SEQUENCE_NODE
               ? node_at(reader, node->data.sequence.items.start[place])
               : node;
}

static bool read_scalar(sweep_reader *reader, const yaml_node_t *node, const char *key,
                        sb_option_id id, sb_level level, sb_option_set *set)
{
    const sb_source source = {level, sb_intern_format("%s: %s", place_of(reader, node), key),
                              sb_folder_of(reader->path), &reader->values_left};
    if (!text_of(node))
        return sb_reject(reader->error,
                         "%s: write one value or a flat list, with no space after a colon inside a "
                         "value (few:16)",
                         source.place);
    return sb_add_values(set, id, text_of(node), &source, reader->error);
}

/* [151,936] is two sizes, as [128,256] is meant to be. */
static void note_thousands_comma(sweep_reader *reader, const yaml_node_t *left,
                                 const yaml_node_t *right)
{
    if (right->start_mark.index == left->end_mark.index + 1)
        sb_note_thousands_commas(sb_intern_format("%s: n", place_of(reader, left)),
                                 sb_intern_format("%.8s,%.8s", text_of(left), text_of(right)));
}

static bool read_values(sweep_reader *reader, const yaml_node_t *node, const char *key,
                        sb_option_id id, sb_level level, sb_option_set *set)
{
    if (count_items(node) == 0)
        return sb_reject(reader->error, "%s: %s: the list is empty", place_of(reader, node), key);
    for (size_t i = 0; i < count_items(node); i++) {
        if (!read_scalar(reader, item_at(reader, node, i), key, id, level, set))
            return false;
        if (id == SB_AXIS_N && i > 0)
            note_thousands_comma(reader, item_at(reader, node, i - 1), item_at(reader, node, i));
    }
    return true;
}

static bool read_parameter(sweep_reader *reader, const yaml_node_pair_t *pair, sb_level level,
                           sb_option_set *set)
{
    const char *name = text_of(node_at(reader, pair->key));
    const yaml_node_t *node = node_at(reader, pair->value);
    const sb_source source = {level, sb_intern_format("%s: params", place_of(reader, node)), NULL,
                              &reader->values_left};
    if (name && name[0] >= '0' && name[0] <= '9')
        return sb_reject(reader->error, "%s: write a list in brackets, as {block: [128, 256]}",
                         source.place);
    if (name && sb_has_parameter(&set->of[SB_OPTION_PARAMETERS], name))
        return sb_reject(reader->error, "%s: '%s' is given twice", source.place, name);
    for (size_t i = 0; i < SB_MAX(count_items(node), 1); i++) {
        const char *text = count_items(node) > 0 ? text_of(item_at(reader, node, i)) : NULL;
        if (!name || !text)
            return sb_reject(reader->error,
                             "%s: give each name a value or a flat list, as {block: [128, 256]}",
                             source.place);
        if (sb_has_thousands_commas(text))
            return sb_reject_thousands_commas(text, reader->error) ||
                   sb_raise_at(reader->error, "%s", source.place);
        if (!sb_add_values(set, SB_OPTION_PARAMETERS, sb_intern_format("%s=%s", name, text),
                           &source, reader->error))
            return false;
    }
    return true;
}

static bool read_parameters(sweep_reader *reader, const yaml_node_t *node, sb_level level,
                            sb_option_set *set)
{
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        if (!read_parameter(reader, pair, level, set))
            return false;
    }
    return true;
}

static bool reject_key(sweep_reader *reader, const char *key, const yaml_node_t *value,
                       uint64_t allowed, const char *const *sections)
{
    const sb_option_id misplaced = sb_find_option(key, ~allowed);
    if (misplaced < SB_FIRST_SETTING)
        return sb_reject(reader->error, "'%s' belongs under defaults or in one of the sweeps", key);
    if (misplaced < SB_OPTION_COUNT)
        return sb_reject(reader->error, "'%s' holds for the whole file; put it at the top", key);
    if (is_blank(value) && key[0] >= '0' && key[0] <= '9')
        return sb_reject(reader->error,
                         "the comma before '%.40s' is ambiguous: write 1000 or 1_000 for one "
                         "number, or [a, b] for a list",
                         key);

    sb_suggestion suggestion = {.typed = key};
    for (; sections && *sections; sections++)
        sb_offer(&suggestion, *sections);
    for (size_t id = 0; id < SB_OPTION_COUNT; id++) {
        if (allowed & SB_OPTION(id))
            sb_offer(&suggestion, id == SB_OPTION_KERNELS      ? "kernels"
                                  : id == SB_OPTION_PARAMETERS ? "params"
                                                               : sb_option_at(id)->spellings);
    }
    return sb_reject_unknown(&suggestion, "key", reader->error);
}

typedef struct option_scope {
    sb_level level;
    uint64_t allowed;
    const char *const *sections; /* other keys that are valid here */
    bool is_merged;              /* through <<, so keys that are already set win */
} option_scope;

static bool read_option(sweep_reader *reader, const yaml_node_pair_t *pair,
                        const option_scope *scope, sb_option_set *set)
{
    const yaml_node_t *key_node = node_at(reader, pair->key);
    const yaml_node_t *value = node_at(reader, pair->value);
    const char *key = text_of(key_node) ? text_of(key_node) : "";
    const sb_option_id id = sb_find_option(key, scope->allowed);
    if (id == SB_OPTION_COUNT) {
        reject_key(reader, key, value, scope->allowed, scope->sections);
        return sb_raise_at(reader->error, "%s", place_of(reader, key_node));
    }
    if (set->of[id].count == 0 && id == SB_OPTION_PARAMETERS && value->type == YAML_MAPPING_NODE)
        return read_parameters(reader, value, scope->level, set);
    if (set->of[id].count == 0)
        return read_values(reader, value, key, id, scope->level, set);
    return scope->is_merged ||
           sb_reject(reader->error, "%s: '%s' is given twice", place_of(reader, key_node), key);
}

static bool is_merge_key(sweep_reader *reader, const yaml_node_pair_t *pair)
{
    const char *key = text_of(node_at(reader, pair->key));
    return key && strcmp(key, "<<") == 0;
}

static bool read_option_set(sweep_reader *reader, const yaml_node_t *node, option_scope scope,
                            sb_option_set *set)
{
    enum { LONGEST_MERGE_CHAIN = 16 };
    set->place = place_of(reader, node);
    for (int merges = 0; node; merges++, scope.is_merged = true) {
        if (node->type != YAML_MAPPING_NODE || merges > LONGEST_MERGE_CHAIN)
            return sb_reject(reader->error,
                             "%s: expected keys and values, such as {op: sort, n: 1e6}",
                             place_of(reader, node));
        const yaml_node_t *merged = NULL;
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++) {
            if (is_merge_key(reader, pair) && !merged)
                merged = node_at(reader, pair->value);
            else if (!read_option(reader, pair, &scope, set))
                return false;
        }
        node = merged;
    }
    return true;
}

static bool read_sweeps(sweep_reader *reader, const yaml_node_t *node, sb_config *config)
{
    const option_scope scope = {SB_FROM_SWEEP, SB_SWEEP_OPTIONS};
    for (size_t i = 0; i < count_items(node); i++) {
        SB_APPEND(config->sweeps, config->sweep_count, (sb_option_set){0});
        if (!read_option_set(reader, item_at(reader, node, i), scope, &config->sweeps[i]))
            return false;
    }
    return true;
}

static bool read_names(sweep_reader *reader, const yaml_node_t *node, sb_figure_request *figure)
{
    bool ok = node->type == YAML_MAPPING_NODE;
    for (const yaml_node_pair_t *pair = ok ? node->data.mapping.pairs.start : NULL;
         ok && pair < node->data.mapping.pairs.top; pair++) {
        const char *old = text_of(node_at(reader, pair->key));
        const char *shown = text_of(node_at(reader, pair->value));
        ok = old && shown && shown[0] &&
             sb_set_figure_key(figure, SB_FIGURE_KEY_NAMES, sb_intern_format("%s=%s", old, shown),
                               reader->error);
    }
    return ok || sb_reject(reader->error, "%s: expected names, such as {cuda/auto: Ours}",
                           place_of(reader, node));
}

static bool read_figure_key(sweep_reader *reader, const yaml_node_pair_t *pair,
                            sb_figure_request *figure)
{
    const option_scope scope = {SB_FROM_SWEEP, SB_FILTER_OPTIONS, sb_figure_keys};
    const char *name = text_of(node_at(reader, pair->key));
    const yaml_node_t *value = node_at(reader, pair->value);
    size_t key = 0;
    if (!name || !sb_choose(name, sb_figure_keys, "key", &key, reader->error))
        return read_option(reader, pair, &scope, &figure->filters);
    if (key == SB_FIGURE_KEY_NAMES)
        return read_names(reader, value, figure);
    if (!text_of(value))
        return sb_reject(reader->error, "%s: %s takes one value", place_of(reader, value), name);
    return sb_set_figure_key(figure, key, text_of(value), reader->error) ||
           sb_raise_at(reader->error, "%s", place_of(reader, value));
}

/* A kind's name, or keys and values. */
static bool read_figure(sweep_reader *reader, const yaml_node_t *node, sb_config *config)
{
    enum { MOST_FIGURES = 1000 };
    const char *place = place_of(reader, node);
    if (node->type == YAML_SEQUENCE_NODE)
        return sb_reject(reader->error, "%s: expected a figure, such as {kind: speedup, x: k}",
                         place);
    if (config->figure_count == MOST_FIGURES)
        return sb_reject(reader->error, "%s: over the limit of %d figures", place, MOST_FIGURES);

    SB_APPEND(config->figures, config->figure_count, (sb_figure_request){.filters.place = place});
    sb_figure_request *figure = &config->figures[config->figure_count - 1];
    if (text_of(node))
        return sb_set_figure_key(figure, SB_FIGURE_KEY_KIND, text_of(node), reader->error) ||
               sb_raise_at(reader->error, "%s", place);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        if (!read_figure_key(reader, pair, figure))
            return false;
    }
    return true;
}

static bool read_figures(sweep_reader *reader, const yaml_node_t *node, sb_config *config)
{
    for (size_t i = 0; i < count_items(node); i++) {
        if (!read_figure(reader, item_at(reader, node, i), config))
            return false;
    }
    return true;
}

enum { NAME, DESCRIPTION, DEFAULTS, SWEEPS, FIGURES, SECTION_COUNT };
static const char *const sections[] = {
    [NAME] = "name",     [DESCRIPTION] = "description", [DEFAULTS] = "defaults",
    [SWEEPS] = "sweeps", [FIGURES] = "figures",         NULL};

static bool read_section(sweep_reader *reader, size_t section, const yaml_node_t *node,
                         sb_config *config)
{
    if (is_blank(node))
        return true;
    if (section == DEFAULTS)
        return read_option_set(
            reader, node, (option_scope){SB_FROM_DEFAULTS, SB_SWEEP_OPTIONS | SB_SETTING_OPTIONS},
            &config->defaults);
    if (section == SWEEPS)
        return read_sweeps(reader, node, config);
    if (section == FIGURES)
        return read_figures(reader, node, config);
    if (section == NAME)
        config->name = sb_intern(text_of(node));
    return text_of(node) || sb_reject(reader->error, "%s: %s must be text", place_of(reader, node),
                                      sections[section]);
}

static bool read_root(sweep_reader *reader, sb_config *config)
{
    const yaml_node_t *root = yaml_document_get_root_node(&reader->document);
    if (!root || root->type != YAML_MAPPING_NODE)
        return sb_reject(reader->error, "%s:1: %s; it needs a key 'sweeps' with a list under it",
                         reader->path, root ? "this is not a sweep file" : "the file is empty");

    const option_scope top = {SB_FROM_DEFAULTS, SB_SETTING_OPTIONS, sections};
    bool seen[SECTION_COUNT] = {false};
    for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
         pair < root->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = node_at(reader, pair->key);
        size_t section = 0;
        if (!text_of(key) || !sb_choose(text_of(key), sections, "key", &section, reader->error)) {
            if (!read_option(reader, pair, &top, &config->defaults))
                return false;
            continue;
        }
        if (seen[section])
            return sb_reject(reader->error, "%s: '%s' is given twice", place_of(reader, key),
                             sections[section]);
        seen[section] = true;
        if (!read_section(reader, section, node_at(reader, pair->value), config))
            return false;
    }
    return config->sweep_count > 0 ||
           sb_reject(reader->error, "%s: there are no sweeps; list them under 'sweeps'",
                     place_of(reader, root));
}

bool sb_read_sweep_file(const char *path, sb_config *config, sb_error *error)
{
    /* Aliases let a small file name a long list many times over. */
    sweep_reader reader = {.path = path, .values_left = 2 * (size_t)SB_MOST_CASES, .error = error};
    if (!sb_load_yaml(path, &reader.document, &config->text, error))
        return false;
    const bool ok = read_root(&reader, config);
    yaml_document_delete(&reader.document);
    return ok;
}

bool sb_read_stored_figures(const char *name, const char *text, sb_config *config, sb_error *error)
{
    sweep_reader reader = {.path = name, .values_left = 2 * (size_t)SB_MOST_CASES, .error = error};
    if (!sb_parse_yaml(name, text, &reader.document, error))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&reader.document);
    bool ok = true;
    if (root && root->type == YAML_MAPPING_NODE) {
        for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
             ok && pair < root->data.mapping.pairs.top; pair++) {
            const char *key = text_of(node_at(&reader, pair->key));
            if (key && sb_same_name(key, sections[FIGURES]))
                ok = read_section(&reader, FIGURES, node_at(&reader, pair->value), config);
        }
    }
    yaml_document_delete(&reader.document);
    return ok;
}
