conformance_add_backend(planted FOLDER "${PROJECT_BINARY_DIR}/tests/backends" SOURCES module.cpp)
