#include "tests/bench/images.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>

#include <alidade/client/call.hpp>

#include "tests/scenes/random.hpp"

namespace alidade::bench {
namespace {

using scenes::Random;

/// Roughly normal, with a deviation of 1, and far quicker to draw.
float bell(Random& random) {
  const std::uint64_t bits = random.bits();
  const std::uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff);
  return (static_cast<float>(static_cast<int>(sum)) - 98302.5F) / 32768;
}

// In these three, `landmark` draws the same numbers in each image, and `view` draws the noise.
void draw_binary(Random& landmark, Random& view, int size, std::uint8_t* row) {
  for (int first = 0; first < size; first += 8) {
    std::uint64_t flips = ~std::uint64_t{0};
    for (int k = 0; k < 3; ++k) flips &= view.bits();
    const std::uint64_t bits = landmark.bits() ^ flips;
    if (size - first >= 8) {
      std::memcpy(row + first, &bits, 8);
    } else {
      std::memcpy(row + first, &bits, size - first);
    }
  }
}

void draw_histogram(Random& landmark, Random& view, int size, std::uint8_t* row) {
  for (int k = 0; k < size; ++k) {
    const float gradient = bell(landmark) + 0.25F * bell(view);
    row[k] = static_cast<std::uint8_t>(std::min(26 * gradient * gradient, 255.0F));
  }
}

void draw_unit(Random& landmark, Random& view, int size, std::uint8_t* bytes) {
  auto* row = reinterpret_cast<float*>(bytes);
  std::generate_n(row, size, [&] { return bell(landmark) + 0.4F * bell(view); });
  const float scale = 1 / std::sqrt(std::inner_product(row, row + size, row, 0.0F));
  for (int k = 0; k < size; ++k) row[k] *= scale;
}

}  // namespace

Images::Images(const Album& recipe) : album(recipe) {
  constexpr std::array kDraw{draw_binary, draw_histogram, draw_unit};
  const auto draw = kDraw.at(static_cast<int>(album.descriptor));
  const alidade_element_type type =
      album.descriptor == Descriptor::kUnit ? ALIDADE_FLOAT32 : ALIDADE_UINT8;
  const std::int64_t pitch = album.size * alidade_element_size(type);
  Random view(1);
  std::vector<std::uint64_t> landmarks(album.rows);
  std::ranges::generate(landmarks, [&] { return view.bits(); });
  for (int set = 0; set < album.sets; ++set) {
    const int rows = set == 0 && album.first_rows > 0 ? album.first_rows : album.rows;
    std::vector<std::uint8_t>& bytes = bytes_.emplace_back(rows * pitch);
    std::vector<float>& pixels = pixels_.emplace_back();
    pixels.reserve(std::size_t{2} * rows);
    for (int row = 0; row < rows; ++row) {
      std::swap(landmarks[row], landmarks[row + view.below(album.rows - row)]);
      Random landmark(view.uniform() < 0.7 ? landmarks[row] : view.bits());
      draw(landmark, view, album.size, &bytes[row * pitch]);
      for (const int extent : {1920, 1080}) {
        pixels.push_back(static_cast<float>(extent * landmark.uniform() + view.uniform()));
      }
    }
    descriptors.push_back(alidade_matrix(bytes.data(), type, rows, album.size));
    keypoints.push_back(matrix(pixels, 2));
  }
}

}  // namespace alidade::bench
