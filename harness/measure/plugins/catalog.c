#include "plugins/catalog.h"

#include "base/files.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/output.h"
#include "plugins/fork_server.h"
#include "plugins/process.h"

#include <dirent.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

typedef struct catalog_loader {
    sb_catalog *catalog;
    sb_process process;
    sb_strings seen;
    bool is_asked_for;
    bool is_in_folder;
} catalog_loader;

/* A backend that a kernel or file only names stands as unavailable until it is offered. */
static size_t backend_named(sb_catalog *catalog, const char *name)
{
    name = sb_intern(name);
    for (size_t i = 0; i < catalog->backend_count; i++) {
        if (catalog->backends[i].name == name)
            return i;
    }
    SB_APPEND(catalog->backends, catalog->backend_count,
              (sb_known_backend){name, .why_unavailable = "no plugin offers this backend"});
    return catalog->backend_count - 1;
}

/* A file called backend-NAME.so or backend-NAME.absent explains why backend NAME is missing. */
static void explain_missing_backend(sb_catalog *catalog, const char *path, const char *reason)
{
    static const char prefix[] = "/backend-";
    const char *file = strrchr(path, '/');
    if (!file || !sb_starts_with(file, prefix))
        return;
    const char *name = file + strlen(prefix);
    const size_t place =
        backend_named(catalog, sb_intern_format("%.*s", (int)strcspn(name, "."), name));
    if (!catalog->backends[place].plugin)
        catalog->backends[place].why_unavailable = sb_intern(reason);
}

static void record_failure(catalog_loader *loader, const char *path, const char *reason)
{
    sb_catalog *catalog = loader->catalog;
    SB_APPEND(catalog->failures, catalog->failure_count,
              (sb_load_failure){path, sb_intern(reason), loader->is_asked_for});
    explain_missing_backend(catalog, path, reason);
}

/* The plugin that already offers something of this name, or NULL. Globs ignore letter case. */
static const char *owner_of(const sb_catalog *catalog, const sb_offered *offered)
{
    for (size_t i = 0; offered->is_kernel && i < catalog->kernel_count; i++) {
        if (strcasecmp(catalog->kernels[i].name, offered->name) == 0)
            return catalog->kernels[i].plugin;
    }
    for (size_t i = 0; !offered->is_kernel && i < catalog->backend_count; i++) {
        if (strcasecmp(catalog->backends[i].name, offered->name) == 0)
            return catalog->backends[i].plugin;
    }
    return NULL;
}

static void add_offered(catalog_loader *loader, const char *path, const sb_offered *offered)
{
    sb_catalog *catalog = loader->catalog;
    sb_error refusal;
    if (!sb_check_plain_name(offered->name, offered->is_kernel, &refusal)) {
        record_failure(loader, path, sb_intern(refusal.text));
        return;
    }
    const char *owner = owner_of(catalog, offered);
    if (owner) {
        record_failure(loader, path,
                       sb_intern_format("%s is already offered by %s; give it another name",
                                        offered->name, owner));
        return;
    }
    const size_t backend =
        backend_named(catalog, offered->is_kernel ? offered->backend : offered->name);
    if (offered->is_kernel)
        SB_APPEND(catalog->kernels, catalog->kernel_count,
                  (sb_known_kernel){sb_intern(offered->name), path, backend, *offered});
    else
        catalog->backends[backend] = (sb_known_backend){sb_intern(offered->name), path};
}

