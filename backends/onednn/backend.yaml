name: onednn
module: module.so
if_not_built: install oneDNN's headers (dnnl.hpp, in libdnnl-dev), and build again

facts:
  devices:
    device.name: text
    device.kind: text
    device.memory: size
    device.compute_units: number
  library:
    onednn.version: version
    onednn.path: text
    onednn.isa: text
