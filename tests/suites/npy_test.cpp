#include "suites/numerics/npy.hpp"

#include "harness/base/errors.hpp"
#include "tests/support/workspace.hpp"

namespace conformance {
namespace {

using namespace std::literals;

class Npy : public Workspace {
 protected:
  /// The shape and the values, or else the error.
  std::string contents(const std::string& bytes) const {
    write("t.npy", bytes);
    try {
      const NpyFile file(path("t.npy"));
      const OwnedTensor tensor({DType::f64, file.shape()});
      file.read_into(tensor.view());
      std::string text = format_shape(file.shape());
      for (std::size_t i = 0; i < tensor.view().size(); ++i) text += fmt::format(" {}", tensor.view()[i]);
      return text;
    } catch (const UsageError& error) {
      const std::string message = error.what();
      return message.substr(message.find("t.npy"));
    }
  }

  static std::string file_of(const char* type, const char* order, const char* shape, const std::string& data) {
    const std::string header =
        fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({})}}\n", type, order, shape);
    return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
  }
};

TEST_F(Npy, IsReadInEitherByteOrderAndAxisOrder) {
  EXPECT_EQ(contents(file_of("<f2", "False", "2,", "\x00\x3C\x00\xC1"s)), "[2] 1 -2.5");
  EXPECT_EQ(contents(file_of(">f4", "False", "", "\x3F\xC0\x00\x00"s)), "[] 1.5");
  EXPECT_EQ(contents(file_of("|i1", "True", "2, 3", "\x01\x04\x02\x05\x03\xFA")), "[2, 3] 1 2 3 4 5 -6");
  EXPECT_EQ(contents(file_of("<f8", "False", "0, 3", "")), "[0, 3]");
}

TEST_F(Npy, ThatIsDamagedIsRefusedWithTheCause) {
  EXPECT_EQ(contents(file_of("<f4", "False", "2,", "1234")),
            "t.npy: its shape [2] needs 8 bytes of data, but it has 4");
  EXPECT_THAT(contents(file_of("<f4", "False", "99999999999, 99999999999", "")), HasSubstr("but it has 0"));
  EXPECT_THAT(contents(file_of("<c8", "False", "1,", "12345678")), HasSubstr("its elements are not float16"));
  EXPECT_EQ(contents("PK\x03\x04 and so on"), "t.npy: it is a .npz archive, not a .npy file");
  EXPECT_EQ(contents("\x93NUMPY\x01"), "t.npy: its header is damaged");
}

TEST_F(Npy, IsWrittenAlignedWithBf16AsF32) {
  const OwnedTensor tensor({DType::bf16, {1, 2}});
  tensor.view().set(1, -1.5);
  const std::string bytes = to_npy(tensor.view());
  EXPECT_THAT(bytes, HasSubstr("{'descr': '<f4', 'fortran_order': False, 'shape': (1,2,), }"));
  EXPECT_EQ(bytes.size(), 128U + 8);
  EXPECT_EQ(contents(bytes), "[1, 2] 0 -1.5");
}

}  // namespace
}  // namespace conformance
