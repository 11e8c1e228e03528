#include "plugins/choose.h"

#include "base/memory.h"
#include "base/names.h"

#include <stdlib.h>
#include <string.h>

static sb_strings skipped_backends;

sb_strings sb_skipped_backends(void)
{
    return skipped_backends;
}

static void note_unavailable(const sb_known_backend *backend)
{
    if (sb_add_once(&skipped_backends, backend->name))
        sb_note("skipping %s: %s", backend->name,
                backend->why_unavailable ? backend->why_unavailable
                                         : "its kernels are not built; scripts/build builds them");
}

static bool has_kernels(const sb_catalog *catalog, size_t backend)
{
    for (size_t i = 0; i < catalog->kernel_count; i++) {
        if (catalog->kernels[i].backend == backend)
            return true;
    }
    return false;
}

static bool names_missing_backend(const sb_catalog *catalog, const char *glob)
{
    for (size_t i = 0; i < catalog->backend_count; i++) {
        const sb_known_backend *backend = &catalog->backends[i];
        if ((!backend->plugin || !has_kernels(catalog, i)) &&
            sb_same_name(sb_before_slash(glob), backend->name)) {
            note_unavailable(backend);
            return true;
        }
    }
    return false;
}

/* The kernel is known, so one of the parameters that follow its name is not. */
static bool reject_setting(const sb_known_kernel *kernel, const char *glob, sb_error *error)
{
    const sb_parameters *own = &kernel->offered.parameters;
    sb_parameters given;
    if (!sb_parse_setting(glob, &given, error))
        return false;
    size_t unknown = 0;
    while (unknown + 1 < given.count &&
           sb_find_parameter(own, given.items[unknown].name) < own->count)
        unknown++;
    sb_suggestion suggestion = {.typed = given.items[unknown].name};
    for (size_t i = 0; i < own->count; i++)
        sb_offer(&suggestion, own->items[i].name);
    sb_reject_unknown(&suggestion, "parameter", error);
    return sb_raise_at(error, "%s", kernel->offered.name);
}

static bool reject_glob(const sb_catalog *catalog, const char *glob, sb_error *error)
{
    sb_suggestion suggestion = {.typed = sb_without_setting(glob)};
    for (size_t i = 0; i < catalog->kernel_count; i++) {
        const sb_known_kernel *kernel = &catalog->kernels[i];
        if (*sb_setting_part(glob) &&
            sb_kernel_matches(suggestion.typed, kernel->name, kernel->offered.is_peer))
            return reject_setting(kernel, glob, error);
        if (!*sb_setting_part(kernel->name))
            sb_offer(&suggestion, kernel->name);
    }
    for (size_t i = 0; i < catalog->backend_count; i++) {
        if (strchr(glob, '*') && catalog->backends[i].plugin)
            sb_offer(&suggestion, sb_intern_format("%s/*", catalog->backends[i].name));
    }
    sb_reject_unknown(&suggestion, "kernel", error);
    SB_ADD_TEXT(error->text,
                "\nA kernel is known only where it is built, and its library and processor are."
                "\nFor peers, see docs/peers.md. Python's need `python3 -m sortbench`.");
    return false;
}

bool sb_match_kernels(const sb_catalog *catalog, const sb_values *globs,
                      const sb_values *parameters, bool *chosen, sb_error *error)
{
    for (size_t i = 0; globs->count == 0 && i < catalog->kernel_count; i++)
        chosen[i] |= sb_asks_for_setting("*", parameters, &catalog->kernels[i]);
    for (size_t g = 0; g < globs->count; g++) {
        const char *glob = globs->items[g].text;
        bool found = sb_means_peers(glob); /* a build need not have any */
        for (size_t i = 0; i < catalog->kernel_count; i++) {
            if (sb_asks_for_setting(glob, parameters, &catalog->kernels[i]))
                found = chosen[i] = true;
        }
        if (!found && !names_missing_backend(catalog, glob) && !reject_glob(catalog, glob, error))
            return sb_raise_at(error, "%s", globs->place);
    }
    return true;
}

