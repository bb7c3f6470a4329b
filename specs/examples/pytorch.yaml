# An application's own view, held against its pins and against the driver. It skips where `python3` has no PyTorch
# for CUDA. The pins here are those of the installed wheel; in a copy, name the file that your build keeps instead.
suite: pytorch
tags: [examples]
timeout: 3m

x-pytorch: &pytorch
  probe: command -v python3 >/dev/null || { echo "python3 is not installed"; exit 77; }; exec python3 data/torch_probe.py
  skip_exit_code: 77

cases:
  - <<: *pytorch
    name: it loads the libraries that it pins
    check:
      probe.cudnn.version: {pin: "${{ probe.pins }}", missing: skip}
      probe.nccl.version: {pin: "${{ probe.pins }}", missing: skip}

  - <<: *pytorch
    name: it sees every GPU
    backend: cuda
    check:
      probe.device_count: "${{ device.count }}"

  - <<: *pytorch
    name: it sees the GPU as the driver does
    backend: cuda
    check:
      probe.device.name: "${{ device.name }}"
      probe.device.capability: "${{ device.compute_capability }}"
