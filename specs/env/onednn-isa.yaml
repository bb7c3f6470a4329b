# ONEDNN_MAX_CPU_ISA makes oneDNN choose other kernels, and each of them must be right.
suite: onednn-isa
backend: onednn
tags: [env]
requires:
  host.arch: x86_64
cases:
  - name: the limit takes effect
    env: {ONEDNN_MAX_CPU_ISA: SSE41}
    check:
      onednn.isa: sse41

  - name: pooling is right under each limit
    matrix:
      op: [MaxPool, AveragePool]
    env:
      - {ONEDNN_MAX_CPU_ISA: SSE41}
      - {ONEDNN_MAX_CPU_ISA: AVX}
      - {ONEDNN_MAX_CPU_ISA: AVX2}
      - {ONEDNN_MAX_CPU_ISA: null}
    op: ${{ matrix.op }}
    attributes: {kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1]}
    inputs:
      - {shape: [2, 19, 15, 17]}
