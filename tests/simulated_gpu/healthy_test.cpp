#include "harness/base/json.hpp"
#include "tests/simulated_gpu/simulated_gpu.hpp"

namespace conformance {
namespace {

using Healthy = SimulatedGpu;

TEST_F(Healthy, StackPassesEveryShippedCudaSpec) {
  const Ran ran = run_shipped("gpus=H100,H100", "", {"--require", "cuda"});
  EXPECT_EQ(ran.code, 0) << ran.out;
  EXPECT_GE(ran.tally()[Outcome::passed], 100U);
  for (const CaseResult& result : ran.record.results) {
    const bool is_another_operator = contains(result.verdict.message, "it runs only MaxPool and AveragePool");
    if (result.verdict.outcome == Outcome::passed || result.backend != "cuda" || is_another_operator) continue;
    EXPECT_THAT(result.id.text(),
                testing::AnyOf(HasSubstr("not every library can express"), HasSubstr("with no driver"),
                               StartsWith("pytorch/"), StartsWith("incidents/"), StartsWith("library-faults/")));
  }
}

TEST_F(Healthy, OlderAndSlicedMachinesAreGreenToo) {
  for (const char* machine : {"gpus=T4;driver=11080;kernel=520.61.05;runtime=11080;cudnn=8.9.7;cudnn_cuda=11080",
                              "gpus=V100;driver=12020;kernel=535.54.03;runtime=12090;cudnn=9.10.2;cudnn_cuda=12090",
                              "gpus=MIG", "gpus=Orin;nvmlDeviceGetHandleByUUID=6"}) {
    const Ran ran = run_shipped(machine, "", {"--require", "cuda"});
    EXPECT_THAT(ran.red_ids(), IsEmpty()) << machine;
    EXPECT_EQ(ran.said("max pool 2x2 [cuda:0, f16]"), "passed") << machine;
  }
}

TEST_F(Healthy, DriverWithNoGpuIsAbsent) {
  const Ran ran = run_shipped("gpus=");
  EXPECT_EQ(ran.code, 0) << ran.out;
  EXPECT_EQ(ran.said("max pool 2x2 [cuda:0, f32]"),
            "skipped: cuda is absent: the driver finds no GPU (cuInit gave 100, CUDA_ERROR_NO_DEVICE)");
}

TEST_F(Healthy, FactsComeFromTheLibrariesThatLoad) {
  simulate("gpus=T4;driver=12100;kernel=570.26;runtime=12060;cudnn=9.1.12");
  const Json machine = Json::parse(conformance({"facts", "--json"}).out);
  const Json& facts = machine["facts"];
  EXPECT_EQ(facts["cuda.driver.version"].text(), "12.10");
  EXPECT_EQ(facts["cuda.runtime.version"].text(), "12.6");
  EXPECT_EQ(facts["nvidia.driver.version"].text(), "570.26");
  EXPECT_EQ(facts["cudnn.version"].text(), "9.1.12");
  EXPECT_EQ(facts["cudnn.path"].text(), libraries() / "libcudnn.so.9");
  const Json& gpu = machine["backends"].items().at(0)["devices"].items().at(0);
  EXPECT_EQ(gpu["device.name"].text(), "Tesla T4");
  EXPECT_EQ(gpu["device.compute_capability"].text(), "7.5");
  EXPECT_EQ(gpu["device.uuid"].text(), "GPU-00aaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa");
}

TEST_F(Healthy, TheFirstFolderWinsWhateverItsRelease) {
  std::filesystem::create_directory(path("first"));
  std::filesystem::copy_file(libraries() / "libcudnn.so.9", path("first/libcudnn.so.8"));
  environment.set("LD_LIBRARY_PATH", "first:" + libraries().string());
  write("sub/t.yaml", "cases: [{name: a, env: {X: 1}, check: {cudnn.path: {contains: first/libcudnn.so.8}}}]");
  EXPECT_THAT(conformance({"run", "sub"}).all_said(), ElementsAre("passed"));
}

TEST_F(Healthy, IndicesCountWithinTheGivenDevicesAndAProgramSeesOnlyItsOwn) {
  simulate("gpus=H100,T4,V100");
  environment.set("CUDA_VISIBLE_DEVICES", "2,1");
  const char* spec =
      R"(cases: [{name: a, backend: cuda, env: {N: "${{ device.name }}"}, command: echo $N $CUDA_VISIBLE_DEVICES}])";
  const Ran ran = run(spec);
  EXPECT_THAT(ran.result("cuda:0").verdict.out, StartsWith("Tesla V100-SXM2-16GB GPU-02"));
  EXPECT_THAT(ran.result("cuda:1").verdict.out, StartsWith("Tesla T4 GPU-01"));
  EXPECT_THAT(run(spec, {"--device", "1"}).ids(), ElementsAre("s/a [cuda:1]"));
}

TEST_F(Healthy, ACaseFollowsItsDeviceThroughItsEnv) {
  simulate("gpus=H100,T4");
  EXPECT_THAT(run(R"(backend: cuda
cases:
  - {name: a, env: {CUDA_VISIBLE_DEVICES: "1,0"}, check: {device.name: {by: device.index, table: {0: {contains: H100}, 1: Tesla T4}}}}
  - {name: b, env: {CUDA_VISIBLE_DEVICES: "1"}, check: {device.name: Tesla T4}})")
                  .all_said(),
              ElementsAre("passed", "passed", "failed: device.name cannot be read: the case's env hides this device",
                          "passed"));
}

TEST_F(Healthy, FactsAreReadOnceAndOnlyIfNamed) {
  simulate("log=" + path("calls").string());
  run("cases: [{name: a, matrix: {n: [1, 2, 3]}, check: {cuda.driver.version: 13}}]");
  EXPECT_EQ(calls_of("cuInit"), 1);
  EXPECT_EQ(calls_of("cuDriverGetVersion"), 1);
  EXPECT_EQ(calls_of("cudnnGetProperty"), 0);
}

TEST_F(Healthy, AnOpFreesAllThatItTakes) {
  run_shipped("log=" + path("calls").string(), "ops", {"--filter", "max pool 2x2"});
  EXPECT_EQ(calls_of("cudnnPoolingForward"), 2);
  EXPECT_EQ(calls_of("cuMemFree"), calls_of("cuMemAlloc"));
  EXPECT_EQ(calls_of("cudnnDestroy"), calls_of("cudnnCreate"));
  EXPECT_EQ(calls_of("cudnnDestroyTensorDescriptor"), calls_of("cudnnCreateTensorDescriptor"));
  EXPECT_EQ(calls_of("cuDevicePrimaryCtxRelease_v2"), calls_of("cuDevicePrimaryCtxRetain"));
}

TEST_F(Healthy, AnOptionIsNeverIgnored) {
  EXPECT_THAT(
      run(R"(cases: [{name: a, backend: cuda, op: MaxPool, attributes: {kernel_shape: [2]}, inputs: [{shape: [1, 2, 7]}],
    matrix: {o: [{layout: nchw}, {layout: nhwc}, {algorithm: fft}]}, options: {cuda: "${{ matrix.o }}"}}])")
          .all_said(),
      ElementsAre("passed", HasSubstr("refuses it: layout = nhwc"), HasSubstr("refuses it: algorithm = fft")));
}

