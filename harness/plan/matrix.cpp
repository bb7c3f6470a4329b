#include "harness/plan/matrix.hpp"

#include <fmt/core.h>

#include <ranges>

namespace conformance {

Matrix::Matrix(const Node& node, Reader& reader) : node_(node) {
  const auto is_written_out = [&](const Node& part) {
    if (part.is_pending()) reader.error(part, "a matrix and its lists must be written out, not given by ${{ }}");
    return !part.is_pending();
  };
  if (node && !(is_written_out(node) && reader.is_map(node, "matrix"))) size_ = 0;
  for (const auto& [name, values] : node.entries()) {
    const bool is_right = is_written_out(values) && reader.is_filled_list(values, "matrix." + name.text());
    size_ = saturating_product(size_, is_right ? values.items().size() : 0);
  }
}

Node Matrix::combination(std::uint64_t index) const {
  std::vector<Entry> chosen(node_.entries().begin(), node_.entries().end());
  for (Entry& entry : std::views::reverse(chosen)) {
    const std::size_t count = entry.value.items().size();
    entry.value = Node(entry.value.items()[index % count]);
    index /= count;
  }
  return Node::map(std::move(chosen), node_.mark());
}

Strings describe_combination(const Node& combination) {
  Strings labels;
  for (const auto& [name, value] : combination.entries()) {
    labels.push_back(fmt::format("{}={}", name.text(), (value["name"] ? value["name"] : value).flow_style()));
  }
  return labels;
}

}  // namespace conformance
