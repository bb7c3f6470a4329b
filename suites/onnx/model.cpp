// Read with protozero, since linking protobuf could clash with a vendor's own copy. The numbers are onnx.proto's.
#include "suites/onnx/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <protozero/pbf_reader.hpp>

#include "harness/base/errors.hpp"

namespace conformance {
namespace {

using Message = protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

constexpr std::size_t largest_file = 2ULL << 30U;  // Protobuf's own limit.

constexpr auto number(protozero::pbf_tag_type tag) {
  return tag_and_type(tag, pbf_wire_type::varint);
}
constexpr auto bytes(protozero::pbf_tag_type tag) {
  return tag_and_type(tag, pbf_wire_type::length_delimited);
}

/// A repeated integer, packed or not.
void read_integers(Message& message, Shape& values) {
  if (message.wire_type() == pbf_wire_type::varint) {
    values.push_back(message.get_int64());
  } else if (message.wire_type() == pbf_wire_type::length_delimited) {
    for (const std::int64_t value : message.get_packed_int64()) values.push_back(value);
  } else {
    throw UsageError("an integer has another type");
  }
}

/// Packed floats are already the bytes that they stand for.
void read_floats(Message& message, std::string& to) {
  if (message.wire_type() == pbf_wire_type::length_delimited) {
    to += message.get_bytes();
  } else if (message.wire_type() == pbf_wire_type::fixed32) {
    append_little_endian(to, message.get_fixed32(), 4);
  } else if (message.wire_type() == pbf_wire_type::fixed64) {
    append_little_endian(to, message.get_fixed64(), 8);
  } else {
    throw UsageError("a float has another type");
  }
}

OnnxTensor parse_tensor(Message message) {
  OnnxTensor tensor;
  Shape integers;
  std::int32_t type = 0;
  while (message.next()) {
    if (message.tag() == 1) {
      read_integers(message, tensor.shape);
    } else if (message.tag() == 5 || message.tag() == 7) {
      read_integers(message, integers);
    } else if (message.tag() == 4 || message.tag() == 9 || message.tag() == 10) {
      read_floats(message, tensor.bytes);
    } else if (message.tag_and_type() == number(2)) {
      type = message.get_int32();
    } else if (message.tag_and_type() == bytes(8)) {
      tensor.name = message.get_string();
    } else if (message.tag_and_type() == number(14)) {
      tensor.is_external = message.get_int32() != 0;
    } else {
      message.skip();
    }
  }
  if (type <= 0 || std::ranges::any_of(tensor.shape, [](std::int64_t extent) { return extent < 0; }))
    throw UsageError("a tensor has no type, or a negative extent");
  for (const DType dtype : {DType::f16, DType::bf16, DType::f32, DType::f64, DType::i64}) {
    if (static_cast<std::int32_t>(dtype) == type) tensor.dtype = dtype;
  }
  if (!tensor.dtype || tensor.is_external) return tensor;
  for (const std::int64_t value : integers)
    append_little_endian(tensor.bytes, static_cast<std::uint64_t>(value), size_of(*tensor.dtype));
  if (const std::size_t wanted = TensorType{*tensor.dtype, tensor.shape}.bytes(); tensor.bytes.size() != wanted) {
    throw UsageError(fmt::format("a tensor of shape {} needs {}, but has {}", format_shape(tensor.shape),
                                 count_of(wanted, "byte"), tensor.bytes.size()));
  }
  return tensor;
}

void parse_attribute(Message message, OnnxNode& node) {
  static const std::map<std::int32_t, conformance_attribute_type> types{
      {1, CONFORMANCE_FLOAT}, {2, CONFORMANCE_INT}, {3, CONFORMANCE_STRING}, {7, CONFORMANCE_INTS}};
  Attribute attribute;
  std::int32_t type = 0;
  while (message.next()) {
    if (message.tag_and_type() == bytes(1)) {
      attribute.name = message.get_string();
    } else if (message.tag_and_type() == tag_and_type(2U, pbf_wire_type::fixed32)) {
      attribute.real = message.get_float();
    } else if (message.tag() == 3 || message.tag() == 8) {
      read_integers(message, attribute.ints);
    } else if (message.tag_and_type() == bytes(4)) {
      attribute.text = message.get_string();
    } else if (message.tag_and_type() == number(20)) {
      type = message.get_int32();
    } else {
      message.skip();
    }
  }
  if (!types.contains(type)) {
    node.other_attributes.push_back(attribute.name);
    return;
  }
  attribute.type = types.at(type);
  if (attribute.type == CONFORMANCE_INT) attribute.ints.resize(1);
  node.attributes.push_back(std::move(attribute));
}

/// Calls `take` with the tag and the content of each field that is a string or a message.
void for_each_part(protozero::data_view view, const std::function<void(std::uint32_t, protozero::data_view)>& take) {
  for (Message message(view); message.next();) {
    if (const std::uint32_t tag = message.tag(); message.wire_type() == pbf_wire_type::length_delimited) {
      take(tag, message.get_view());
    } else {
      message.skip();
    }
  }
}

OnnxNode parse_node(protozero::data_view view) {
  OnnxNode node;
  for_each_part(view, [&](std::uint32_t tag, protozero::data_view part) {
    if (tag == 1) node.inputs.emplace_back(part);
    if (tag == 2) node.outputs.emplace_back(part);
    if (tag == 4) node.op = std::string(part);
    if (tag == 5) parse_attribute(Message(part), node);
    if (tag == 7) node.domain = std::string(part);
  });
  return node;
}

std::string first_text(protozero::data_view view) {
  std::string text;
  for_each_part(view, [&](std::uint32_t tag, protozero::data_view part) {
    if (tag == 1) text = std::string(part);
  });
  return text;
}

void parse_graph(protozero::data_view view, OnnxModel& model) {
  for_each_part(view, [&](std::uint32_t tag, protozero::data_view part) {
    if (tag == 1) model.nodes.push_back(parse_node(part));
    if (tag == 11) model.inputs.push_back(first_text(part));
    if (tag == 12) model.outputs.push_back(first_text(part));
    if (tag != 5) return;
    OnnxTensor tensor = parse_tensor(Message(part));
    model.initializers[tensor.name] = tensor;
  });
}

OnnxModel parse_model(protozero::data_view view) {
  OnnxModel model;
  bool imports_an_opset = false;
  for_each_part(view, [&](std::uint32_t tag, protozero::data_view part) {
    if (tag == 7) parse_graph(part, model);
    if (tag != 8) return;
    imports_an_opset = true;
    const std::string domain = first_text(part);
    if (Message opset(part); (domain.empty() || domain == "ai.onnx") && opset.next(2, pbf_wire_type::varint))
      model.opset = opset.get_int64();
  });
  if (model.outputs.empty() || !imports_an_opset) throw UsageError("it has no graph with an output, or no opset");
  return model;
}

template <class Parse>
auto read_message(const Path& file, const Parse& parse) {
  const std::string content = read_file(file, largest_file);
  const auto damaged = [&](const std::exception& error) {
    return UsageError(fmt::format("{} is damaged: {}", file.string(), error.what()));
  };
  try {
    return parse(protozero::data_view(content));
  } catch (const protozero::exception& error) {
    throw damaged(error);
  } catch (const UsageError& error) {
    throw damaged(error);
  }
}

}  // namespace

OnnxModel read_onnx_model(const Path& file) {
  return read_message(file, parse_model);
}

OnnxTensor read_onnx_tensor(const Path& file) {
  return read_message(file, [](protozero::data_view view) { return parse_tensor(Message(view)); });
}

}  // namespace conformance
