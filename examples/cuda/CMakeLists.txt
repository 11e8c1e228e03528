cmake_minimum_required(VERSION 3.22)
project(mine LANGUAGES CUDA)

find_package(sortbench REQUIRED)
sortbench_add_plugin(mine mine.cu)
