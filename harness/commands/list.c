/* sortbench list: devices, kernels and distributions, as a table or as JSON. */
#include "commands/commands.h"

#include "axes/axes.h"
#include "base/json.h"
#include "base/names.h"
#include "base/table.h"
#include "input/distributions.h"
#include "plugins/catalog.h"
#include "results/traits.h"

#include <inttypes.h>

static json_t *describe_device(const sb_known_backend *backend, uint32_t index)
{
    const sb_device_info *device = &backend->devices[index];
    return json_pack("{s:o, s:i, s:o, s:b, s:b, s:s, s:b, s:I, s:I, s:i, s:o}", "backend",
                     sb_json_text(backend->name), "index", index, "name",
                     sb_json_text(device->name), "available", true, "default",
                     index == backend->chosen_device, "kind", sb_device_kind_names[device->kind],
                     "software", device->kind == SB_DEVICE_SOFTWARE, "memory_bytes",
                     (json_int_t)device->memory_bytes, "cache_bytes",
                     (json_int_t)device->cache_bytes, "compute_units", device->compute_units,
                     "driver", sb_json_text(device->driver));
}

static void list_devices(const sb_catalog *catalog, json_t *entries, sb_table *table)
{
    static const char *const headings[] = {"device", "name", "kind", ">memory", "", "driver", NULL};
    table->headings = headings;
    for (size_t i = 0; i < catalog->backend_count; i++) {
        const sb_known_backend *backend = &catalog->backends[i];
        if (backend->why_unavailable)
            json_array_append_new(
                entries, json_pack("{s:o, s:o, s:b, s:o}", "backend", sb_json_text(backend->name),
                                   "name", sb_json_text(backend->name), "available", false,
                                   "reason", sb_json_text(backend->why_unavailable)));
        for (uint32_t index = 0; index < backend->device_count; index++) {
            const sb_device_info *device = &backend->devices[index];
            json_array_append_new(entries, describe_device(backend, index));
            sb_table_cell(table, "%s:%u", backend->name, index);
            sb_table_cell(table, "%s", device->name);
            sb_table_cell(table, "%s", sb_device_kind_names[device->kind]);
            sb_table_cell(table, "%s", sb_bytes_text((double)device->memory_bytes).text);
            sb_table_cell(table, "%s",
                          backend->device_count > 1 && index == backend->chosen_device ? "default"
                                                                                       : "");
            sb_table_cell(table, "%s", device->driver);
        }
    }
}

static json_t *describe_traits(const sb_traits *traits)
{
    return json_pack(
        "{s:s, s:s, s:s, s:b, s:b, s:b, s:b, s:b, s:b, s:b, s:i}", "nan",
        sb_nan_rule_names[traits->nan_rule], "zeros", traits->zero_rule ? "signed" : "equal",
        "ties", traits->tie_rule ? "any" : "stable", "in_place", traits->flags & SB_IN_PLACE,
        "overwrites_input", traits->flags & SB_OVERWRITES_INPUT, "synchronises",
        traits->flags & SB_SYNCHRONISES, "launches_often", traits->flags & SB_LAUNCHES_OFTEN,
        "topk_unsorted", traits->flags & SB_TOPK_UNSORTED, "writes_only_indices",
        traits->flags & SB_WRITES_ONLY_INDICES, "capturable", traits->flags & SB_CAPTURABLE,
        "alignment", traits->alignment);
}

static json_t *describe_capabilities(uint64_t capabilities)
{
    json_t *names = json_array();
    SB_FOR_EACH_AXIS (axis) {
        if (axis->capability & capabilities)
            json_array_append_new(names, json_string(sb_axis_name(axis)));
        for (const sb_choice *choice = axis->option.choices; choice && choice->spellings;
             choice++) {
            if (choice->capability & capabilities)
                json_array_append_new(names, json_sprintf("%s=%s", sb_axis_name(axis),
                                                          sb_main_spelling(choice->spellings)));
        }
    }
    return names;
}

static json_t *describe_parameters(const sb_parameters *parameters)
{
    json_t *entries = json_array();
    for (size_t i = 0; i < parameters->count; i++) {
        const sb_known_parameter *parameter = &parameters->items[i];
        json_array_append_new(entries,
                              json_pack("{s:s, s:I, s:o}", "name", parameter->name, "default",
                                        (json_int_t)parameter->value, "description",
                                        sb_json_text(parameter->description)));
    }
    return entries;
}

static void print_parameters(const sb_catalog *catalog)
{
    static const char *const headings[] = {"kernel", "parameter", ">default", "description", NULL};
    sb_table table = {headings};
    bool any = false;
    for (size_t i = 0; i < catalog->kernel_count; i++) {
        const sb_parameters *parameters = &catalog->kernels[i].offered.parameters;
        for (size_t place = 0; place < parameters->count; place++, any = true) {
            sb_table_cell(&table, "%s", catalog->kernels[i].name);
            sb_table_cell(&table, "%s", parameters->items[place].name);
            sb_table_cell(&table, "%" PRId64, parameters->items[place].value);
            sb_table_cell(&table, "%s", parameters->items[place].description);
        }
    }
    if (any) {
        puts("\nParameters, for --param NAME=VALUES:");
        sb_table_print(&table, stdout);
    }
    sb_table_free(&table);
}

