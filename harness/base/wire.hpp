// Carries values between the processes of one build, so it has no versions and no byte order.
// A struct takes part by listing its members: `static auto fields(auto& self) { return std::tie(self.a, self.b); }`.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "harness/base/errors.hpp"

namespace conformance::wire {

class Writer {
 public:
  template <class T>
  void put(const T& value) {
    if constexpr (requires { T::fields(value); }) {
      std::apply([this](const auto&... field) { (this->put(field), ...); }, T::fields(value));
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
  }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <class Key, class Value, class Less>
  void put(const std::map<Key, Value, Less>& entries) {
    put(entries.size());
    for (const auto& [key, value] : entries) {
      put(key);
      put(value);
    }
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::shared_ptr<const T>& value) {
    put(value != nullptr);
    if (value) put(*value);
  }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

 private:
  template <class T>
  void get(T& value) {
    if constexpr (requires { T::fields(value); }) {
      std::apply([this](auto&... field) { (this->get(field), ...); }, T::fields(value));
    } else {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    }
  }
  void get(std::string& text) { text = take(next<std::size_t>()); }
  template <class T>
  void get(std::vector<T>& items) {
    for (auto count = next<std::size_t>(); count > 0; --count) items.push_back(next<T>());
  }
  template <class Key, class Value, class Less>
  void get(std::map<Key, Value, Less>& entries) {
    for (auto count = next<std::size_t>(); count > 0; --count) get(entries[next<Key>()]);
  }
  template <class T>
  void get(std::optional<T>& value) {
    if (next<bool>()) value = next<T>();
  }
  template <class T>
  void get(std::shared_ptr<const T>& value) {
    if (next<bool>()) value = std::make_shared<const T>(next<T>());
  }

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw HarnessError("a message between processes was cut short");
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  std::string_view rest_;
};

template <class... T>
std::string encode(const T&... values) {
  Writer writer;
  (writer.put(values), ...);
  return writer.take();
}

template <class T>
T decode(std::string_view bytes) {
  return Reader(bytes).next<T>();
}

}  // namespace conformance::wire
