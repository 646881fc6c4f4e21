#pragma once

#include <array>
#include <cmath>
#include <vector>

#include <alidade/client.hpp>

#include "tests/scenes/random.hpp"

namespace alidade::scenes {

/// A coloured surface over a square, in random order, as a view of the points' own structs.
class Scan {
 public:
  Scan(int count, double side, bool labelled) : points_(count) {
    Random random(2);
    for (Point& point : points_) {
      const double x = side * random.uniform();
      const double y = side * random.uniform();
      const auto byte = [&] { return static_cast<std::uint8_t>(random.bits()); };
      point = {static_cast<float>(x),
               static_cast<float>(y),
               static_cast<float>(3 + std::sin(0.3 * x) + std::cos(0.2 * y)),
               byte(),
               byte(),
               byte(),
               static_cast<std::uint8_t>(random.below(20))};
    }
    const Point& first = points_[0];
    add("x", &first.x);
    add("y", &first.y);
    add("z", &first.z);
    add("red", &first.red);
    add("green", &first.green);
    add("blue", &first.blue);
    if (labelled) add("label", &first.label);
  }
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  ~Scan() = default;

  [[nodiscard]] alidade_cloud_view view() const {
    return {sizeof(alidade_cloud_view), count_, std::ssize(points_), fields_.data()};
  }

 private:
  struct Point {
    float x, y, z;
    std::uint8_t blue, green, red, label;
  };

  template <class T>
  void add(const char* name, const T* first) {
    arrays_[count_] = matrix(first, std::ssize(points_), 1);
    arrays_[count_].strides[0] = sizeof(Point);
    fields_[count_] = {sizeof(alidade_named_array), name, &arrays_[count_]};
    ++count_;
  }

  std::vector<Point> points_;
  std::array<alidade_array, 7> arrays_{};
  std::array<alidade_named_array, 7> fields_{};
  std::int32_t count_ = 0;
};

}  // namespace alidade::scenes
