sortbench_add_plugin(kernels-cpu plugin.c reference.c)
