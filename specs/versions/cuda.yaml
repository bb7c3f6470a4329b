# Do the driver, the runtime and cuDNN fit together? These hold for any release, so nothing here is pinned.
suite: versions
tags: [versions]
cases:
  - name: the driver supports the runtime's major release
    description: Within one major release, a newer runtime works on an older driver.
    backend: cuda
    requires:
      device.count: ">=1"
      cuda.runtime.path: {present: true}
    check:
      cuda.driver.version: ">=${{ cuda.runtime.major }}"

  - name: the kernel driver is new enough for the runtime
    description: NVIDIA's forward-compatibility libcuda, from a folder called compat, is made for older kernel drivers.
    backend: cuda
    requires:
      device.count: ">=1"
      cuda.runtime.version: {present: true}
      cuda.driver.path: {not: {contains: compat}}
      nvidia.driver.version: {present: true}
    check:
      nvidia.driver.version:
        by: cuda.runtime.version
        table: {"11": ">=450", "12": ">=525", "13": ">=580"}

  - name: cuDNN is built for the runtime's major release
    description: The builds of cuDNN 9 for CUDA 12 and for CUDA 13 have the same file name, so either may load.
    requires:
      cudnn.path: {present: true}
      cuda.runtime.version: {present: true}
    check:
      cudnn.cuda.version: "${{ cuda.runtime.major }}"

  - name: an installed library loads and reports its version
    matrix:
      library: [cudnn, cublas, nccl, nvrtc, onednn]
    requires:
      ${{ matrix.library }}.path: {present: true}
    check:
      ${{ matrix.library }}.version: ">=2"
