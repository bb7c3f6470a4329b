suite: visible-devices
backend: cuda
tags: [env]
# With no GPU these would pass and show nothing.
requires:
  device.count: ">=1"
cases:
  - name: a list with no valid entry hides every GPU
    env:
      - {CUDA_VISIBLE_DEVICES: ""}
      - {CUDA_VISIBLE_DEVICES: "-1"}
    check:
      device.count: 0

  - name: a UUID selects that GPU alone
    description: A case follows its device by UUID, so device.uuid is there only if the one GPU left is this one.
    env:
      CUDA_VISIBLE_DEVICES: "${{ device.uuid }}"
    check:
      device.count: 1
      device.uuid: {present: true}
