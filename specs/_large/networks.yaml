# Whole layers of real networks. A search of specs/ leaves this folder out: run it by its name.
suite: large
tags: [ops, large]
timeout: 10m
cases:
  - name: convolution
    dtype: [f32, f16]
    op: Conv
    matrix:
      layer:
        - {name: ResNet-50's first stage, x: [32, 64, 56, 56], w: [64, 64, 3, 3]}
        - {name: ResNet-50's last stage, x: [32, 512, 7, 7], w: [512, 512, 3, 3]}
    attributes: {pads: [1, 1, 1, 1]}
    inputs: [{shape: "${{ matrix.layer.x }}"}, {shape: "${{ matrix.layer.w }}"}]

  - name: a transformer's feed-forward layer
    dtype: [f32, f16, bf16]
    op: MatMul
    inputs: [{shape: [512, 4096]}, {shape: [4096, 4096]}]

  - name: attention scores
    op: Softmax
    inputs: [{shape: [16, 1024, 1024], normal: [0, 3]}]

  - name: ResNet-50's pooling
    op: MaxPool
    attributes: {kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1]}
    inputs: [{shape: [32, 64, 112, 112]}]
