#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace conformance {

/// A text file's bytes as UTF-8 with LF line ends and no byte-order marks. UTF-16 is recognised with or without its
/// mark. Bytes that are not UTF-8 are left as they are.
std::string normalise_text(std::string_view bytes);

/// `normalise_text` for a format that prescribes no encoding: text that is not UTF-8 is taken for Latin-1.
std::string normalise_any_text(std::string_view bytes);

/// The offset of the first byte that is not UTF-8.
std::optional<std::size_t> find_invalid_utf8(std::string_view text);

std::size_t count_characters(std::string_view text);

/// Safe for a terminal, XML and JSON: control characters and invalid bytes become `\xNN`. Keeps tabs and line feeds.
std::string printable(std::string_view text);

/// `printable`, on one line.
std::string one_line(std::string_view text);

/// The first `limit` bytes at most, cut between characters, and "..." if there was more.
std::string keep_start(std::string_view text, std::size_t limit);

/// The start and the end of a text longer than `limit` bytes, around a line that says how much is left out.
std::string keep_ends(std::string_view text, std::size_t limit);

}  // namespace conformance
