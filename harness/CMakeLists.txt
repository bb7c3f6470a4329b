file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
conformance_add_library(harness ${sources})
target_link_libraries(harness PRIVATE
  Boost::filesystem nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::yaml-cpp Threads::Threads)
