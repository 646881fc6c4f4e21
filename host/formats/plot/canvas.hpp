#pragma once

#include <string>
#include <string_view>

#include "host/formats/output_file.hpp"

namespace alidade::host::formats::plot {

/// In pixels, with y downwards.
struct Box {
  double left, top, width, height;

  [[nodiscard]] double right() const { return left + width; }
  [[nodiscard]] double bottom() const { return top + height; }
};

/// Blue and orange are told apart with any kind of colour vision.
constexpr const char* kBlue = "#1f5fa8";
constexpr const char* kOrange = "#e07b00";
constexpr const char* kInk = "#222";
constexpr const char* kGrey = "#777";
constexpr const char* kFaint = "#ddd";

/// The data of one SVG path.
class Path {
 public:
  void move_to(double x, double y) { add('M', x, y); }
  void line_to(double x, double y) { add('L', x, y); }
  void line(double x0, double y0, double x1, double y1) {
    move_to(x0, y0);
    line_to(x1, y1);
  }
  /// As wide as the stroke.
  void dot(double x, double y) {
    move_to(x, y);
    data_ += "h0";
  }
  [[nodiscard]] const std::string& data() const { return data_; }

 private:
  void add(char command, double x, double y);

  std::string data_;
};

/// An SVG file, which appears on commit().
class Canvas {
 public:
  Canvas(const std::filesystem::path& path, int width, int height, std::string_view title);

  /// `anchor` is start, middle or end. Whatever bytes `content` has, it stays text.
  void text(double x, double y, std::string_view content, const char* anchor = "start",
            int size = 12, const char* colour = kInk);
  void rectangle(const Box& box, const char* fill, const char* outline = "none");
  void stroke(const Path& path, const char* colour, double width, double opacity = 1);
  /// Until end_clip(), nothing is drawn outside the box.
  void begin_clip(const Box& box);
  void end_clip();
  void commit();

 private:
  OutputFile file_;
};

/// The largest of 1, 2 or 5 times a power of ten that is at most `limit`.
double round_step(double limit);

}  // namespace alidade::host::formats::plot
