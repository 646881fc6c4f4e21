#pragma once

#include <map>
#include <span>
#include <vector>

#include <Eigen/Core>

namespace alidade::host {

/// x'Hx / 2 + g'x over blocks of unknowns, on the host. H is sparse, and may be singular.
class Quadratic {
 public:
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using View = Eigen::Map<const Matrix>;

  struct Term {
    int block;
    View jacobian;
  };
  /// The same but for a constant, as |residual + jacobian x|^2 / 2, with a row for each direction
  /// that is known.
  struct Root {
    Matrix jacobian, hessian;
    Eigen::VectorXd residual;
  };

  void add_block(int size);
  void add_factor(std::span<const Term> terms, const View& residual);
  void add_dense(std::span<const int> blocks, const View& hessian, const Eigen::VectorXd& gradient);

  /// Minimises over these blocks, those with the fewest neighbours first.
  void eliminate(std::span<const int> blocks);
  [[nodiscard]] Root root(std::span<const int> blocks) const;

 private:
  struct Block {
    Eigen::VectorXd gradient;
    /// The diagonal before anything was eliminated, which tells rounding from what is left of it.
    Eigen::VectorXd scale;
    /// H's blocks in this row. Only those up to the diagonal hold values.
    std::map<int, Matrix> row;
  };

  Matrix& entry(int row, int column);
  void add_blocks(std::span<const int> blocks, const View& hessian, const Eigen::VectorXd& gradient,
                  double sign);
  [[nodiscard]] Matrix dense(std::span<const int> rows, std::span<const int> columns) const;
  [[nodiscard]] Eigen::VectorXd joined(std::span<const int> blocks,
                                       Eigen::VectorXd Block::* part) const;
  std::vector<int> eliminate(int block);

  std::vector<Block> blocks_;
};

}  // namespace alidade::host
