/* A plugin that takes its process down as it is loaded. */
#include <sortbench/plugin.h>

#include <stdlib.h>

const sb_plugin *sortbench_plugin(void)
{
    abort();
}
