file(GLOB sources CONFIGURE_DEPENDS *.cpp)
conformance_add_library(reports ${sources})
target_link_libraries(reports PUBLIC harness PRIVATE PkgConfig::tinyxml2)
