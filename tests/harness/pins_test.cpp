#include "harness/base/errors.hpp"
#include "harness/pins/pin.hpp"
#include "tests/support/workspace.hpp"

namespace conformance {
namespace {

class PinFiles : public Workspace {
 protected:
  /// Each pin as "MATCHER@LINE", or else the error. Windows's way of saving the file must change nothing.
  std::string pins(const std::string& name, const std::string& text, const std::string& library = "cudnn") const {
    std::string utf16 = "\xFF\xFE";
    for (const char c : text) utf16 += c == '\n' ? std::string("\r\0\n\0", 4) : std::string{c, '\0'};
    const std::string from_utf16 = read_pins(name, utf16, library);
    std::string plain = read_pins(name, text, library);
    EXPECT_EQ(from_utf16, plain);
    return plain;
  }

  std::string cuda = "12.6";
  std::string os = "linux";
  std::string arch = "x86_64";

 private:
  std::string read_pins(const std::string& name, const std::string& bytes, const std::string& library) const {
    write(name, bytes);
    try {
      Strings found;
      const PinQuery query{library, os, arch, [&] { return Version::parse(cuda).value(); }};
      for (const Pin& pin : find_pin_reader(name)(PinFile::read(path(name)), query))
        found.push_back(fmt::format("{}@{}", pin.text(), pin.line));
      return join(found, " ");
    } catch (const UsageError& error) {
      const std::string message = error.what();
      return message.substr(message.rfind('/') + 1);
    }
  }
};

TEST(Packages, AreKnownByEachSystemsName) {
  const auto named = [](const char* name) {
    const Package package = Package::named(name);
    return package.library + (package.cuda ? " " + package.cuda->text() : "");
  };
  EXPECT_EQ(named("NVIDIA_cudnn.cu12"), "cudnn 12");
  EXPECT_EQ(named("libcudnn9-cuda-13"), "cudnn 13");
  EXPECT_EQ(named("libcublas-12-6"), "cublas 12");
  EXPECT_EQ(named("libnccl2"), "nccl");
  EXPECT_EQ(named("nvidia-cuda-runtime"), "cuda.runtime");
  EXPECT_EQ(named("nvidia-cudnn-frontend"), "nvidia-cudnn-frontend");
}

TEST_F(PinFiles, Requirements) {
  write("base/common.txt", "-r ../requirements.txt\nnvidia-nccl-cu12~=2.27.1\n");
  const std::string text = R"(# nvidia-cudnn-cu12==8.0 \
-r base/common.txt
nvidia-cudnn-frontend==1.2
nvidia-cudnn-cu12==9.1.0.70; os_name == "nt" or (platform_machine == 'aarch64' and python_version >= "3.9")
Nvidia_Cudnn_CU12[x] == 9.5.1.17.post1 ; 'linux' in sys_platform and platform_machine != "aarch64" \
    --hash=sha256:00  # why
torch==2.7
nvidia-cublas-cu12>=12.1,!=12.3.*,<13
numpy
)";
  EXPECT_EQ(pins("requirements.txt", text), "==9.5.1.17@5");
  EXPECT_EQ(pins("requirements.txt", text, "nccl"), "~=2.27.1@2");
  EXPECT_EQ(pins("requirements.txt", text, "torch"), "==2.7.0@7");
  EXPECT_EQ(pins("requirements.txt", text, "cublas"), ">=12.1, !=12.3, <13@8");
  EXPECT_EQ(pins("requirements.txt", text, "numpy"), "");
  os = "windows";
  EXPECT_EQ(pins("requirements.txt", text), "==9.1.0.70@4");
}

TEST_F(PinFiles, RequirementsThatCannotBeRead) {
  EXPECT_EQ(pins("r.txt", "\nnvidia-cudnn-cu12=9"), "r.txt:2: cannot read '=9' as the version of nvidia-cudnn-cu12");
  EXPECT_EQ(pins("r.txt", "cudnn==9; (os_name == 'nt'"), "r.txt:1: cannot read the marker \"(os_name == 'nt'\"");
  EXPECT_EQ(pins("r.txt", "-r gone.txt"), "gone.txt: No such file or directory");
}

TEST_F(PinFiles, WheelMetadata) {
  EXPECT_EQ(pins("METADATA",
                 "Name: x\nRequires-Dist: nvidia-cudnn-cu11 (==8.7.0.84) ; platform_system == "
                 "\"Linux\"\n\nRequires-Dist: cudnn==1\n"),
            "==8.7.0.84@2");
}

TEST_F(PinFiles, Pyproject) {
  EXPECT_EQ(pins("pyproject.toml", R"([project]
description = "nvidia-cudnn-cu12==1.0"
dependencies = ['nvidia-cudnn-cu12>=9']
[project.optional-dependencies]
cpu = [
  # "nvidia-cudnn-cu12==2.0",
  "nvidia-cudnn-cu11==8.9.*",
]
)"),
            ">=9@3 ==8.9@7");
  EXPECT_THAT(pins("pyproject.toml", "\n[project"), StartsWith("pyproject.toml:2: this is not valid TOML"));
}

TEST_F(PinFiles, CondaEnvironment) {
  const std::string text = R"(name: cudnn=1
dependencies:
  - nvidia/label/x::libcudnn=9.5=h12_3
  - nccl >=2.20,<3 build_0
  - cuda-version 12.4.*|12.6.*
  - libcublas
  - pip:
      - nvidia-cuda-nvrtc-cu12==12.6.77
)";
  EXPECT_EQ(pins("env.yml", text), "==9.5@3");
  EXPECT_EQ(pins("env.yml", text, "nccl"), ">=2.20, <3@4");
  EXPECT_EQ(pins("env.yml", text, "cuda.runtime"), "==12.4 or ==12.6@5");
  EXPECT_EQ(pins("env.yml", text, "cublas"), "");
  EXPECT_EQ(pins("env.yml", text, "nvrtc"), "==12.6.77@8");
}

