/* Turns --baseline and --candidate into catalogs and kernels. */
#include "gate/gate.h"

#include "base/files.h"
#include "plugins/choose.h"

#include <string.h>

static const char *replay_flags_of(const sb_gate *gate, const sb_arguments *arguments)
{
    const sb_contender *candidate = &gate->contenders[SB_CANDIDATE];
    sb_draft draft;
    FILE *stream = sb_begin_draft(&draft);
    if (candidate->catalog == &gate->installed)
        sb_print_flags(stream, "plugin", sb_flag_values(arguments, "plugin"));
    else
        sb_print_flags(stream, "build", &(sb_strings){(const char *[]){candidate->name}, 1});
    sb_print_flags(stream, "device", sb_flag_values(arguments, "device"));
    return sb_finish_draft(&draft);
}

static bool load_build(sb_gate *gate, sb_side side, sb_error *error)
{
    sb_contender *contender = &gate->contenders[side];
    contender->catalog = &gate->builds[side];
    if (!sb_load_build(contender->name, &(sb_strings){0}, contender->catalog, error) ||
        !sb_check_load_failures(contender->catalog, error))
        return false;
    if (contender->catalog->kernel_count == 0)
        sb_note("--%s: %s offers no kernels", sb_side_names[side], contender->name);
    return true;
}

/* Always false. A name that is no path and no kernel is most likely a run's label or commit. */
static bool point_to_compare(const char *name, sb_error *error)
{
    if (error->code == SB_EXIT_BAD_INPUT && !strpbrk(name, "*?["))
        SB_ADD_TEXT(error->text,
                    "\n`check` times both sides anew, so it needs their plugins. For runs that "
                    "are stored, by label, id or commit, use `sortbench compare BASELINE_RUN RUN`");
    return false;
}

static bool load_contender(sb_gate *gate, sb_side side, const char *name, sb_error *error)
{
    sb_contender *contender = &gate->contenders[side];
    *contender = (sb_contender){name ? name : "this build", &gate->installed};
    if (name && (sb_is_folder(name) || sb_is_plugin_file(name)))
        return load_build(gate, side, error);
    contender->glob = name;
    return true;
}

/* A plugin that fails on both sides is this machine's fault, and any other is the candidate's. */
static bool check_candidate_loaded(const sb_gate *gate, sb_error *error)
{
    const sb_catalog *ours = &gate->builds[SB_CANDIDATE];
    const sb_catalog *theirs = gate->contenders[SB_BASELINE].catalog;
    for (size_t i = 0; i < ours->failure_count; i++) {
        const sb_load_failure *failure = &ours->failures[i];
        bool is_shared = false;
        for (size_t other = 0; other < theirs->failure_count; other++)
            is_shared |=
                strcmp(basename(theirs->failures[other].plugin), basename(failure->plugin)) == 0;
        if (!is_shared)
            return sb_reject(error, "--candidate: cannot load plugin %s: %s", failure->plugin,
                             failure->reason);
    }
    return true;
}

static sb_values glob_of(const sb_gate *gate, sb_side side, sb_value *value)
{
    *value = (sb_value){.text = gate->contenders[side].glob};
    return (sb_values){value, 1, SB_FROM_FLAGS,
                       sb_intern_format("--%s names no folder", sb_side_names[side])};
}

/* Parameters are for the kernels of builds or, between two named kernels, for the candidate. */
static bool add_settings(sb_gate *gate, sb_error *error)
{
    const sb_catalog *catalogs[SB_SIDE_COUNT];
    size_t count = 0;
    sb_value value;
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++) {
        const sb_contender *contender = &gate->contenders[side];
        const sb_values glob = glob_of(gate, side, &value);
        if (contender->glob
                ? !sb_add_settings(contender->catalog, &glob, &(sb_values){0}, error)
                : !sb_add_config_settings(contender->catalog, &gate->config, NULL, error))
            return false;
        if (!contender->glob)
            catalogs[count++] = contender->catalog;
    }
    if (count > 0)
        return sb_check_parameters(catalogs, count, &gate->config, NULL, error);
    const sb_values glob = glob_of(gate, SB_CANDIDATE, &value);
    catalogs[0] = &gate->installed;
    return sb_check_parameters(catalogs, 1, &gate->config, &glob, error) &&
           sb_add_config_settings(&gate->installed, &gate->config, &glob, error);
}

static bool choose_named_kernels(sb_gate *gate, const sb_strings *device_selectors, sb_error *error)
{
    for (sb_side side = 0; side < SB_SIDE_COUNT; side++) {
        sb_contender *contender = &gate->contenders[side];
        sb_value value;
        const sb_values glob = glob_of(gate, side, &value);
        if (!contender->glob)
            continue;
        if (!sb_choose_one_kernel(&gate->installed, &glob, &(sb_values){0}, device_selectors,
                                  &contender->only_kernel, error))
            return point_to_compare(contender->glob, error);
        contender->name = contender->only_kernel->name;
    }
    return true;
}

bool sb_load_contenders(sb_gate *gate, const sb_arguments *arguments, sb_error *error)
{
    const char *baseline = sb_flag_value(arguments, "baseline", NULL);
    const char *candidate = sb_flag_value(arguments, "candidate", NULL);
    const sb_strings *devices = sb_flag_values(arguments, "device");
    gate->is_self = sb_flag_given(arguments, "self");
    if (gate->is_self && baseline && candidate)
        return sb_reject(error, "--self compares one side with itself; leave out --baseline");
    if (!gate->is_self && !baseline)
        return sb_reject(error, "check needs --baseline, or --self; for example: %s",
                         arguments->command->example);

    if (!sb_load_catalog(NULL, sb_flag_values(arguments, "plugin"), &gate->installed, error) ||
        !sb_check_load_failures(&gate->installed, error))
        return false;
    const sb_side given = baseline ? SB_BASELINE : SB_CANDIDATE;
    if (!load_contender(gate, given, baseline ? baseline : candidate, error))
        return false;
    if (gate->is_self)
        gate->contenders[!given] = gate->contenders[given];
    else if (!load_contender(gate, SB_CANDIDATE, candidate, error))
        return false;
    gate->contenders[SB_CANDIDATE].replay_flags = replay_flags_of(gate, arguments);
    return check_candidate_loaded(gate, error) && add_settings(gate, error) &&
           choose_named_kernels(gate, devices, error);
}
