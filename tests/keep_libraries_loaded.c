/*
 * Linked into the sanitized program. Once a driver is unloaded, what its globals pointed to looks
 * leaked, and its frames have no names.
 */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