TEST_F(PinFiles, VersionJson) {
  const std::string text = R"({"cuda": {"name": "SDK", "version": "12.2.20230823"},
"libcublas": {
  "version": "12.2.5.6"}})";
  EXPECT_EQ(pins("version.json", text, "cuda.runtime"), "12.2@1");
  EXPECT_EQ(pins("version.json", text, "cublas"), "12.2.5.6@3");
}

TEST_F(PinFiles, BuildMatrix) {
  const std::string text = R"py("""PYTORCH_EXTRA_INSTALL_REQUIREMENTS = {"12.6": "cudnn==1"}"""
OTHER = {"12.6": "nvidia-cudnn-cu12==2"}
NEWEST = "13.0"
CUDNN = '9.13.0.50'
PYTORCH_EXTRA_INSTALL_REQUIREMENTS: dict[str, str] = {
    "12.1": "nvidia-nccl-cu12==2.18.1",
    "12.10": "nvidia-cudnn-cu12==9.30.0",
    "12.6": (
        "cuda-toolkit[cudart,nvrtc]==12.6.3; platform_system == 'Linux' | "  # a } and a ==
        "nvidia-cudnn-cu12==9.5"
        ".1.17; platform_system == 'Linux'"
    ),
    NEWEST: {"windows": "nvidia-cudnn-cu13==9.12.0", "linux": f"nvidia-cudnn-cu13=={CUDNN}"},
    "12.8": make_pins("12.8"),
    "12.9": "nvidia-cudnn-cu12==9." + minor(),
    "6.4": "rocm==6.4",
}
)py";
  EXPECT_EQ(pins("m.py", text), "==9.5.1.17@10");
  EXPECT_EQ(pins("m.py", text, "cuda.runtime"), "==12.6.3@9");
  for (const auto& [release, wanted] : std::map<std::string, std::string>{
           {"12.1", ""},
           {"12.10", "==9.30.0@7"},
           {"13", "==9.13.0.50@13"},
           {"6.4", ""},
           {"11.8", ""},
           {"12.8", "m.py:14: this entry is an expression, which only running the file could tell"},
           {"12.9", "m.py:15: cannot read '==9.{...}' as the version of nvidia-cudnn-cu12"}}) {
    cuda = release;
    EXPECT_EQ(pins("m.py", text), wanted) << release;
  }
  cuda = "13.0.2";
  os = "windows";
  EXPECT_EQ(pins("m.py", text), "==9.12.0@13");
  EXPECT_EQ(pins("m.py", "x = (\n"), "m.py:1: this bracket is never closed");
}

TEST_F(PinFiles, BatchFile) {
  const std::string text = R"(set CUDNN_FOLDER=cudnn-windows-x86_64-1.0.0.0_cuda12-archive
if exist nvcc.exe goto common
if %CUDA_VER% EQU 124 goto cuda124
IF "%CUDA_VER%" == "126" GOTO :Cuda126
goto end
:cuda124
:: no pin, and no jump
:cuda126
REM set CUDNN_FOLDER=cudnn-windows-x86_64-2.0.0.0_cuda12-archive
if not exist setup.exe (
    set CUDA_INSTALL_EXE=cuda_12.6.2_560.94_windows.exe
    if errorlevel 1 exit /b 1
)
set "CUDNN_FOLDER=cudnn-windows-x86_64-9.5.0.50_cuda12-archive"
set CUDNN_LIB_FOLDER="lib"
set "CUDNN_INSTALL_ZIP=%CUDNN_FOLDER%.zip"
:common
set CUDNN_FOLDER=cudnn-windows-x86_64-3.0.0.0_cuda12-archive
if %CUDA_VER% EQU 130 (
    set EXPECTED_CUDNN_VERSION=9.12.0
) else if %CUDA_VER% EQU 126 (
    set EXPECTED_CUDNN_VERSION=9.5.0
) else (
    set EXPECTED_CUDNN_VERSION=4.0.0
)
)";
  EXPECT_EQ(pins("i.bat", text), "9.5.0.50@14 9.5.0@22");
  EXPECT_EQ(pins("i.bat", text, "cuda.runtime"), "12.6.2@11");
  cuda = "13";
  EXPECT_EQ(pins("i.bat", text), "9.12.0@20");
  cuda = "12.4";
  EXPECT_EQ(pins("i.bat", text), "");
}

TEST_F(PinFiles, Dockerfile) {
  const std::string text = R"(ARG RELEASE=9.5
FROM nvidia/cuda:12.6.3-base AS base
FROM base AS base-amd64
ARG RELEASE
ENV A=b \
  # NV_CUDNN_VERSION=1.0
    NV_CUDNN_VERSION="${RELEASE}.1.17-1"
FROM base AS base-arm64
ENV NV_CUDNN_VERSION 9.4.0.58-1
FROM --platform=$TARGETPLATFORM base-${TARGETARCH}
RUN apt-get install -y libnccl2=2.23.4-1+cuda12.6 \
 && pip install "nvidia-cublas-cu12>=12.6"
)";
  EXPECT_EQ(pins("Dockerfile", text), "9.5.1.17@7");
  EXPECT_EQ(pins("Dockerfile", text, "nccl"), "2.23.4@11");
  EXPECT_EQ(pins("Dockerfile", text, "cublas"), ">=12.6@12");
  EXPECT_EQ(pins("Dockerfile", text, "cuda.runtime"), "12.6@2");
  arch = "aarch64";
  EXPECT_EQ(pins("gpu.Dockerfile", text), "9.4.0.58@9");
  EXPECT_EQ(pins("Dockerfile", "FROM x\nENV CUDNN_VERSION=9.${MINOR}"),
            "Dockerfile:2: cannot read '9.${MINOR}' as the version in CUDNN_VERSION");
}

TEST_F(PinFiles, DockerfileCommandsOfEveryForm) {
  for (const char* command : {
           "RUN <<EOF\napt-get install -y libcudnn9-cuda-12=9.10.2.21-1\nEOF\nLABEL cudnn=1.0",
           "\nRUN dnf install -y libcudnn9-cuda-12-9.10.2.21-1",
           "\nRUN V=9.10.2.21 && apt-get install libcudnn9-cuda-12=${V}-1; true",
       }) {
    EXPECT_EQ(pins("Dockerfile", std::string("FROM u AS b\nENV CUDNN_VERSION=8.9\nFROM v\n") + command), "9.10.2.21@5")
        << command;
  }
  EXPECT_EQ(pins("Dockerfile", R"(RUN bash -c "pip install nvidia-cudnn-cu12==9.1.0.70 && true")"), "==9.1.0.70@1");
  EXPECT_EQ(pins("Dockerfile", R"(RUN ["pip", "install", "nvidia-cudnn-cu12==9.1.0.70"])"), "==9.1.0.70@1");
  EXPECT_EQ(pins("Dockerfile", "FROM nvidia/cuda:11.8.0-cudnn8-runtime-ubuntu22.04"), "8@1");
  EXPECT_THAT(pins("Dockerfile", "ARG V\nRUN pip install nvidia-cudnn-cu12==$V"),
              EndsWith("is known only when the image is built"));
}

TEST_F(PinFiles, OfLessUsualShapes) {
  EXPECT_EQ(pins("r.txt", "x @ https://example.invalid/a/nvidia_cudnn_cu12-9.10.2.21-py3-none-any.whl#sha256=0"),
            "==9.10.2.21@1");
  EXPECT_THAT(pins("r.txt", "cudnn @ git+https://example.invalid/a"), EndsWith("as the version of cudnn"));
  EXPECT_EQ(pins("env.yml", "dependencies: [cudnn==9.10]"), "==9.10.0@1");
  EXPECT_EQ(pins("p.toml", "[tool.poetry.dependencies]\nnvidia-cudnn-cu12 = {version = '9.1.0.70'}"), "==9.1.0.70@2");
  EXPECT_THAT(pins("p.toml", "[tool.poetry.dependencies]\nnvidia-cudnn-cu12 = '^9.1'"),
              HasSubstr("cannot read '^9.1'"));
  EXPECT_THAT(pins("p.toml", "[project]\ndynamic = ['dependencies']"), HasSubstr("the dependencies are dynamic"));
}

}  // namespace
}  // namespace conformance
