// Seeded descriptors and keypoints of images that all look at one scene.
#pragma once

#include <cstdint>
#include <vector>

#include <alidade/array.h>

namespace alidade::bench {

enum class Descriptor : std::uint8_t {
  kBinary,     ///< Even bits, of which a view flips one in eight.
  kHistogram,  ///< Bytes that are mostly small, as SIFT's are.
  kUnit        ///< Floats with a norm of 1, as learned descriptors have.
};

struct Album {
  Descriptor descriptor = Descriptor::kBinary;
  int size = 48;  ///< In elements.
  int rows = 2500;
  int sets = 0;
  int first_rows = 0;  ///< Of the first set, if it has fewer than the others.

  bool operator==(const Album&) const = default;
};

/// Seven rows in ten show a landmark of the scene with noise, so half of a pair's queries have a
/// true match. A landmark is within a pixel of the same place in each image of 1920 x 1080.
class Images {
 public:
  explicit Images(const Album& recipe);
  Images(const Images&) = delete;
  Images& operator=(const Images&) = delete;

  Album album;
  /// One for each set, in pageable host memory.
  std::vector<alidade_array> descriptors, keypoints;

 private:
  std::vector<std::vector<std::uint8_t>> bytes_;
  std::vector<std::vector<float>> pixels_;
};

}  // namespace alidade::bench
