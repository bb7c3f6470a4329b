#include "suites/numerics/ops/products.hpp"

#include <Eigen/Core>
#include <cmath>

namespace conformance {
namespace {

using Dense = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

void multiply(const Matrix& left, const Matrix& right, Matrix& product) {
  const auto rows = static_cast<Eigen::Index>(left.rows);
  const auto depth = static_cast<Eigen::Index>(left.columns);
  const auto columns = static_cast<Eigen::Index>(right.columns);
  Eigen::Map<Dense>(product.values.data(), rows, columns).noalias() =
      Eigen::Map<const Dense>(left.values.data(), rows, depth) *
      Eigen::Map<const Dense>(right.values.data(), depth, columns);
}

Matrix finite_magnitudes(Matrix matrix) {
  for (double& value : matrix.values) value = std::isfinite(value) ? std::abs(value) : 0;
  return matrix;
}

}  // namespace

Products::Products(const Matrix& left, const Matrix& right)
    : totals_(left.rows, right.columns),
      magnitudes_(left.rows, right.columns),
      terms_(static_cast<double>(left.columns)) {
  multiply(left, right, totals_);
  multiply(finite_magnitudes(left), finite_magnitudes(right), magnitudes_);
}

}  // namespace conformance
