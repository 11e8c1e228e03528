#include "config/config.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "config/sweep_file.h"
#include "results/parameters.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_file(const char *path)
{
    return access(path, F_OK) == 0 && !sb_is_folder(path);
}

/* A bare name that is no file here, such as "quick", may be one of the installed sweeps. */
static const char *find_sweep_file(const char *name)
{
    if (strchr(name, '/') || is_file(name))
        return name;
    const char *installed = sb_installed_path(sb_intern_format(
        "share/sortbench/configs/%s%s", name, sb_ends_with(name, ".yaml") ? "" : ".yaml"));
    return is_file(installed) ? installed : name;
}

/* Each parameter is overridden on its own, as an axis is. */
static void resolve_parameters(sb_config *config)
{
    for (size_t sweep = 0; sweep < config->sweep_count; sweep++) {
        sb_values *own = &config->sweeps[sweep].of[SB_OPTION_PARAMETERS];
        sb_values resolved = {0};
        sb_inherit_parameters(&resolved, &config->flags->of[SB_OPTION_PARAMETERS]);
        sb_inherit_parameters(&resolved, own);
        sb_inherit_parameters(&resolved, &config->defaults.of[SB_OPTION_PARAMETERS]);
        free(own->items);
        *own = resolved;
    }
}

/* A figure can run only along a parameter that some sweep sets. */
static bool check_figures(const sb_config *config, sb_error *error)
{
    sb_strings names = {0};
    for (size_t sweep = 0; config->figure_count > 0 && sweep < config->sweep_count; sweep++) {
        const sb_option_set options = sb_resolve_sweep(config, sweep);
        for (size_t i = 0; i < options.of[SB_OPTION_PARAMETERS].count; i++)
            sb_add_once(&names, options.of[SB_OPTION_PARAMETERS].items[i].text);
        for (size_t i = 0; i < options.of[SB_OPTION_KERNELS].count; i++) {
            sb_parameters given;
            sb_parse_setting(options.of[SB_OPTION_KERNELS].items[i].text, &given, error);
            for (size_t place = 0; place < given.count; place++)
                sb_add_once(&names, sb_intern(given.items[place].name));
        }
    }
    bool ok = true;
    for (size_t i = 0; ok && i < config->figure_count; i++)
        ok = sb_check_figure_parameters(&config->figures[i], names, error) ||
             sb_raise_at(error, "%s", config->figures[i].filters.place);
    free((void *)names.items);
    return ok;
}

bool sb_load_config(const char *path, const sb_option_set *flags, sb_config *config,
                    sb_error *error)
{
    *config = (sb_config){.flags = flags};
    if (!path)
        SB_APPEND(config->sweeps, config->sweep_count, (sb_option_set){.place = "the flags"});
    else if (!sb_read_sweep_file(find_sweep_file(path), config, error))
        return false;
    resolve_parameters(config);
    return check_figures(config, error);
}

void sb_config_free(sb_config *config)
{
    for (size_t i = 0; i < config->sweep_count; i++)
        sb_option_set_free(&config->sweeps[i]);
    sb_option_set_free(&config->defaults);
    for (size_t i = 0; i < config->figure_count; i++)
        sb_figure_request_free(&config->figures[i]);
    free(config->figures);
    free(config->sweeps);
    free(config->text);
    *config = (sb_config){0};
}

sb_option_set sb_resolve_sweep(const sb_config *config, size_t sweep)
{
    sb_option_set resolved = config->sweeps[sweep];
    for (size_t id = 0; id < SB_OPTION_COUNT; id++) {
        if (config->flags->of[id].count > 0 && id != SB_OPTION_PARAMETERS)
            resolved.of[id] = config->flags->of[id];
        else if (resolved.of[id].count == 0)
            resolved.of[id] = config->defaults.of[id];
    }
    return resolved;
}

/* A repeated flag's last value wins. */
static sb_value setting(const sb_option_set *set, sb_option_id id, sb_value otherwise)
{
    const sb_values *values = &set->of[id];
    return values->count > 0 ? values->items[values->count - 1] : otherwise;
}

bool sb_settings_of(const sb_config *config, sb_settings *settings, sb_error *error)
{
    const sb_option_set set = sb_resolve_sweep(config, 0);
    const uint64_t asked_least = setting(&set, SB_OPTION_MIN_SAMPLES, (sb_value){0}).number;
    const uint64_t most =
        setting(&set, SB_OPTION_MAX_SAMPLES, (sb_value){SB_MAX(asked_least, 1000)}).number;
    if (asked_least > most)
        return sb_reject(error, "%s: this is more than max-samples",
                         set.of[SB_OPTION_MIN_SAMPLES].place);

    *settings = (sb_settings){
        .seed = setting(&set, SB_OPTION_SEED, (sb_value){1}).number,
        .sampling.warm_cache = setting(&set, SB_OPTION_CACHE, (sb_value){0}).number,
        .sampling.noise = setting(&set, SB_OPTION_NOISE, (sb_value){.real = 0.01}).real,
        .sampling.max_seconds = setting(&set, SB_OPTION_MAX_TIME, (sb_value){.real = 0.5}).real,
        .sampling.min_samples = (uint32_t)(asked_least ? asked_least : SB_MIN(most, 3)),
        .sampling.max_samples = (uint32_t)most,
        .timeout_seconds = setting(&set, SB_OPTION_TIMEOUT, (sb_value){0}).real,
    };
    return true;
}