static void list_kernels(const sb_catalog *catalog, json_t *entries, sb_table *table)
{
    static const char *const headings[] = {"kernel", "available", "peer", "description", NULL};
    table->headings = headings;
    for (size_t i = 0; i < catalog->kernel_count; i++) {
        const sb_known_kernel *kernel = &catalog->kernels[i];
        const sb_offered *offered = &kernel->offered;
        const char *reason = catalog->backends[kernel->backend].why_unavailable;
        json_array_append_new(
            entries,
            json_pack("{s:o, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "name",
                      sb_json_text(kernel->name), "available", !reason, "peer", offered->is_peer,
                      "backend", sb_json_text(offered->backend), "reason", sb_json_text(reason),
                      "description", sb_json_text(offered->description), "library",
                      sb_json_text(offered->library), "plugin", sb_json_text(kernel->plugin),
                      "traits", describe_traits(&offered->traits), "takes",
                      describe_capabilities(offered->capabilities), "params",
                      describe_parameters(&offered->parameters)));
        sb_table_cell(table, "%s", kernel->name);
        sb_table_cell(table, "%s", reason ? "no" : "yes");
        sb_table_cell(table, "%s",
                      !offered->is_peer     ? ""
                      : offered->library[0] ? offered->library
                                            : "yes");
        sb_table_cell(table, "%s", offered->description);
    }
    for (size_t i = 0; i < catalog->failure_count; i++) {
        const sb_load_failure *failure = &catalog->failures[i];
        json_array_append_new(entries,
                              json_pack("{s:o, s:b, s:b, s:o, s:o}", "name",
                                        sb_json_text(failure->plugin), "available", false, "peer",
                                        false, "reason", sb_json_text(failure->reason), "plugin",
                                        sb_json_text(failure->plugin)));
    }
}

static void list_distributions(const sb_catalog *catalog, json_t *entries, sb_table *table)
{
    (void)catalog;
    static const char *const headings[] = {"distribution", "description", NULL};
    table->headings = headings;
    for (const sb_distribution *entry = sb_distributions; entry->spellings; entry++) {
        const char *name = sb_main_spelling(entry->spellings);
        const char *parameter = entry->parameter_name;
        json_array_append_new(entries, json_pack("{s:s, s:s?, s:s}", "name", name, "parameter",
                                                 parameter, "description", entry->description));
        sb_table_cell(table, "%s%s%s", name, parameter ? ":" : "", parameter ? parameter : "");
        sb_table_cell(table, "%s", entry->description);
    }
}

static void print_what_is_missing(const sb_catalog *catalog)
{
    const char *gap = "\n";
    for (size_t i = 0; i < catalog->backend_count; i++) {
        const sb_known_backend *backend = &catalog->backends[i];
        if (backend->why_unavailable) {
            printf("%s%s is unavailable: %s\n", gap, backend->name, backend->why_unavailable);
            gap = "";
        }
    }
    for (size_t i = 0; i < catalog->failure_count; i++, gap = "")
        printf("%s%s failed to load: %s\n", gap, catalog->failures[i].plugin,
               catalog->failures[i].reason);
}

static bool load_and_probe(const sb_arguments *arguments, sb_catalog *catalog, sb_error *error)
{
    bool ok = sb_load_catalog(NULL, sb_flag_values(arguments, "plugin"), catalog, error);
    for (size_t i = 0; ok && i < catalog->backend_count; i++)
        ok = sb_probe_backend(&catalog->backends[i], error);
    return ok;
}

static bool list(const sb_arguments *arguments, sb_error *error)
{
    static const char *const topics[] = {"devices|device|backends", "kernels|kernel|plugins",
                                         "distributions|distribution|dists|dist", NULL};
    static void (*const listers[])(const sb_catalog *, json_t *,
                                   sb_table *) = {list_devices, list_kernels, list_distributions};
    static const char *const formats[] = {"text|table", "json", NULL};
    size_t topic = 0;
    size_t is_json = 0;
    if (!sb_choose(arguments->operands.items[0], topics, "list", &topic, error) ||
        !sb_flag_choice(arguments, "format", formats, &is_json, error))
        return false;

    sb_catalog catalog = {0};
    json_t *entries = json_array();
    sb_table table = {0};
    const bool ok =
        listers[topic] == list_distributions || load_and_probe(arguments, &catalog, error);
    if (ok)
        listers[topic](&catalog, entries, &table);
    if (ok && is_json) {
        json_dumpf(entries, stdout, JSON_INDENT(2));
        putchar('\n');
    } else if (ok) {
        sb_table_print(&table, stdout);
        if (listers[topic] == list_kernels)
            print_parameters(&catalog);
        print_what_is_missing(&catalog);
    }
    sb_table_free(&table);
    json_decref(entries);
    sb_catalog_free(&catalog);
    return ok;
}

static const sb_flag flags[] = {
    {"format", "FORMAT", "text (default) or json"},
    SB_FLAG_PLUGIN,
    {0},
};

const sb_command sb_list_command = {
    .name = "list",
    .operands = "devices|kernels|distributions",
    .summary = "List what can run here, and why the rest cannot",
    .example = "sortbench list kernels --format json",
    .flags = flags,
    .least_operands = 1,
    .most_operands = 1,
    .run = list,
};
