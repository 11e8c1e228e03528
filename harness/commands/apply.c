/* sortbench apply: run one kernel on a file, and write its output once it is proven right. */
#include "commands/commands.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/output.h"
#include "plan/compose.h"
#include "plugins/choose.h"
#include "plugins/runner.h"

#include <stdlib.h>
#include <string.h>

static bool check_options(const sb_option_set *options, sb_error *error)
{
    if (!options->of[SB_OPTION_KERNELS].count || !options->of[SB_AXIS_OP].count ||
        !options->of[SB_AXIS_INPUT].count)
        return sb_reject(error, "apply needs --kernel, --op and --input");
    for (size_t id = 0; id < SB_CROSSED_COUNT; id++) {
        if (options->of[id].count > 1)
            return sb_reject(error, "%s: apply takes one value", options->of[id].place);
    }
    return true;
}

static sb_shape output_shape(const sb_composer *composer, const sb_case *subject)
{
    sb_shape shape = composer->input_shape;
    if (sb_selects(subject->op) && subject->segments.name)
        return (sb_shape){2, {subject->rows, subject->k}};
    if (sb_selects(subject->op))
        shape.extents[composer->input_axis] = subject->k;
    return shape;
}

static bool compose_trial(const sb_config *config, sb_trial *trial, sb_error *error)
{
    sb_option_set options = sb_resolve_sweep(config, 0);
    sb_composer composer;
    if (!check_options(&options, error) ||
        !sb_compose_only_case(&options, &composer, &trial->subject, error) ||
        !sb_settings_of(config, &trial->settings, error))
        return false;
    trial->settings.sampling.max_samples = 0;
    trial->save.shape = output_shape(&composer, &trial->subject);
    return true;
}

static bool reserve_outputs(const sb_arguments *arguments, const sb_case *subject, sb_error *error)
{
    const char *values = sb_flag_value(arguments, "values", NULL);
    const char *indices = sb_flag_value(arguments, "indices", NULL);
    if (!values && !indices)
        return sb_reject(error, "apply needs --values or --indices, to say where the output goes");
    if (indices && !sb_has_values(subject->op))
        return sb_reject(error, "--indices: sort gives none; use --op argsort");
    if (values && subject->indices_only)
        return sb_reject(error, "--values: with --outputs indices there are none");
    if (!indices && sb_selects(subject->op) && sb_case_has_windows(subject))
        sb_note("a window shorter than k is padded, and only --indices shows where: they are -1");
    if ((values && sb_has_ending(values, "csv|tsv|txt")) ||
        (indices && sb_has_ending(indices, "csv|tsv|txt")))
        sb_note("the outputs are in NumPy's .npy format, whatever their names");
    return sb_reserve_output("--values", values, error) &&
           sb_reserve_output("--indices", indices, error);
}

static bool report(const sb_known_kernel *kernel, const sb_trial *trial, const sb_result *result,
                   sb_error *error)
{
    if (result->outcome != SB_OUTCOME_OK)
        return sb_raise(
            error, sb_is_kernel_failure(result->outcome) ? SB_EXIT_KERNEL_FAILED : SB_EXIT_MACHINE,
            "%s  %s  %s\n  %s", sb_outcome_names[result->outcome], kernel->name,
            sb_name_case(&trial->subject).text, result->message.text);
    if (result->message.text[0])
        sb_note("%s: %s", kernel->name, result->message.text);
    return true;
}

static bool run_trial(const sb_arguments *arguments, const sb_config *config, sb_catalog *catalog,
                      const sb_trial *trial, sb_error *error)
{
    const sb_known_kernel *kernel = NULL;
    if (!sb_load_catalog(NULL, sb_flag_values(arguments, "plugin"), catalog, error) ||
        !sb_check_load_failures(catalog, error) || !sb_set_up_settings(catalog, config, error) ||
        !sb_choose_one_kernel(catalog, &arguments->options.of[SB_OPTION_KERNELS],
                              &arguments->options.of[SB_OPTION_PARAMETERS],
                              sb_flag_values(arguments, "device"), &kernel, error))
        return false;

    sb_runner runner = {.backend = &catalog->backends[kernel->backend]};
    sb_result result = {0};
    const bool ok = sb_runner_start(&runner, error) &&
                    sb_runner_try(&runner, kernel, trial, &result, error) &&
                    report(kernel, trial, &result, error);
    sb_runner_stop(&runner);
    free(result.samples);
    return ok;
}

/* The worker knows a file only by its alias, and says that in its errors. */
static void restore_name(const sb_output_file *file, sb_error *error)
{
    const sb_error cause = *error;
    const char *alias = sb_intern_format("%s:", sb_output_alias(file));
    const char *found = strstr(cause.text, alias);
    if (found)
        sb_set_error(error, cause.code, "%.*s%s:%s", (int)(found - cause.text), cause.text,
                     file->path, found + strlen(alias));
}

/* The worker writes only drafts, so however it ends, the old outputs are whole. */
static bool run_into_drafts(const sb_arguments *arguments, const sb_config *config,
                            sb_catalog *catalog, sb_trial *trial, sb_error *error)
{
    const struct {
        const char *path;
        const char **alias;
    } outputs[] = {{sb_flag_value(arguments, "values", NULL), &trial->save.values},
                   {sb_flag_value(arguments, "indices", NULL), &trial->save.indices}};
    sb_output_file files[SB_COUNT(outputs)];
    size_t count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < SB_COUNT(outputs); i++) {
        ok = !outputs[i].path || sb_output_open(&files[count], outputs[i].path, error);
        if (ok && outputs[i].path)
            *outputs[i].alias = sb_output_alias(&files[count++]);
    }
    if (ok && run_trial(arguments, config, catalog, trial, error))
        return sb_outputs_finish(files, count, error);
    for (size_t i = 0; i < count; i++) {
        restore_name(&files[i], error);
        sb_output_abandon(&files[i]);
    }
    return false;
}

static bool apply(const sb_arguments *arguments, sb_error *error)
{
    sb_config config;
    sb_catalog catalog = {0};
    sb_trial trial = {0};
    const bool ok = sb_load_config(NULL, &arguments->options, &config, error) &&
                    compose_trial(&config, &trial, error) &&
                    reserve_outputs(arguments, &trial.subject, error) &&
                    run_into_drafts(arguments, &config, &catalog, &trial, error);
    sb_catalog_free(&catalog);
    sb_config_free(&config);
    return ok;
}

static const sb_flag flags[] = {
    {"values", "FILE", "where the ordered keys go, as .npy"},
    {"indices", "FILE", "where their places in the input go, as .npy"},
    SB_FLAG_PLUGIN,
    SB_FLAG_DEVICE,
    {0},
};

const sb_command sb_apply_command = {
    .name = "apply",
    .operands = "",
    .summary = "Run one kernel on a file, and write the verified result",
    .example = "sortbench apply --kernel cpu/auto --op topk --k 5 --input logits.npy "
               "--values top.npy --indices where.npy",
    .flags = flags,
    .options = (SB_SWEEP_OPTIONS & ~(SB_OPTION(SB_AXIS_DIST) | SB_OPTION(SB_AXIS_ROWS) |
                                     SB_OPTION(SB_AXIS_N) | SB_OPTION(SB_AXIS_INNER))) |
               SB_OPTION(SB_OPTION_SEED) | SB_OPTION(SB_OPTION_TIMEOUT),
    .run = apply,
};
