# Stand-ins for NVIDIA's libraries, which a test puts first on the library path. docs/testing.md has their settings.
set(folder "${PROJECT_BINARY_DIR}/tests/simulated/lib")

add_library(simulated_machine SHARED machine.cpp memory.cpp)
target_link_libraries(simulated_machine PUBLIC conformance_options)
set_target_properties(simulated_machine PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${folder}")

add_custom_target(simulated_stack)
function(add_simulated_library name release)
  add_library(simulated_${name} SHARED ${ARGN})
  target_link_libraries(simulated_${name} PRIVATE simulated_machine cuda_headers)
  target_include_directories(simulated_${name} SYSTEM PRIVATE "${NVML_INCLUDE_DIR}")
  set_target_properties(simulated_${name} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${release} LIBRARY_OUTPUT_DIRECTORY "${folder}")
  add_dependencies(simulated_stack simulated_${name})
endfunction()

add_simulated_library(cuda 1 driver.cpp)
add_simulated_library(cudart 13 runtime.cpp)
add_simulated_library(nvidia-ml 1 nvml.cpp)
add_simulated_library(cudnn 9 cudnn.cpp cudnn_pooling.cpp elements.cpp)
