#pragma once

#include <cudnn.h>

#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

#include "backends/sdk/library.hpp"
#include "backends/sdk/op.hpp"

namespace conformance::cuda {

/// A cuDNN handle or descriptor.
template <class Pointer>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, std::function<void(Pointer)>>;

/// cuDNN 8 or 9, through the calls that the two share. It must outlive what it creates.
class Cudnn {
 public:
  Cudnn() : library_({"libcudnn.so.9", "libcudnn.so.8"}) {}

  const sdk::Library& library() const { return library_; }
  int version_part(libraryPropertyType part) const;

  /// Refuses where cuDNN says that it does not support the request, and stops as an error on any other failure.
  template <class Function, class... Arguments>
  void call(sdk::Symbol<Function> symbol, Arguments... arguments) const {
    check(library_(symbol, arguments...), symbol.name);
  }

  template <class Pointer>
  Owned<Pointer> create(sdk::Symbol<cudnnStatus_t(Pointer*)> make, sdk::Symbol<cudnnStatus_t(Pointer)> destroy) const {
    Pointer made = nullptr;
    call(make, &made);
    return {made, [this, destroy](Pointer pointer) { library_.release(destroy, pointer); }};
  }

  /// Needs a current context.
  Owned<cudnnHandle_t> create_handle() const;
  /// Dense and row-major.
  Owned<cudnnTensorDescriptor_t> describe_tensor(conformance_dtype dtype, const sdk::Integers& shape) const;

 private:
  void check(cudnnStatus_t status, const char* function) const;

  sdk::Library library_;
};

/// Refuses values that do not fit cuDNN's `int`.
std::vector<int> to_ints(const sdk::Integers& values);

/// The factors 1 and 0, which cuDNN takes as doubles for f64 tensors and as floats for all others.
struct Scales {
  explicit Scales(conformance_dtype dtype);

  const void* one;
  const void* zero;
};

/// `cudnn.*`
void report_cudnn(const sdk::Reply& reply);

}  // namespace conformance::cuda
