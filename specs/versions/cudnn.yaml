# Is the installed cuDNN whole, and right for the card?
suite: cudnn
tags: [versions]
requires:
  cudnn.path: {present: true}
cases:
  - name: every part is from one release
    timeout: 3m  # The parts take a gigabyte.
    check:
      cudnn.consistent: true

  - name: the library is the release of its header
    requires:
      cudnn.header.version: {present: true}
    check:
      cudnn.version: "${{ cudnn.header.version }}"

  - name: the release supports the card
    backend: cuda
    check:
      cudnn.version:
        by: device.compute_capability
        table:
          "<5.0": "<9"       # Kepler
          "<7.5": "<9.11"    # Maxwell, Pascal and Volta
          "<9.0": ">=8"      # Turing, Ampere and Ada
          "<10.0": ">=8.6"   # Hopper
          ">=10.0": ">=9.7"  # Blackwell
