#include "worker/loader.h"

#include "base/memory.h"
#include "base/names.h"

#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

const sb_interpreter *sb_worker_interpreter;

#define refuse(reply, ...) sb_reply_with(reply, SB_OUTCOME_ERROR, __VA_ARGS__)

/* Fields that an older plugin does not have stay zero. */
static bool copy_table(void *to, size_t known_size, const void *table, const char *what,
                       sb_reply *reply)
{
    uint32_t head[2];
    memcpy(head, table, sizeof head);
    const uint32_t version = head[0];
    const uint32_t size = head[1];
    if (version == 0 || size < sizeof head)
        return refuse(reply, "its %s table has no version or size; start it with SB_TABLE(%s)",
                      what, what);
    if (version > SB_PLUGIN_VERSION)
        return refuse(reply,
                      "its %s table has version %u, from a newer sortbench; this one knows %d",
                      what, version, SB_PLUGIN_VERSION);
    memset(to, 0, known_size);
    memcpy(to, table, SB_MIN(size, known_size));
    return true;
}

bool sb_may_offer(const sb_loaded_kernel *kernel, const sb_case *subject, sb_reply *reply)
{
    const char *lacking = sb_lacking_capability(subject, kernel->table.capabilities);
    if (lacking && kernel->interpreter)
        return sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED, "%s",
                             kernel->interpreter->explain_lack(lacking));
    return !lacking ||
           sb_reply_with(reply, SB_OUTCOME_UNSUPPORTED,
                         "it does not take `%s`: its .capabilities lack %s", lacking,
                         sb_name_lacking_capabilities(subject, kernel->table.capabilities));
}

bool sb_check_traits(const sb_traits *traits, sb_reply *reply)
{
    if (traits->flags >= SB_TAKES_LENGTHS)
        return refuse(reply,
                      "a kernel's traits hold an SB_TAKES_ bit, which goes in .capabilities");
    if (traits->nan_rule > SB_NAN_UNDEFINED || traits->zero_rule > SB_ZEROS_SIGNED ||
        traits->tie_rule > SB_TIES_ANY || traits->flags >= 2 * SB_CAPTURABLE)
        return refuse(reply, "a kernel's traits hold an unknown rule or flag");
    if (traits->alignment > 256 || (traits->alignment & (traits->alignment - 1)) != 0)
        return refuse(reply, "a kernel's alignment must be a power of two up to 256, not %u",
                      traits->alignment);
    return true;
}

static bool is_name(const char *name)
{
    return name && name[0] && strlen(name) < sizeof((sb_offered){0}.backend);
}

static bool copy_parameters(sb_loaded_kernel *kernel, sb_reply *reply)
{
    const sb_parameter *declared = kernel->table.parameters;
    for (size_t i = 0; declared && declared[i].name; i++) {
        sb_error error;
        if (i == SB_MOST_PARAMETERS)
            return refuse(reply, "kernel %s has over %d parameters, or their list has no end",
                          kernel->name, SB_MOST_PARAMETERS);
        if (!sb_check_parameter_name(declared[i].name, &error))
            return refuse(reply, "kernel %s: %.400s", kernel->name, error.text);
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (sb_same_name(declared[earlier].name, declared[i].name))
                return refuse(reply, "kernel %s has two parameters called %s", kernel->name,
                              declared[i].name);
        }
        kernel->parameters[i] = declared[i];
    }
    return true;
}

static bool add_kernel(sb_loaded_plugin *plugin, const sb_kernel *table, sb_reply *reply)
{
    sb_loaded_kernel kernel = {0};
    if (!copy_table(&kernel.table, sizeof kernel.table, table, "sb_kernel", reply))
        return false;
    table = &kernel.table;
    if (!is_name(table->name) || !is_name(table->backend))
        return refuse(reply, "a kernel needs a name and a backend, of 1 to 127 bytes each");
    if (!table->enqueue)
        return refuse(reply, "kernel %s has no enqueue hook", table->name);
    if (table->flags >= SB_TAKES_LENGTHS)
        return refuse(reply, "kernel %s has an SB_TAKES_ bit in .flags; it goes in .capabilities",
                      table->name);
    if (table->capabilities % SB_TAKES_LENGTHS != 0)
        return refuse(reply,
                      "kernel %s has a flag in .capabilities, which takes only SB_TAKES_ bits",
                      table->name);

    kernel.name = strchr(table->name, '/') ? sb_intern(table->name)
                                           : sb_intern_format("%s/%s", table->backend, table->name);
    if (!copy_parameters(&kernel, reply))
        return false;
    SB_APPEND(plugin->kernels, plugin->kernel_count, kernel);
    return sb_check_traits(&table->traits, reply);
}

