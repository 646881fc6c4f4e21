#include "host/linear/layouts.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include <alidade/kernel/cpu.hpp>

#include "host/fail.hpp"

namespace alidade::host {
namespace {

/// Each block row's block columns, and where each begins within one of its rows.
class BlockRows {
 public:
  explicit BlockRows(const BlockPattern& pattern) : rows_(pattern.sizes.size()) {
    for (const auto& [row, column] : pattern.pairs) {
      rows_[row].columns.push_back(column);
      rows_[column].columns.push_back(row);
    }
    for (std::int32_t block = 0; block < std::ssize(rows_); ++block) {
      auto& [columns, offsets, first] = rows_[block];
      columns.push_back(block);
      std::ranges::sort(columns);
      columns.erase(std::ranges::unique(columns).begin(), columns.end());
      offsets.push_back(0);
      for (const std::int32_t column : columns)
        offsets.push_back(offsets.back() + pattern.sizes[column]);
      first = entries_;
      entries_ += std::int64_t{offsets.back()} * pattern.sizes[block];
    }
  }

  [[nodiscard]] std::int64_t entries() const { return entries_; }
  [[nodiscard]] const std::vector<std::int32_t>& columns(std::int32_t row) const {
    return rows_[row].columns;
  }
  [[nodiscard]] Place place(std::int32_t row, std::int32_t column) const {
    const auto& [columns, offsets, first] = rows_[row];
    return {first + offsets[std::ranges::lower_bound(columns, column) - columns.begin()],
            offsets.back(), 1};
  }

 private:
  struct Row {
    std::vector<std::int32_t> columns, offsets;
    std::int64_t first;
  };
  std::vector<Row> rows_;
  std::int64_t entries_ = 0;
};

/// Gathers copies by their blocks' shapes.
class Copies {
 public:
  void add(std::int32_t rows, std::int32_t columns, Place from, Place to) {
    auto& [sources, targets] = places_[{rows, columns}];
    sources.push_back(from);
    targets.push_back(to);
  }
  std::vector<BlockCopy> upload(Device& device) const {
    std::vector<BlockCopy> copies;
    copies.reserve(places_.size());
    for (const auto& [shape, places] : places_) {
      copies.emplace_back(device, shape.first, shape.second, places.first, places.second);
    }
    return copies;
  }

 private:
  std::map<std::pair<int, int>, std::pair<std::vector<Place>, std::vector<Place>>> places_;
};

}  // namespace

Placement::Placement(Device& device, const Structure& structure,
                     const std::vector<BlockList>& blocks, const FindPlace& find) {
  const auto upload = [&](std::int64_t count, const auto& place_of) {
    std::vector<Place> places(count);
    device.lend([&](const alidade_host& host) {
      kernel::Cpu(host).for_each(count, [&](std::int64_t i) { places[i] = place_of(i); });
    });
    return device.upload(places);
  };
  for (const BlockList& list : blocks) {
    lists.push_back(upload(list.block_count(),
                           [&](std::int64_t i) { return std::apply(find, list.block(i)); }));
  }
  for (const PriorPlan& prior : structure.priors) {
    const std::int64_t count = std::ssize(prior.blocks);
    priors.push_back(upload(count * count, [&](std::int64_t i) {
      const std::int32_t row = prior.blocks[i / count];
      const std::int32_t column = prior.blocks[i % count];
      return column >= 0 && column <= row ? find(row, column) : kNowhere;
    }));
  }
}

BlockPattern pattern_of(const Structure& structure, const std::vector<BlockList>& blocks) {
  BlockPattern pattern;
  for (const KeptSet& set : structure.kept)
    pattern.sizes.insert(pattern.sizes.end(), set.count, set.size);
  for (const BlockList& list : blocks) {
    for (std::int64_t i = 0; i < list.block_count(); ++i) {
      const auto block = list.block(i);
      if (block[0] != block[1]) pattern.pairs.push_back(block);
    }
  }
  for (const PriorPlan& prior : structure.priors) {
    for (const std::int32_t row : prior.blocks) {
      for (const std::int32_t column : prior.blocks) {
        if (column >= 0 && column < row) pattern.pairs.push_back({row, column});
      }
    }
  }
  return pattern;
}

FindPlace dense_places(const Structure& structure) {
  return [&structure](std::int32_t row, std::int32_t column) {
    return Place{structure.first_column_of(row) +
                     std::int64_t{structure.first_column_of(column)} * structure.reduced_size,
                 1, structure.reduced_size};
  };
}

FindPlace diagonal_places(const Structure& structure) {
  return [&structure](std::int32_t row, std::int32_t column) {
    const KeptSet& set = structure.set_of_block(row);
    const std::int64_t offset =
        set.first_entry + std::int64_t{row - set.first_block} * set.size * set.size;
    return row == column ? Place{offset, 1, set.size} : kNowhere;
  };
}

FindPlace places_in(const CholeskyPlan& plan) {
  return [&plan](std::int32_t row, std::int32_t column) { return plan.place(row, column); };
}

BlockCopy::BlockCopy(Device& device, std::int32_t block_rows, std::int32_t block_columns,
                     const std::vector<Place>& from, const std::vector<Place>& to)
    : count(std::ssize(from) * block_rows * block_columns),
      rows(block_rows),
      columns(block_columns),
      from_places(device.upload(from)),
      to_places(device.upload(to)) {}

void BlockCopy::run(Device& device, const double* from, double* to) const {
  device.run(CopyBlocks{count, rows, columns, from_places.data(), to_places.data(), from, to});
}

RowLayout::RowLayout(Device& device, const Structure& structure,
                     const std::vector<BlockList>& blocks) {
  const BlockPattern pattern = pattern_of(structure, blocks);
  const BlockRows rows(pattern);
  if (rows.entries() > ALIDADE_MAX_COUNT) {
    refuse("the reduced matrix has more than {} entries; leave the option linear_solver at auto",
           int{ALIDADE_MAX_COUNT});
  }
  entries = static_cast<std::int32_t>(rows.entries());
  std::vector<std::int32_t> all_starts{0};
  std::vector<std::int32_t> all_columns;
  all_columns.reserve(entries);
  const FindPlace on_diagonal = diagonal_places(structure);
  Copies upward;
  Copies outward;
  for (std::int32_t row = 0; row < structure.block_count; ++row) {
    const std::int32_t size = pattern.sizes[row];
    std::vector<std::int32_t> line;
    for (const std::int32_t column : rows.columns(row)) {
      line.resize(line.size() + pattern.sizes[column]);
      std::iota(line.end() - pattern.sizes[column], line.end(), structure.first_column_of(column));
      if (column >= row) continue;
      const Place above = rows.place(column, row);  // NOLINT(readability-suspicious-call-argument)
      upward.add(size, pattern.sizes[column], rows.place(row, column),
                 {above.offset, 1, above.row_step});
    }
    for (int k = 0; k < size; ++k) {
      all_columns.insert(all_columns.end(), line.begin(), line.end());
      all_starts.push_back(static_cast<std::int32_t>(all_columns.size()));
    }
    outward.add(size, size, rows.place(row, row), on_diagonal(row, row));
  }
  starts = device.upload(all_starts);
  columns = device.upload(all_columns);
  placement = Placement(device, structure, blocks, [&](std::int32_t row, std::int32_t column) {
    return rows.place(row, column);
  });
  mirrors = upward.upload(device);
  diagonals = outward.upload(device);
}

}  // namespace alidade::host
