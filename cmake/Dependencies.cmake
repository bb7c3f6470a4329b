if(POLICY CMP0167)
  cmake_policy(SET CMP0167 NEW)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.74 REQUIRED COMPONENTS filesystem)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)

# Not every distribution ships CMake packages for these, or names their targets alike.
find_package(PkgConfig REQUIRED)
pkg_check_modules(gumbo REQUIRED IMPORTED_TARGET gumbo)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(tinyxml2 REQUIRED IMPORTED_TARGET tinyxml2)
pkg_check_modules(yaml-cpp REQUIRED IMPORTED_TARGET yaml-cpp)

# The vendors' headers are optional: a back end whose headers are missing is installed without its module.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ENV CUDNN_ROOT PATH_SUFFIXES include)
endif()
if(CUDAToolkit_FOUND AND CUDNN_INCLUDE_DIR)
  # Headers alone. The libraries are opened at run time, so that the stack under test is the installed one.
  add_library(cuda_headers INTERFACE)
  target_include_directories(cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS} ${CUDNN_INCLUDE_DIR})
else()
  message(STATUS "No CUDA Toolkit with cudnn.h: the cuda back end will have no module")
endif()

# oneDNN's own CMake package insists on OpenCL's headers, which the CPU engine does not need.
find_path(DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp)
find_library(DNNL_LIBRARY dnnl)
if(DNNL_INCLUDE_DIR AND DNNL_LIBRARY)
  add_library(onednn INTERFACE)
  target_include_directories(onednn SYSTEM INTERFACE ${DNNL_INCLUDE_DIR})
  target_link_libraries(onednn INTERFACE ${DNNL_LIBRARY})
else()
  message(STATUS "No oneDNN: the onednn back end will have no module")
endif()
