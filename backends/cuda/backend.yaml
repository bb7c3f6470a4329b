name: cuda
module: module.so
if_not_built: install the CUDA Toolkit's and cuDNN's headers (cuda.h, cudnn.h), and build again

hardware:
  device_files: /dev/nvidia[0-9]*
  host_files: /proc/driver/nvidia/gpus/*
  pci_vendor: "0x10de"
  pci_classes: "0x03"

visibility:
  variable: CUDA_VISIBLE_DEVICES
  takes: uuid
  names_a_device: '^\s*([0-9]|GPU-|MIG-)'

facts:
  devices:
    device.name: text
    device.kind: text
    device.uuid: text
    device.memory: size
    device.compute_units: number
    device.compute_capability: version
  driver:
    cuda.driver.version: {type: version, parts: 2}
    cuda.driver.path: text
  kernel driver:
    nvidia.driver.version: version
  runtime:
    cuda.runtime.version: {type: version, parts: 2}
    cuda.runtime.major: number
    cuda.runtime.path: text
  runtime devices:
    cuda.runtime.device_count: number
    device.runtime.name: text
    device.runtime.compute_capability: version
  nvml devices:
    device.nvml.name: text
    device.nvml.compute_capability: version
  cudnn:
    cudnn.version: version
    cudnn.cuda.version: {type: version, parts: 2}
    cudnn.path: text
  cublas:
    cublas.version: version
    cublas.path: text
  nccl:
    nccl.version: version
    nccl.path: text
  nvrtc:
    nvrtc.version: {type: version, parts: 2}
    nvrtc.path: text