static bool load_file(catalog_loader *loader, const char *given_path, sb_error *error)
{
    /* An absolute path keeps dlopen from searching for it. */
    char absolute[PATH_MAX];
    if (!realpath(given_path, absolute)) {
        sb_error cause;
        sb_set_file_error(&cause, "read", given_path);
        record_failure(loader, sb_intern(given_path), cause.text);
        return true;
    }
    const char *path = sb_intern(absolute);
    if (!sb_add_once(&loader->seen, path))
        return true;

    if (sb_is_script(path) && sb_why_no_python()) {
        record_failure(loader, path, sb_why_no_python());
        return true;
    }

    sb_response response;
    sb_suit_process(&loader->process, path);
    if (!sb_protect_file("the plugin", path, error) ||
        !sb_ask(&loader->process, &(sb_request){SB_ASK_OFFERS, path}, SB_USUAL_DEADLINES, &response,
                error))
        return false;
    if (response.reply.outcome != SB_OUTCOME_OK)
        record_failure(loader, path, response.reply.message.text);
    else if (sb_is_script(path) && response.body_size == 0 && !loader->is_in_folder)
        record_failure(loader, path, "it has no function under @sortbench.kernel");
    for (size_t i = 0; i < response.body_size / sizeof(sb_offered); i++)
        add_offered(loader, path, (const sb_offered *)response.body + i);
    free(response.body);
    return true;
}

/* The build leaves such a file, holding the remedy, for each API that it did not find. */
static bool read_absence(catalog_loader *loader, const char *path, sb_error *error)
{
    char *reason = NULL;
    size_t length = 0;
    if (!sb_read_file(path, SB_MIB, &reason, &length, error))
        return false;
    explain_missing_backend(loader->catalog, path, sb_trim(reason));
    free(reason);
    return true;
}