/* "1", "H100", "vulkan:1" or "vulkan:H100". False if no device of this backend fits. */
static bool select_device(sb_known_backend *backend, const char *selector)
{
    const size_t name_length = strlen(backend->name);
    if (strncasecmp(selector, backend->name, name_length) == 0 && selector[name_length] == ':')
        selector += name_length + 1;

    char *end = NULL;
    const unsigned long number = strtoul(selector, &end, 10);
    /* A long number is a model, such as 4090. */
    const bool is_index = end != selector && *end == '\0' && end - selector <= 2;
    for (uint32_t i = 0; i < backend->device_count; i++) {
        if (is_index ? i == number : strcasestr(backend->devices[i].name, selector) != NULL) {
            backend->chosen_device = i;
            return true;
        }
    }
    return false;
}

static bool apply_selector(sb_catalog *catalog, const char *selector, sb_error *error)
{
    char devices[2048] = "";
    bool found = false;
    for (size_t b = 0; b < catalog->backend_count; b++) {
        sb_known_backend *backend = &catalog->backends[b];
        found |= select_device(backend, selector);
        for (size_t i = 0; i < backend->device_count; i++)
            SB_ADD_TEXT(devices, "\n  %s:%zu  %s", backend->name, i, backend->devices[i].name);
    }
    return found || sb_raise(error, SB_EXIT_MACHINE,
                             "--device: no device matches '%s'; the chosen kernels can run on:%s",
                             selector, devices);
}

bool sb_keep_available(sb_catalog *catalog, const sb_strings *device_selectors, bool *chosen,
                       sb_error *error)
{
    bool any_left = false;
    for (size_t i = 0; i < catalog->kernel_count; i++) {
        sb_known_backend *backend = &catalog->backends[catalog->kernels[i].backend];
        if (chosen[i] && !sb_probe_backend(backend, error))
            return false;
        if (chosen[i] && backend->why_unavailable) {
            note_unavailable(backend);
            chosen[i] = false;
        }
        any_left |= chosen[i];
    }
    if (!any_left)
        return sb_raise(error, SB_EXIT_MACHINE,
                        "none of the chosen kernels is built and has a device here; see `sortbench "
                        "list kernels`");
    for (size_t i = 0; i < device_selectors->count; i++) {
        if (!apply_selector(catalog, device_selectors->items[i], error))
            return false;
    }
    return true;
}

bool sb_keep_planned(sb_catalog *catalog, const sb_strings *device_selectors, bool *chosen,
                     sb_error *error)
{
    bool all_are_here = true;
    for (size_t b = 0; b < catalog->backend_count; b++) {
        sb_known_backend *backend = &catalog->backends[b];
        bool is_chosen = false;
        for (size_t i = 0; i < catalog->kernel_count; i++)
            is_chosen |= chosen[i] && catalog->kernels[i].backend == b;
        if (is_chosen && !sb_probe_backend(backend, error))
            return false;
        if (is_chosen && backend->why_unavailable) {
            sb_note("a run here would skip %s: %s", backend->name, backend->why_unavailable);
            all_are_here = false;
        }
    }
    return !all_are_here || sb_keep_available(catalog, device_selectors, chosen, error);
}

bool sb_choose_one_kernel(sb_catalog *catalog, const sb_values *globs, const sb_values *parameters,
                          const sb_strings *device_selectors, const sb_known_kernel **kernel,
                          sb_error *error)
{
    bool *chosen = sb_allocate_zeroed(catalog->kernel_count, sizeof *chosen);
    bool ok = sb_match_kernels(catalog, globs, parameters, chosen, error) &&
              sb_keep_available(catalog, device_selectors, chosen, error);
    *kernel = NULL;
    for (size_t i = 0; ok && i < catalog->kernel_count; i++) {
        if (chosen[i] && *kernel)
            ok = sb_reject(error, "%s: this must name one kernel, but matches %s and %s",
                           globs->place, (*kernel)->name, catalog->kernels[i].name);
        else if (chosen[i])
            *kernel = &catalog->kernels[i];
    }
    free(chosen);
    return ok && *kernel;
}