static bool add_backend(sb_loaded_plugin *plugin, const sb_backend *table, sb_reply *reply)
{
    sb_backend backend;
    if (!copy_table(&backend, sizeof backend, table, "sb_backend", reply))
        return false;
    if (!is_name(backend.name))
        return refuse(reply, "a backend needs a name of 1 to 127 bytes");
    if (!backend.count_devices || !backend.describe_device || !backend.open || !backend.close ||
        !backend.allocate || !backend.release || !backend.upload || !backend.download ||
        !backend.copy || !backend.fill || !backend.read || !backend.flush_cache || !backend.time)
        return refuse(reply, "backend %s lacks a hook; only native and throttling are optional",
                      backend.name);
    SB_APPEND(plugin->backends, plugin->backend_count, backend);
    return true;
}

static bool open_library(const char *path, const sb_plugin **table, sb_reply *reply)
{
    /* Never closed: drivers leave threads and exit handlers behind. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return refuse(reply, "%s", dlerror());
    const sb_plugin *(*entry)(void) =
        (const sb_plugin *(*)(void))dlsym(library, "sortbench_plugin");
    if (!entry)
        return refuse(reply, "it does not export sortbench_plugin");
    *table = entry();
    return *table || refuse(reply, "its sortbench_plugin returned NULL");
}

static bool open_script(const char *path, const sb_plugin **table, sb_reply *reply)
{
    *table = sb_worker_interpreter->load(path, &reply->message);
    return *table || sb_accept(reply, SB_ERROR);
}

static bool read_tables(sb_loaded_plugin *plugin, const char *path, sb_reply *reply)
{
    const sb_interpreter *interpreter = sb_is_script(path) ? sb_worker_interpreter : NULL;
    const sb_plugin *table = NULL;
    if (!(interpreter ? open_script : open_library)(path, &table, reply))
        return false;

    sb_plugin offers;
    bool ok = copy_table(&offers, sizeof offers, table, "sb_plugin", reply);
    for (size_t i = 0; ok && offers.backends && offers.backends[i]; i++)
        ok = add_backend(plugin, offers.backends[i], reply);
    for (size_t i = 0; ok && offers.kernels && offers.kernels[i]; i++)
        ok = add_kernel(plugin, offers.kernels[i], reply);
    for (size_t i = 0; i < plugin->kernel_count; i++)
        plugin->kernels[i].interpreter = interpreter;
    return ok;
}

sb_loaded_plugin *sb_load_plugin(sb_loaded_plugin **loaded, const char *path, sb_reply *reply)
{
    for (sb_loaded_plugin *plugin = *loaded; plugin; plugin = plugin->next) {
        if (plugin->path == path)
            return plugin;
    }
    sb_enter_harness("loading the plugin");
    sb_loaded_plugin *plugin = sb_allocate_zeroed(1, sizeof *plugin);
    plugin->next = *loaded;
    *loaded = plugin;
    if (!read_tables(plugin, path, reply))
        return NULL;
    plugin->path = path;
    return plugin;
}

const sb_backend *sb_load_backend(sb_loaded_plugin **loaded, const char *path, const char *name,
                                  sb_reply *reply)
{
    const sb_loaded_plugin *plugin = sb_load_plugin(loaded, path, reply);
    for (size_t i = 0; plugin && i < plugin->backend_count; i++) {
        if (strcmp(plugin->backends[i].name, name) == 0)
            return &plugin->backends[i];
    }
    if (plugin)
        sb_set_reply(reply, SB_OUTCOME_ERROR, "%s no longer offers backend %s", path, name);
    return NULL;
}

static sb_loaded_kernel *find_kernel(const sb_loaded_plugin *plugin, const char *name)
{
    for (size_t i = 0; i < plugin->kernel_count; i++) {
        if (plugin->kernels[i].name == name)
            return &plugin->kernels[i];
    }
    return NULL;
}

static sb_loaded_kernel *add_setting(sb_loaded_plugin *plugin, const char *name)
{
    const sb_loaded_kernel *declared = find_kernel(plugin, sb_without_setting(name));
    sb_parameters given;
    sb_error ignored;
    if (!declared || !sb_parse_setting(name, &given, &ignored))
        return NULL;

    sb_loaded_kernel setting = {
        .name = name, .table = declared->table, .interpreter = declared->interpreter};
    size_t used = 0;
    for (size_t i = 0; declared->parameters[i].name; i++) {
        const size_t place = sb_find_parameter(&given, declared->parameters[i].name);
        setting.parameters[i] = declared->parameters[i];
        if (place < given.count) {
            setting.parameters[i].value = given.items[place].value;
            used++;
        }
    }
    if (used < given.count)
        return NULL;
    SB_APPEND(plugin->kernels, plugin->kernel_count, setting);
    return &plugin->kernels[plugin->kernel_count - 1];
}

sb_loaded_kernel *sb_load_kernel(sb_loaded_plugin **loaded, const char *path, const char *name,
                                 sb_reply *reply)
{
    sb_loaded_plugin *plugin = sb_load_plugin(loaded, path, reply);
    if (!plugin)
        return NULL;
    sb_loaded_kernel *kernel = find_kernel(plugin, name);
    kernel = kernel ? kernel : add_setting(plugin, name);
    if (!kernel)
        sb_set_reply(reply, SB_OUTCOME_ERROR, "%s no longer offers kernel %s", path, name);
    return kernel;
}
