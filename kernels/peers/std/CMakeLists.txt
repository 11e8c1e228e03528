sortbench_add_plugin(peer-std plugin.cpp)
