#pragma once

#include <list>

#include "backends/cuda/driver.hpp"

namespace conformance::cuda {

/// An op's GPU, current on this thread, with a copy of each of the op's tensors and their guards in its memory.
class Device {
 public:
  explicit Device(const conformance_op& op);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// The copy of one of the op's tensors, as a library takes it.
  void* address_of(const conformance_tensor& tensor) const;
  /// Waits for the GPU, stops if a kernel faulted, and copies every tensor back.
  void finish() const;

 private:
  class Context {
   public:
    Context(const Driver& driver, const std::string& uuid);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

   private:
    const Driver& driver_;
    CUdevice device_;
  };

  class Copy {
   public:
    Copy(const Driver& driver, const conformance_tensor& tensor, std::size_t guard_bytes);
    Copy(const Copy&) = delete;
    Copy& operator=(const Copy&) = delete;
    ~Copy();

    const conformance_tensor& tensor() const { return tensor_; }
    CUdeviceptr data() const { return memory_ + guard_bytes_; }
    void upload() const;
    void download() const;

   private:
    void* host() const { return static_cast<char*>(tensor_.data) - guard_bytes_; }
    std::size_t size() const { return tensor_.bytes + (2 * guard_bytes_); }

    const Driver& driver_;
    const conformance_tensor& tensor_;
    std::size_t guard_bytes_;
    CUdeviceptr memory_ = 0;
  };

  Driver driver_;
  Context context_;
  std::list<Copy> copies_;
};

}  // namespace conformance::cuda
