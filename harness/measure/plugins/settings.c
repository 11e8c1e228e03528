#include "plugins/settings.h"

#include "base/memory.h"
#include "base/names.h"

#include <stdlib.h>

static bool is_declared(const sb_known_kernel *kernel)
{
    return !*sb_setting_part(kernel->name);
}

static bool names_kernel(const char *glob, const sb_known_kernel *kernel)
{
    return sb_kernel_matches(sb_without_setting(glob), kernel->name, kernel->offered.is_peer);
}

static bool declares(const sb_known_kernel *kernel, const char *name)
{
    const sb_parameters *own = &kernel->offered.parameters;
    return sb_find_parameter(own, name) < own->count;
}

static bool declares_all(const sb_known_kernel *kernel, const sb_parameters *pinned)
{
    for (size_t i = 0; i < pinned->count; i++) {
        if (!declares(kernel, pinned->items[i].name))
            return false;
    }
    return true;
}

static bool is_asked_for(const sb_known_parameter *own, const sb_parameters *pinned,
                         const sb_values *parameters)
{
    const size_t place = sb_find_parameter(pinned, own->name);
    if (place < pinned->count)
        return own->is_given && own->value == pinned->items[place].value;
    bool is_swept = false;
    for (size_t i = 0; i < parameters->count; i++) {
        if (!sb_same_name(parameters->items[i].text, own->name))
            continue;
        if (own->is_given && (int64_t)parameters->items[i].number == own->value)
            return true;
        is_swept = true;
    }
    return !is_swept && !own->is_given;
}

bool sb_asks_for_setting(const char *glob, const sb_values *parameters,
                         const sb_known_kernel *kernel)
{
    const sb_parameters *own = &kernel->offered.parameters;
    sb_parameters pinned;
    sb_error ignored;
    bool ok = names_kernel(glob, kernel) && sb_parse_setting(glob, &pinned, &ignored) &&
              declares_all(kernel, &pinned);
    for (size_t i = 0; ok && i < own->count; i++)
        ok = is_asked_for(&own->items[i], &pinned, parameters);
    return ok;
}

static bool add_setting(sb_catalog *catalog, sb_known_kernel setting, sb_error *error)
{
    setting.name = sb_name_setting(setting.name, &setting.offered.parameters);
    for (size_t i = 0; i < catalog->kernel_count; i++) {
        if (catalog->kernels[i].name == setting.name)
            return true;
    }
    if (catalog->setting_count++ == SB_MOST_SETTINGS)
        return sb_reject(error, "the parameters make over %d settings, which is the limit",
                         SB_MOST_SETTINGS);
    SB_APPEND(catalog->kernels, catalog->kernel_count, setting);
    return true;
}

/* Moves a parameter on to the next of its values, or back to the first. False after the last. */
static bool advance(sb_known_parameter *own, size_t *next, const sb_values *parameters)
{
    for (size_t step = 0; step < parameters->count; step++) {
        const size_t place = (*next + step) % parameters->count;
        if (sb_same_name(parameters->items[place].text, own->name)) {
            const bool has_wrapped = place < *next;
            own->value = (int64_t)parameters->items[place].number;
            own->is_given = true;
            *next = place + 1;
            return !has_wrapped;
        }
    }
    return false;
}

static bool add_combinations(sb_catalog *catalog, sb_known_kernel setting,
                             const sb_parameters *pinned, const sb_values *parameters,
                             sb_error *error)
{
    sb_parameters *own = &setting.offered.parameters;
    size_t next[SB_MOST_PARAMETERS] = {0};
    bool is_pinned[SB_MOST_PARAMETERS] = {false};
    for (size_t i = 0; i < own->count; i++) {
        const size_t place = sb_find_parameter(pinned, own->items[i].name);
        own->items[i].is_given = is_pinned[i] = place < pinned->count;
        if (is_pinned[i])
            own->items[i].value = pinned->items[place].value;
        else
            advance(&own->items[i], &next[i], parameters);
    }
    for (bool has_more = true; has_more;) {
        if (!add_setting(catalog, setting, error))
            return false;
        has_more = false;
        for (size_t i = 0; !has_more && i < own->count; i++)
            has_more = !is_pinned[i] && advance(&own->items[i], &next[i], parameters);
    }
    return true;
}

