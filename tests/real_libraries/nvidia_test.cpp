// Real releases of NVIDIA's libraries, which answer all of this with no GPU. `./dev.sh fetch` installs them.
#include "harness/base/json.hpp"
#include "tests/support/workspace.hpp"

namespace conformance {
namespace {

namespace fs = std::filesystem;

class RealNvidia : public Workspace {
 protected:
  void SetUp() override {
    SKIP_UNLESS(has_module("cuda"), "the cuda module was not built");
    for (const char* folder : {"cudnn-8.9", "cudnn-9.10", "cuda-compat", "nvidia-wheels"}) {
      SKIP_UNLESS(fs::exists(cached(folder)),
                  fmt::format("{} is not there; `./dev.sh fetch` installs it", cached(folder)));
    }
    environment.set("LD_LIBRARY_PATH", std::nullopt);
  }

  Json machine(Strings arguments = {}) const {
    arguments.insert(arguments.begin(), {"facts", "--json"});
    return Json::parse(conformance(arguments).out);
  }

  /// Links the files of cuDNN 9.10 that match into the folder `to`, under their short names, as a wheel has them.
  void link_parts(const std::string& pattern, const std::string& to) const {
    fs::create_directories(path(to));
    for (const Path& part : expand_glob(cudnn_9_10 + '/' + pattern)) {
      std::error_code on_another_file_system;
      fs::create_hard_link(fs::canonical(part), path(to) / part.filename(), on_another_file_system);
      if (on_another_file_system) fs::copy_file(part, path(to) / part.filename());
    }
  }

  /// With `folder` put before the wheels of cuDNN 9.5.
  Verdict consistency(const std::string& folder) const {
    return run("cases: [{name: a, check: {cudnn.consistent: true}}]",
               {"--library-path", folder, "--python-env", wheels})
        .result("a")
        .verdict;
  }

  const std::string cudnn_8_9 = cached("cudnn-8.9/lib");
  const std::string cudnn_9_10 = cached("cudnn-9.10/lib");
  const std::string wheels = cached("nvidia-wheels");
};

TEST_F(RealNvidia, EachReleaseIsReadWithItsHeaderAndIsConsistent) {
  for (const auto& [option, folder, version] :
       std::vector<std::array<std::string, 3>>{{"--library-path", cudnn_8_9, "8.9.7"},
                                               {"--python-env", cached("cudnn-9.10"), "9.10.2"},
                                               {"--python-env", wheels, "9.5.1"}}) {
    const Json facts = machine({option, folder})["facts"];
    EXPECT_EQ(facts["cudnn.version"].text(), version);
    EXPECT_EQ(facts["cudnn.header.version"].text(), version);
    EXPECT_EQ(facts["cudnn.consistent"].text(), "true") << version;
    EXPECT_THAT(facts["cudnn.path"].text(), StartsWith(folder));
  }
}

TEST_F(RealNvidia, TheInstalledOnesPassTheShippedSpecs) {
  const Ran ran = conformance({"run", source_path("specs/versions")});
  EXPECT_EQ(ran.code, 0) << ran.out;
  EXPECT_EQ(ran.said("every part is from one release"), "passed");
  EXPECT_EQ(ran.said("the release of its header"), "passed");
}

TEST_F(RealNvidia, AMismatchNamesTheFileWhatChoseItAndWhatItShadows) {
  environment.set("LD_LIBRARY_PATH", cudnn_9_10);
  const char* spec = "cases: [{name: a, check: {cudnn.version: 9.5, cuda.runtime.version: 12.6}}]";
  const Verdict verdict = run(spec, {"--python-env", wheels, "--library-path", cudnn_8_9}).result("a").verdict;
  EXPECT_EQ(verdict.message, "cudnn.version is 8.9.7, expected 9.5 (s.yaml:1)");
  ASSERT_GE(verdict.details.size(), 4U);
  EXPECT_EQ(verdict.details[0], "loaded from " + cudnn_8_9 + "/libcudnn.so.8, by way of --library-path");
  EXPECT_EQ(verdict.details[1], "it shadows " + cudnn_9_10 + "/libcudnn.so.9.10.2, on LD_LIBRARY_PATH");
  EXPECT_THAT(verdict.details[2], EndsWith("site-packages/nvidia/cudnn/lib/libcudnn.so.9, on --python-env"));
  EXPECT_THAT(verdict.details[3], EndsWith("on the system's library path"));
  EXPECT_THAT(run(spec, {"--python-env", wheels}).said("a"), StartsWith("failed: cudnn.version is 9.10.2"));
  environment.set("LD_LIBRARY_PATH", std::nullopt);
  EXPECT_EQ(run(spec, {"--python-env", wheels}).said("a"), "passed");
}

TEST_F(RealNvidia, AnyOnePartOfAnotherReleaseIsInconsistent) {
  for (const std::string part : {"_graph", "_ops", "_cnn", "_adv", "_heuristic", "_engines_runtime_compiled", ""}) {
    link_parts("libcudnn" + part + ".so.9", "mix" + part);
    const Verdict verdict = consistency("mix" + part);
    EXPECT_THAT(verdict.message, StartsWith("cudnn.consistent is false")) << part;
    EXPECT_THAT(verdict.details, Contains(HasSubstr("libcudnn" + part + ".so"))) << part;
  }
}

TEST_F(RealNvidia, APartThatAbortsIsInconsistentAndNoCrash) {
  link_parts("libcudnn.so.9", "damaged");
  link_parts("libcudnn_graph.so.9", "damaged");
  for (const char* name : {"damaged/libcudnn_ops.so.9", "damaged/libcudnn_ops.so"}) write(name, "cut short");
  const Verdict verdict = consistency("damaged");
  EXPECT_EQ(verdict.outcome, Outcome::failed);
  EXPECT_THAT(verdict.details, AllOf(Contains(HasSubstr("ended the process with SIGABRT")),
                                     Contains(HasSubstr("damaged/libcudnn_graph.so.9"))));
}

TEST_F(RealNvidia, ADriverWithNoKernelModuleIsAbsentAndMayBeTooOld) {
  environment.set("CUDA_VISIBLE_DEVICES", std::nullopt);
  if (fs::exists("/proc/driver/nvidia")) GTEST_SKIP() << "this machine has a kernel module";
  const Json found = machine({"--library-path", cached("cuda-compat/cuda-compat")});
  EXPECT_EQ(found["facts"]["cuda.driver.version"].text(), "12.9");
  EXPECT_EQ(found["backends"].items().at(0)["reason"].text(),
            "the driver finds no GPU (cuInit gave 100, CUDA_ERROR_NO_DEVICE)");
  if (found["facts"]["cuda.runtime.major"].text() == "13") {
    EXPECT_THAT(found["unavailable"]["cuda.runtime.device_count"].text(), HasSubstr("is too old for"));
  }
  EXPECT_EQ(
      conformance({"run", source_path("specs/devices"), "--library-path", cached("cuda-compat/cuda-compat")}).code, 0);
}

TEST_F(RealNvidia, ASnapshotPassesHereAndFailsWithAnotherCudnn) {
  const std::string snapshot = conformance({"snapshot"}).out;
  const Ran same = run(snapshot);
  EXPECT_THAT(same.all_said(), Each("passed"));
  EXPECT_THAT(run(snapshot, {"--library-path", cudnn_9_10}).red_ids(), ElementsAre("snapshot/cudnn is the same"));
}

}  // namespace
}  // namespace conformance
