#include "host/graph/factor_table.hpp"

#include <algorithm>
#include <utility>

#include "host/arguments.hpp"

namespace alidade::host {

FactorTable::FactorTable(Device& device, TableShape shape)
    : device_(&device),
      shape_(std::move(shape)),
      settled_(shape_.for_plugin()),
      view_(settled_),
      ascending_(shape_.slots.size()) {
  arrays_.indices.resize(shape_.slots.size());
}

/// Each array as `move(array, values for each factor)` makes it.
template <class Move>
FactorArrays FactorTable::moved(const Move& move) const {
  FactorArrays made;
  for (const auto& index : arrays_.indices) made.indices.push_back(move(index.data(), 1));
  made.constants = move(arrays_.constants.data(), shape_.constants.size);
  if (arrays_.origin.data() != nullptr) made.origin = move(arrays_.origin.data(), 1);
  return made;
}

FactorArrays FactorTable::gathered(const std::int32_t* places, std::int32_t count) const {
  FactorArrays made = moved([&](const auto* array, std::int32_t each) {
    return device_->permuted(array, each, places, count);
  });
  if (made.origin.data() == nullptr) made.origin = device_->enlarged(places, 1, count, count);
  return made;
}

void FactorTable::replace(FactorArrays arrays, std::int64_t capacity) noexcept {
  arrays_ = std::move(arrays);
  capacity_ = capacity;
  members_.reset();
}

std::vector<char> FactorTable::shared_record(GivenConstants& given,
                                             const std::vector<char>& old) const {
  const SettledRecord& record = shape_.shared;
  if (record.size == 0) return {};
  record.fit(given.shared, 1);
  const auto made = old.empty() ? device_->allocate<char>(record.size) : device_->upload(old);
  if (old.empty()) record.prepare(*device_, given.shared, made.data(), 1);
  record.fill(*device_, given.shared, made.data(), 1);
  return device_->download(made.data(), record.size);
}

void FactorTable::append(alidade_factor_set id, const Argument& variables,
                         std::span<const VariableSet> sets, GivenConstants& given) {
  const std::int64_t added = variables.matrix.rows;
  if (next_number() + added > ALIDADE_MAX_COUNT) {
    refuse("a graph holds at most {} factors of one type on the same sets", int{ALIDADE_MAX_COUNT});
  }
  shape_.constants.fit(given.own, added);
  FactorSet set;
  set.id = id;
  set.first = next_number();
  set.count = static_cast<std::int32_t>(added);
  set.shared = shared_record(given, {});
  if (count_ + added > capacity_) {
    const std::int64_t capacity = std::max(count_ + added, std::int64_t{count_} * 3 / 2);
    replace(moved([&](const auto* array, std::int32_t each) {
              return device_->enlarged(array, each, count_, capacity);
            }),
            capacity);
  }

  std::vector<IndexImport> imports;
  imports.reserve(shape_.slots.size());
  for (int s = 0; s < std::ssize(shape_.slots); ++s) {
    const VariableSet& target = sets[shape_.slots[s].set];
    imports.emplace_back(*device_, variables, s, target.count(), target.removed().on(*device_),
                         arrays_.indices[s].data() + count_);
  }
  char* records = arrays_.constants.data() + std::int64_t{count_} * shape_.constants.size;
  shape_.constants.prepare(*device_, given.own, records, added);
  shape_.constants.fill(*device_, given.own, records, added);
  if (arrays_.origin.data() != nullptr) {
    device_->run(Number{set.first, set.count, arrays_.origin.data() + count_});
  }
  device_->wait();
  std::vector<bool> ascending;
  ascending.reserve(imports.size());
  for (const IndexImport& column : imports) ascending.push_back(column.finish() && count_ == 0);

  sets_.push_back(std::move(set));
  count_ += static_cast<std::int32_t>(added);
  ascending_ = std::move(ascending);
  arrays_.set_of = {};
  weights_.reset();
  members_.reset();
}

void FactorTable::write_constants(alidade_factor_set id, GivenConstants& given) {
  const SettledRecord& record = shape_.constants;
  FactorSet& set = change(id);
  record.fit(given.own, set.count);
  std::vector<char> shared = shared_record(given, set.shared);
  const auto staged = device_->allocate<char>(std::int64_t{set.count} * record.size);
  record.fill(*device_, given.own, staged.data(), set.count);

  const std::span<const std::int32_t> places = places_of(id);
  const auto count = static_cast<std::int32_t>(places.size());
  Buffer<std::int32_t> numbers;
  if (arrays_.origin.data() != nullptr) {
    numbers = device_->permuted(arrays_.origin.data(), 1, places.data(), count);
  }
  const RowMap from{numbers.data() != nullptr ? numbers.data() : places.data(), set.first};
  for (std::size_t field = 0; field < record.fields.size(); ++field) {
    if (!given.own[field]) continue;
    device_->run(CopyMatrix{record.field_in(field, staged.data(), count),
                            record.field_in(field, arrays_.constants.data(), count_),
                            from,
                            {places.data()}});
  }
  change(id).shared = std::move(shared);
}

void FactorTable::sort(int slot, std::int32_t variable_count) {
  if (ascending_[slot]) return;
  const auto order = device_->allocate<std::int32_t>(count_);
  const auto starts = device_->allocate<std::int32_t>(std::int64_t{variable_count} + 1);
  device_->run(kernel::Grouping{arrays_.indices[slot].data(), count_, variable_count, order.data(),
                                starts.data()});
  replace(gathered(order.data(), count_), count_);
  ascending_.assign(ascending_.size(), false);
  ascending_[slot] = true;
}

/// The arrays hold `all` factors.
FactorRange FactorTable::range_of(const FactorArrays& arrays, std::int32_t first,
                                  std::int32_t count, std::int32_t all) {
  if (sets_.size() > 1 && arrays.set_of.data() == nullptr) {
    auto set_of = device_->allocate<std::int32_t>(all);
    device_->run(FindSets{all, static_cast<std::int32_t>(sets_.size()), arrays.origin.data(),
                          weights().sets.data(), set_of.data()});
    arrays.set_of = std::move(set_of);
  }
  const auto from_first = [&](const Buffer<std::int32_t>& array) {
    return array.data() != nullptr ? array.data() + first : nullptr;
  };
  FactorRange made{this,
                   count,
                   {},
                   arrays.constants.data() + std::int64_t{first} * shape_.constants.size,
                   {from_first(arrays.origin), first, from_first(arrays.set_of)}};
  std::ranges::transform(arrays.indices, made.indices.begin(), from_first);
  return made;
}

FactorRange FactorTable::range(std::int32_t first, std::int32_t count) {
  return range_of(arrays_, first, count, count_);
}

Selection FactorTable::select(const std::int32_t* places, std::int32_t count) {
  Selection selection{gathered(places, count), {}};
  selection.range = range_of(selection.arrays, 0, count, count);
  return selection;
}

Selection FactorTable::select(alidade_factor_set id) {
  if (sets_.size() == 1) return {{}, all()};
  const std::span<const std::int32_t> places = places_of(id);
  return select(places.data(), static_cast<std::int32_t>(places.size()));
}

FactorTable::Members FactorTable::members_of(const FactorRange& range) const {
  Members members{device_->allocate<std::int32_t>(range.count), {0, range.count}};
  if (sets_.size() == 1) {
    device_->run(Number{0, range.count, members.places.data()});
    return members;
  }
  const auto set_count = static_cast<std::int32_t>(sets_.size());
  const auto starts = device_->allocate<std::int32_t>(set_count + 1);
  device_->run(kernel::Grouping{range.numbering.set_of, range.count, set_count,
                                members.places.data(), starts.data()});
  members.starts = device_->download(starts.data(), set_count + 1);
  return members;
}

std::span<const std::int32_t> FactorTable::places_of(alidade_factor_set id) {
  const Members& members = members_ ? *members_ : members_.emplace(members_of(all()));
  const std::int32_t* starts = members.starts.data() + (find(id) - sets_.data());
  return {members.places.data() + starts[0], members.places.data() + starts[1]};
}

// Numbers close up over the sets that go, so that a sliding window never runs out of them.
FactorTable::Remainder FactorTable::keeping(const std::int32_t* places, std::int32_t count,
                                            alidade_factor_set dropped) {
  Selection kept = select(places, count);
  const std::vector<std::int32_t> starts = members_of(kept.range).starts;
  Remainder remainder{{}, count, {}, {}};
  std::vector<std::int64_t> shifts;
  std::int32_t next = 0;
  for (std::size_t s = 0; s < sets_.size(); ++s) {
    const std::int32_t left = starts[s + 1] - starts[s];
    const bool stays = left > 0 || (sets_[s].count == 0 && sets_[s].id != dropped);
    remainder.firsts.push_back(stays ? next : -1);
    remainder.counts.push_back(left);
    shifts.push_back(next - sets_[s].first);
    if (stays) next += sets_[s].count;
  }
  device_->run(Renumber{count, kept.range.numbering, 1, device_->upload(shifts).data(),
                        kept.arrays.origin.data()});
  kept.arrays.set_of = {};
  remainder.arrays = std::move(kept.arrays);
  return remainder;
}

void FactorTable::become(Remainder remainder) noexcept {
  for (std::size_t s = 0; s < sets_.size(); ++s) {
    sets_[s].first = remainder.firsts[s];
    sets_[s].removed_count = sets_[s].count - remainder.counts[s];
  }
  std::erase_if(sets_, [](const FactorSet& set) { return set.first < 0; });
  count_ = remainder.count;
  replace(std::move(remainder.arrays), count_);
  weights_.reset();
}

std::string FactorTable::name_factor(std::int32_t number) const {
  const FactorSet& set = *std::prev(std::ranges::upper_bound(sets_, number, {}, &FactorSet::first));
  return fmt::format("factor {} of set {} ({})", number - set.first, set.id, shape_.type->name);
}

const FactorSet* FactorTable::find(alidade_factor_set id) const {
  const auto found = std::ranges::lower_bound(sets_, id, {}, &FactorSet::id);
  return found != sets_.end() && found->id == id ? &*found : nullptr;
}

FactorSet& FactorTable::change(alidade_factor_set id) {
  weights_.reset();
  return sets_[find(id) - sets_.data()];
}

const TableWeights& FactorTable::weights() {
  return weights_ ? *weights_ : weights_.emplace(*device_, sets_);
}

}  // namespace alidade::host