static bool imports_sortbench(const char *text)
{
    regex_t statement;
    if (regcomp(&statement, "^[^#]*\\<(import|from)\\>[^#]*\\<sortbench\\>",
                REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return true;
    const bool is_found = regexec(&statement, text, 0, NULL, 0) == 0;
    regfree(&statement);
    return is_found;
}

/* Loading a script runs it, so a folder's other scripts are left alone. */
static bool may_declare_kernels(const char *path)
{
    char *text = NULL;
    size_t length = 0;
    sb_error ignored;
    const bool may = sb_is_script(path) &&
                     sb_read_file(path, 16 * SB_MIB, &text, &length, &ignored) &&
                     strstr(text, "kernel") && imports_sortbench(sb_skip_byte_order_mark(text));
    free(text);
    return may;
}

static bool load_folder(catalog_loader *loader, const char *folder, sb_error *error)
{
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0)
        return sb_raise_file(error, "read the plugin folder", folder);

    bool ok = true;
    loader->is_in_folder = true;
    for (int i = 0; i < count; i++) {
        const char *path = sb_intern_format("%s/%s", folder, entries[i]->d_name);
        if (ok && (sb_ends_with(path, ".so") || may_declare_kernels(path)))
            ok = load_file(loader, path, error);
        else if (ok && sb_ends_with(path, ".absent"))
            ok = read_absence(loader, path, error);
        free(entries[i]);
    }
    loader->is_in_folder = false;
    free((void *)entries);
    return ok;
}

static int compare_kernels(const void *left_pointer, const void *right_pointer)
{
    const sb_offered *left = &((const sb_known_kernel *)left_pointer)->offered;
    const sb_offered *right = &((const sb_known_kernel *)right_pointer)->offered;
    int order = strcmp(left->name, right->name);
    for (size_t i = 0; order == 0 && i < left->parameters.count; i++) {
        const sb_known_parameter *one = &left->parameters.items[i];
        const sb_known_parameter *other = &right->parameters.items[i];
        order = one->is_given != other->is_given
                    ? one->is_given - other->is_given
                    : (one->value > other->value) - (one->value < other->value);
    }
    return order;
}

void sb_sort_kernels(sb_catalog *catalog)
{
    if (catalog->kernel_count > 0)
        qsort(catalog->kernels, catalog->kernel_count, sizeof *catalog->kernels, compare_kernels);
}

bool sb_load_catalog(const char *folder, const sb_strings *extra, sb_catalog *catalog,
                     sb_error *error)
{
    *catalog = (sb_catalog){0};
    catalog_loader loader = {catalog};
    loader.is_asked_for = folder && sb_is_plugin_file(folder);
    bool ok = (loader.is_asked_for ? load_file : load_folder)(
        &loader, folder ? folder : sb_installed_path("lib/sortbench"), error);
    if (!ok && !folder && error->code == SB_EXIT_BAD_INPUT)
        error->code = SB_EXIT_MACHINE;
    if (ok && !folder && getenv(SB_PYTHON_VARIABLE) && !sb_why_no_python())
        ok = load_folder(&loader, sb_installed_path("peers"), error);

    loader.is_asked_for = true;
    for (size_t i = 0; ok && i < extra->count; i++)
        ok = (sb_is_folder(extra->items[i]) ? load_folder : load_file)(&loader, extra->items[i],
                                                                       error);
    sb_stop_process(&loader.process);
    free((void *)loader.seen.items);
    sb_sort_kernels(catalog);
    return ok;
}

static void borrow_backend(sb_known_backend *backend, const sb_catalog *installed)
{
    for (size_t i = 0; !backend->plugin && i < installed->backend_count; i++) {
        const sb_known_backend *lender = &installed->backends[i];
        if (lender->name == backend->name && lender->plugin)
            *backend = (sb_known_backend){lender->name, lender->plugin};
    }
}

bool sb_load_build(const char *path, const sb_strings *extra, sb_catalog *catalog, sb_error *error)
{
    const char *inside = sb_intern_format("%s/lib/sortbench", path);
    sb_catalog installed = {0};
    const bool ok = sb_load_catalog(sb_is_folder(inside) ? inside : path, extra, catalog, error) &&
                    sb_load_catalog(NULL, &(sb_strings){0}, &installed, error);
    for (size_t i = 0; ok && i < catalog->backend_count; i++)
        borrow_backend(&catalog->backends[i], &installed);
    sb_catalog_free(&installed);
    return ok;
}

bool sb_check_load_failures(const sb_catalog *catalog, sb_error *error)
{
    for (size_t i = 0; i < catalog->failure_count; i++) {
        const sb_load_failure *failure = &catalog->failures[i];
        if (failure->was_asked_for)
            return sb_reject(error, "cannot load plugin %s: %s", failure->plugin, failure->reason);
        sb_note("plugin %s failed to load: %s", failure->plugin, failure->reason);
    }
    return true;
}

void sb_catalog_free(sb_catalog *catalog)
{
    for (size_t i = 0; i < catalog->backend_count; i++)
        free(catalog->backends[i].devices);
    free(catalog->backends);
    free(catalog->kernels);
    free(catalog->failures);
    *catalog = (sb_catalog){0};
}

bool sb_probe_backend(sb_known_backend *backend, sb_error *error)
{
    static const int preference[] = {[SB_DEVICE_GPU] = 3,
                                     [SB_DEVICE_INTEGRATED] = 2,
                                     [SB_DEVICE_CPU] = 1,
                                     [SB_DEVICE_SOFTWARE] = 0};
    if (backend->is_probed || backend->why_unavailable)
        return true;

    sb_process process = {0};
    sb_response response;
    const bool ok = sb_ask(&process, &(sb_request){SB_ASK_DEVICES, backend->plugin, backend->name},
                           SB_USUAL_DEADLINES, &response, error);
    sb_stop_process(&process);
    if (!ok)
        return false;

    backend->is_probed = true;
    backend->devices = response.body;
    backend->device_count = response.body_size / sizeof *backend->devices;
    if (backend->device_count == 0)
        backend->why_unavailable =
            sb_intern(response.reply.outcome == SB_OUTCOME_OK ? "it has no device"
                                                              : response.reply.message.text);
    for (uint32_t i = 0; i < backend->device_count; i++) {
        if (preference[backend->devices[i].kind] > preference[sb_chosen_device(backend)->kind])
            backend->chosen_device = i;
    }
    return true;
}
