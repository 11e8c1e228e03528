/* A plugin built for a later interface. */
#include <sortbench/plugin.h>

const sb_plugin *sortbench_plugin(void)
{
    static const sb_plugin plugin = {SB_PLUGIN_VERSION + 1, sizeof plugin};
    return &plugin;
}