TEST_F(Healthy, CudnnRefusesWithTheAttributeItsValueAndTheReason) {
  const auto said = [&](const std::string& attributes) {
    return run("cases: [{name: a, backend: cuda, op: AveragePool, inputs: [{shape: [1, 2, 7]}], attributes: {" +
               attributes + "}}]")
        .said("s/a");
  };
  const std::string refused = "failed: cuda refuses it: ";
  EXPECT_EQ(said("kernel_shape: [2], dilations: [3]"), refused + "dilations = [3]: cuDNN's pooling has no dilation");
  EXPECT_EQ(said("kernel_shape: [3], pads: [0, 2]"),
            refused + "pads = [0, 2]: cuDNN's pooling cannot pad the end of an axis more than its start");
  EXPECT_EQ(said("kernel_shape: [2], strides: [2], ceil_mode: 1"),
            refused + "ceil_mode = 1: cuDNN's pooling rounds its output size down");
  EXPECT_THAT(said("kernel_shape: [3], strides: [2], pads: [1, 0], ceil_mode: 1, count_include_pad: 1"),
              StartsWith(refused + "ceil_mode = 1: with count_include_pad"));
  EXPECT_EQ(said("kernel_shape: [3], pads: [2, 1], count_include_pad: 1"), "passed");
  EXPECT_EQ(said("kernel_shape: [3], strides: [2], pads: [1, 0], ceil_mode: 1"), "passed");
}

}  // namespace
}  // namespace conformance