static bool add_for_glob(sb_catalog *catalog, const char *glob, const sb_values *parameters,
                         sb_error *error)
{
    sb_parameters pinned;
    bool ok = sb_parse_setting(glob, &pinned, error);
    for (size_t i = 0, count = catalog->kernel_count; ok && i < count; i++) {
        const sb_known_kernel *kernel = &catalog->kernels[i];
        if (is_declared(kernel) && names_kernel(glob, kernel) && declares_all(kernel, &pinned))
            ok = add_combinations(catalog, *kernel, &pinned, parameters, error);
    }
    return ok;
}

bool sb_add_settings(sb_catalog *catalog, const sb_values *globs, const sb_values *parameters,
                     sb_error *error)
{
    bool ok = globs->count > 0 || add_for_glob(catalog, "*", parameters, error);
    for (size_t i = 0; ok && i < globs->count; i++)
        ok = add_for_glob(catalog, globs->items[i].text, parameters, error);
    sb_sort_kernels(catalog);
    const bool is_over_limit = catalog->setting_count > SB_MOST_SETTINGS;
    return ok || sb_raise_at(error, "%s",
                             is_over_limit && parameters->count ? parameters->place : globs->place);
}

bool sb_add_config_settings(sb_catalog *catalog, const sb_config *config, const sb_values *globs,
                            sb_error *error)
{
    for (size_t sweep = 0; sweep < config->sweep_count; sweep++) {
        const sb_option_set options = sb_resolve_sweep(config, sweep);
        if (!sb_add_settings(catalog, globs ? globs : &options.of[SB_OPTION_KERNELS],
                             &options.of[SB_OPTION_PARAMETERS], error))
            return false;
    }
    return true;
}

/* Offers the parameters of the kernels that the globs name. False if some glob names none. */
static bool offer_parameters(const sb_catalog *catalog, const sb_values *globs, sb_strings *names)
{
    bool all_name_some = true;
    for (size_t g = 0; g < SB_MAX(globs->count, 1); g++) {
        const char *glob = globs->count ? globs->items[g].text : "*";
        bool names_some = sb_means_peers(glob);
        for (size_t i = 0; i < catalog->kernel_count; i++) {
            const sb_known_kernel *kernel = &catalog->kernels[i];
            if (!is_declared(kernel) || !names_kernel(glob, kernel))
                continue;
            names_some = true;
            for (size_t place = 0; place < kernel->offered.parameters.count; place++)
                sb_add_once(names, sb_intern(kernel->offered.parameters.items[place].name));
        }
        all_name_some &= names_some;
    }
    return all_name_some;
}

static bool check_parameter(const sb_catalog *const *catalogs, size_t count,
                            const sb_config *config, const sb_values *globs, const char *name,
                            sb_error *error)
{
    sb_strings names = {0};
    /* It may belong to a kernel that this build lacks, and a bad glob has an error of its own. */
    bool is_known = false;
    for (size_t sweep = 0; sweep < config->sweep_count; sweep++) {
        const sb_option_set options = sb_resolve_sweep(config, sweep);
        if (!sb_has_parameter(&options.of[SB_OPTION_PARAMETERS], name))
            continue;
        bool lacks_kernels = true;
        for (size_t i = 0; i < count; i++)
            lacks_kernels &= !offer_parameters(
                catalogs[i], globs ? globs : &options.of[SB_OPTION_KERNELS], &names);
        is_known |= lacks_kernels;
    }
    const bool ok = is_known || sb_require_among(name, names, "parameter", error);
    free((void *)names.items);
    if (!ok && names.count == 0)
        return sb_reject(error,
                         "unknown parameter '%s': the chosen kernels have none; see `sortbench "
                         "list kernels`",
                         name);
    return ok;
}

bool sb_check_parameters(const sb_catalog *const *catalogs, size_t count, const sb_config *config,
                         const sb_values *globs, sb_error *error)
{
    sb_strings checked = {0};
    bool ok = true;
    for (size_t sweep = 0; ok && sweep < config->sweep_count; sweep++) {
        const sb_values parameters = sb_resolve_sweep(config, sweep).of[SB_OPTION_PARAMETERS];
        for (size_t i = 0; ok && i < parameters.count; i++) {
            const sb_value *value = &parameters.items[i];
            ok = !sb_add_once(&checked, value->text) ||
                 check_parameter(catalogs, count, config, globs, value->text, error) ||
                 sb_raise_at(error, "%s", value->path);
        }
    }
    free((void *)checked.items);
    return ok;
}

bool sb_set_up_settings(sb_catalog *catalog, const sb_config *config, sb_error *error)
{
    return sb_check_parameters((const sb_catalog *[]){catalog}, 1, config, NULL, error) &&
           sb_add_config_settings(catalog, config, NULL, error);
}
