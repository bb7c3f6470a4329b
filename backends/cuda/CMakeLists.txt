conformance_add_backend(cuda NEEDS cuda_headers
  SOURCES cudnn.cpp cudnn_consistency.cpp cudnn_header.cpp device.cpp driver.cpp
    libraries.cpp module.cpp nvml.cpp pooling.cpp runtime.cpp)
