/// How a struct of constants names its members, and how a kernel reads an array of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <alidade/element_type.hpp>
#include <alidade/factor_shape.h>
#include <alidade/portable.hpp>

namespace alidade {

/// A field whose length each set of factors settles at run time.
template <class T>
struct Span {
  using Element = T;

  const T* data;
  std::int64_t size;

  ALIDADE_FN const T& operator[](std::int64_t index) const { return data[index]; }
};

/// Describes a member that is a number, a C array of numbers, or a Span.
template <class Member>
constexpr alidade_field field(const char* name, std::size_t offset) {
  if constexpr (requires { typename Member::Element; }) {
    return {sizeof(alidade_field), element_type_of<typename Member::Element>(), name,
            static_cast<int>(offset), ALIDADE_DYNAMIC};
  } else {
    using Element = std::remove_cv_t<std::remove_all_extents_t<Member>>;
    constexpr std::size_t kElementSize = sizeof(Element);
    return {sizeof(alidade_field), element_type_of<Element>(), name, static_cast<int>(offset),
            static_cast<int>(sizeof(Member) / kElementSize)};
  }
}

template <class Record>
concept NamesFields = requires { Record::fields(); };

/// A struct that names no fields has one, "constants", which holds its own bytes.
template <class Record>
constexpr auto fields_of() {
  if constexpr (NamesFields<Record>) {
    return Record::fields();
  } else if constexpr (std::is_empty_v<Record>) {
    return std::array<alidade_field, 0>{};
  } else {
    return std::array{field<unsigned char[sizeof(Record)]>("constants", 0)};
  }
}

template <class Record>
constexpr int span_count() {
  int count = 0;
  for (const alidade_field& each : fields_of<Record>()) count += each.count == ALIDADE_DYNAMIC;
  return count;
}

/// The place of Span number `span` among the fields.
template <class Record>
constexpr int span_field(int span) {
  constexpr auto kFields = fields_of<Record>();
  int index = 0;
  while (kFields[index].count != ALIDADE_DYNAMIC || span-- > 0) ++index;
  return index;
}

/// The bytes that the host stores before the contents of the Spans.
template <class Record>
constexpr int kStoredBytes =
    std::is_empty_v<Record> || sizeof(Record) == span_count<Record>() * sizeof(Span<char>)
        ? 0
        : int{sizeof(Record)};

/// A call's array of records, in a form that can be passed to a kernel.
template <class Record, int Spans = span_count<Record>()>
class Records {
 public:
  Records(const void* data, const alidade_record& settled)
      : bytes_(static_cast<const char*>(data)), stride_(settled.size) {
    for (int span = 0; span < Spans; ++span) {
      const alidade_field& field = settled.fields[span_field<Record>(span)];
      places_[span] = {field.offset, field.count};
    }
  }

  ALIDADE_FN Record operator[](std::int64_t index) const {
    const char* stored = bytes_ + index * stride_;
    Record record{};
    if constexpr (kStoredBytes<Record> != 0) memcpy(&record, stored, sizeof record);
    point<0>(stored, record);
    return record;
  }

 private:
  struct Place {
    int offset, count;
  };

  template <int I>
  static constexpr int kMember = fields_of<Record>()[span_field<Record>(I)].offset;

  /// Points the record's Spans, from number I on, at their contents.
  template <int I>
  ALIDADE_FN void point(const char* stored, Record& record) const {
    const Span<char> span{stored + places_[I].offset, places_[I].count};
    memcpy(reinterpret_cast<char*>(&record) + kMember<I>, &span, sizeof span);
    if constexpr (I + 1 < Spans) point<I + 1>(stored, record);
  }

  const char* bytes_;
  std::int64_t stride_;
  Place places_[Spans] = {};
};

template <class Record>
class Records<Record, 0> {
 public:
  Records(const void* data, const alidade_record& /*settled*/)
      : records_(static_cast<const Record*>(data)) {}

  /// A reference, so that a shared table can be indexed where it lies.
  ALIDADE_FN decltype(auto) operator[](std::int64_t index) const {
    if constexpr (std::is_empty_v<Record>) {
      return Record{};
    } else {
      return records_[index];
    }
  }

 private:
  const Record* records_;
};

}  // namespace alidade

/// Inside a functor or its Shared, publishes members by name, so that any language can fill them:
///
///   static constexpr auto fields() { return std::array{ALIDADE_FIELD(Range, metres)}; }
#define ALIDADE_FIELD(Record, member) \
  ::alidade::field<decltype(Record::member)>(#member, offsetof(Record, member))
