name: opencl
module: module.so
if_not_built: install OpenCL's headers (CL/cl.h, in opencl-c-headers), and build again

facts:
  devices:
    device.name: text
    device.kind: {type: text, snapshot: false}
    device.memory: {type: size, snapshot: false}
    device.compute_units: {type: number, snapshot: false}
    device.opencl.platform: text
    device.opencl.version: {type: version, parts: 2}
    device.opencl.driver: text
