#include <dlfcn.h>
#include <fmt/format.h>
#include <oneapi/dnnl/dnnl_debug.h>

#include "backends/onednn/primitive.hpp"
#include "backends/sdk/host_cpu.hpp"

namespace conformance::onednn {
namespace {

void probe(const sdk::Reply& reply) {
  if (dnnl::engine::get_count(dnnl::engine::kind::cpu) == 0)
    sdk::unavailable("this oneDNN was built with no CPU engine");
  sdk::report_host_cpu(0, reply);
  reply.fact("device.count", "1");
}

void read_facts(std::string_view /*group*/, const sdk::Reply& reply) {
  const dnnl_version_t* version = dnnl_version();
  reply.fact("onednn.version", fmt::format("{}.{}.{}", version->major, version->minor, version->patch));
  // The version lives in the library's own data, so its address tells which file was loaded.
  if (Dl_info file{}; dladdr(version, &file) != 0) reply.fact("onednn.path", file.dli_fname);
  constexpr std::string_view prefix = "cpu_isa_";
  const std::string isa = dnnl_cpu_isa2str(dnnl_get_effective_cpu_isa());
  reply.fact("onednn.isa", isa.starts_with(prefix) ? isa.substr(prefix.size()) : isa);
}

void run_op(const conformance_op& raw, const sdk::Reply& reply) {
  const sdk::Op op(raw);
  if (op.name() != "MaxPool" && op.name() != "AveragePool") sdk::refuse("oneDNN has no primitive for " + op.name());
  try {
    Cpu cpu(reply);
    run_pooling(op, cpu);
  } catch (const dnnl::error& error) {
    if (error.status != dnnl_unimplemented)
      sdk::fail(fmt::format("{} ({})", error.what(), dnnl_status2str(error.status)));
    sdk::refuse(fmt::format("oneDNN has no such {} in {} on this processor", op.name(), sdk::name_of(op.dtype())));
  }
}

}  // namespace
}  // namespace conformance::onednn

const conformance_backend* conformance_backend_entry() {
  using namespace conformance;
  return sdk::make_backend<onednn::probe, onednn::read_facts, onednn::run_op>();
}
