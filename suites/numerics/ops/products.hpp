#pragma once

#include <cstddef>
#include <vector>

#include "suites/numerics/arithmetic.hpp"

namespace conformance {

/// Row-major.
struct Matrix {
  Matrix(std::size_t height, std::size_t width) : rows(height), columns(width), values(height * width) {}

  template <class Element>
  static Matrix of(std::size_t height, std::size_t width, const Element& element) {
    Matrix matrix(height, width);
    for (std::size_t row = 0; row < height; ++row) {
      for (std::size_t column = 0; column < width; ++column)
        matrix.values[(row * width) + column] = element(row, column);
    }
    return matrix;
  }

  std::size_t rows;
  std::size_t columns;
  std::vector<double> values;
};

/// A matrix product, with what each element's error bound needs.
class Products {
 public:
  Products(const Matrix& left, const Matrix& right);

  Sum at(std::size_t row, std::size_t column) const {
    const std::size_t index = (row * totals_.columns) + column;
    return {totals_.values[index], magnitudes_.values[index], terms_};
  }

 private:
  Matrix totals_;
  Matrix magnitudes_;
  double terms_;
};

}  // namespace conformance
