#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/graph/prior_model.hpp"

namespace alidade::host {

/// Ranges whose blocks are needed together.
using Part = std::vector<FactorRange>;

/// Where Jacobians are between uses. Unless they are stored as they are, one part's are at hand at
/// a time, in memory that all share.
enum class Storage : std::uint8_t { kPlain, kBfloat16, kRecomputed };

/// Residuals and Jacobians for all of a graph's factors. Each part's are made when they are first
/// needed, and again if they have been overwritten. Their places never change.
class Linearization {
 public:
  Linearization(Graph& graph, std::vector<Part> parts, Evaluator::Settings settings,
                Storage storage);

  /// Moves to a state, which must last and stay as it is while the blocks are used.
  void linearize(const State& state);
  /// Queues what is needed for a part's blocks to be as the evaluator gives them.
  void load(int part);
  /// Elimination works in place. These tell whether its result is still there.
  void mark_reduced(int part) { parts_[part].content = Content::kReduced; }
  [[nodiscard]] bool is_reduced(int part) const {
    return parts_[part].content == Content::kReduced;
  }
  /// Overwrites a part's residuals with those at another state.
  void evaluate(int part, const State& state);

  /// Waits for the device, and returns the cost of the state.
  double cost();
  /// Names the first factor whose residual or Jacobian is not finite.
  std::optional<std::string> find_non_finite();

  [[nodiscard]] const Blocks& blocks(int part, int range) const {
    return parts_[part].blocks[range];
  }
  [[nodiscard]] const std::vector<PriorModel>& priors() const { return priors_; }
  [[nodiscard]] Evaluator& evaluator() { return evaluator_; }
  [[nodiscard]] Precision precision() const { return evaluator_.settings().precision; }
  [[nodiscard]] std::int64_t scalar_size() const { return size_of(precision()); }
  [[nodiscard]] Storage storage() const { return storage_; }

 private:
  enum class Content : std::uint8_t { kNothing, kBlocks, kReduced };

  /// One range's residuals, or its Jacobian by one slot.
  struct Array {
    int range, slot;  // -1 for the residuals
    std::int64_t count;
    void* data;
    Buffer<char> packed;
  };
  struct PartBlocks {
    Part ranges;
    std::vector<Blocks> blocks;
    std::vector<Array> arrays;
    Content content = Content::kNothing;
    bool packed = false;
  };

  void allocate();
  void transfer(PartBlocks& part, bool packs);
  void take_shared_memory();

  Graph* graph_;
  Evaluator evaluator_;
  Storage storage_;
  std::vector<PartBlocks> parts_;
  std::vector<Buffer<char>> memory_;
  std::vector<PriorModel> priors_;
  const State* state_ = nullptr;
};

}  // namespace alidade::host
