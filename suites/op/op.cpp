#include "suites/op/op.hpp"

#include <fmt/core.h>

#include "harness/facts/expectation.hpp"
#include "harness/run/case_context.hpp"
#include "suites/numerics/generate.hpp"
#include "suites/op/judge.hpp"

namespace conformance {
namespace {

DType dtype_of(const KindVariant& variant) {
  return parse_dtype(variant.label).value_or(DType::f32);
}

/// From what names the case alone, so that every device, shard and order gives it the same inputs.
std::uint64_t seed_of(const CaseSpec& spec, std::uint64_t seed) {
  for (const std::string& part : {spec.suite, spec.name, spec.variant.label, spec.matrix.flow_style()}) {
    seed = mix_seed(seed, part);
  }
  return seed;
}

Verdict judge_refusal(const OpCase& op_case, const std::string& reason, CaseContext& context) {
  if (op_case.rejected) {
    const Fact refusal{.info = refusal_subject(), .text = reason};
    return to_verdict(refusal, op_case.rejected(refusal, context.lookup()));
  }
  const Target& target = context.target();
  bool fails = target.is_named;
  for (const std::string& key : {std::string(), target.backend}) {
    if (const auto said = op_case.refusal_fails.find(key); said != op_case.refusal_fails.end()) fails = said->second;
  }
  const std::string message = fmt::format("{} refuses it: {}", target.backend, reason);
  return fails ? Verdict::failed(message) : Verdict::skipped(Cause::unavailable, message);
}

Verdict judge_answer(const OpCase& op_case, const Arena& arena, const WorkerAnswer& answer, CaseContext& context) {
  const std::string& backend = context.target().backend;
  if (answer.status == CONFORMANCE_REFUSED) return judge_refusal(op_case, answer.reason, context);
  if (answer.status == CONFORMANCE_UNAVAILABLE) {
    const std::string message = fmt::format("{} lacks a library: {}", backend, answer.reason);
    return context.is_required() ? Verdict::error(Cause::broken_backend, message)
                                 : Verdict::skipped(Cause::unavailable, message);
  }
  if (answer.status != CONFORMANCE_OK)
    return Verdict::error(Cause::backend_error, fmt::format("{}: {}", backend, answer.reason));
  if (op_case.rejected) return Verdict::failed(fmt::format("{} ran it, though the case expects a refusal", backend));
  return judge_outputs(op_case, arena, answer);
}

Verdict run_op_case(const OpCase& op_case, std::uint64_t seed, CaseContext& context) {
  std::vector<TensorType> outputs;
  outputs.reserve(op_case.computation.outputs.size());
  for (const Output& output : op_case.computation.outputs) outputs.push_back(output.type);
  Arena arena(op_case.call.inputs, outputs);
  for (std::size_t i = 0; i < op_case.inputs.size(); ++i) {
    if (const auto& input = op_case.inputs[i]) input->fill(arena.inputs()[i], mix_seed(seed, std::to_string(i)));
  }
  arena.arm();

  OpRequest request{.name = op_case.op->name,
                    .opset = default_opset,
                    .written = op_case.call.attributes.all(),
                    .resolved = op_case.computation.resolved.all()};
  arena.describe(request);
  const WorkerResult result = context.run_op(std::move(request), arena.fd());
  if (!result.answer) return result.failure;

  Verdict verdict = judge_answer(op_case, arena, *result.answer, context);
  verdict.details.insert(verdict.details.end(), result.answer->notes.begin(), result.answer->notes.end());
  verdict.out = result.failure.out;
  verdict.err = result.failure.err;
  return verdict;
}

class OpKind final : public Kind {
 public:
  OpKind(OpLimits limits, std::uint64_t seed) : limits_(std::move(limits)), seed_(seed) {}

  std::string key() const override { return "op"; }
  Strings companions() const override {
    return {"attributes", "dtype", "inputs", "expect", "tolerance", "unsupported"};
  }
  DeviceUse device_use() const override { return DeviceUse::each; }

  std::vector<KindVariant> variants(const Node& body, Reader& reader) const override {
    std::vector<KindVariant> variants;
    const auto add = [&](DType dtype) { variants.push_back({name_of(dtype), {{"dtype", name_of(dtype)}}}); };
    for (const Node& item : reader.one_or_many(body["dtype"], "dtype")) {
      if (item.is_pending())
        reader.error(item, "dtype is part of the id, so it may only use this case's matrix values");
      if (const auto dtype = read_dtype(item, false, reader)) add(*dtype);
    }
    if (variants.empty()) add(DType::f32);
    return variants;
  }

  std::optional<FactInfo> own_fact(const std::string& name, const Node& /*body*/) const override {
    if (name != "dtype") return std::nullopt;
    const auto usual_spelling = [](std::string_view written) -> std::optional<std::string> {
      const auto dtype = parse_dtype(written);
      return dtype ? std::optional(name_of(*dtype)) : std::nullopt;
    };
    return FactInfo{.name = name, .usual_spelling = usual_spelling};
  }

  void validate(const Node& body, const KindVariant& variant, const ReadContext& context) const override {
    read_op_case(body, dtype_of(variant), limits_, context);
  }

  Verdict run(CaseContext& context) const override {
    const auto op_case = context.read(context.own_keys(), [&](const Node& keys, const ReadContext& reading) {
      return read_op_case(keys, dtype_of(context.spec().variant), limits_, reading);
    });
    if (!op_case) throw HarnessError("an op case was neither read nor refused");
    return run_op_case(*op_case, seed_of(context.spec(), seed_), context);
  }

 private:
  OpLimits limits_;
  std::uint64_t seed_;
};

}  // namespace

std::unique_ptr<Kind> make_op_kind(OpLimits limits, std::uint64_t seed) {
  return std::make_unique<OpKind>(std::move(limits), seed);
}

}  // namespace conformance
