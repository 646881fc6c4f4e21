#include "host/formats/plot/canvas.hpp"

#include <cmath>

namespace alidade::host::formats::plot {
namespace {

/// fmt escapes control codes and whatever is not UTF-8, neither of which XML can hold.
std::string as_xml(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  std::string xml;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    const char c = quoted[i];
    xml += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  }
  return xml;
}

}  // namespace

void Path::add(char command, double x, double y) {
  fmt::format_to(std::back_inserter(data_), "{}{:.1f} {:.1f}", command, x, y);
}

Canvas::Canvas(const std::filesystem::path& path, int width, int height, std::string_view title)
    : file_(path) {
  file_.write(fmt::format(
      "<?xml version='1.0' encoding='UTF-8'?>\n"
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' stroke-linecap='round' stroke-linejoin='round'>\n"
      "<title>{2}</title>\n<rect width='{0}' height='{1}' fill='white'/>\n",
      width, height, as_xml(title)));
}

void Canvas::text(double x, double y, std::string_view content, const char* anchor, int size,
                  const char* colour) {
  file_.write(fmt::format(
      "<text x='{:.1f}' y='{:.1f}' text-anchor='{}' font-size='{}' fill='{}'>{}</text>\n", x, y,
      anchor, size, colour, as_xml(content)));
}

void Canvas::rectangle(const Box& box, const char* fill, const char* outline) {
  file_.write(fmt::format(
      "<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.1f}' fill='{}' stroke='{}'/>\n",
      box.left, box.top, box.width, box.height, fill, outline));
}

void Canvas::stroke(const Path& path, const char* colour, double width, double opacity) {
  if (path.data().empty()) return;
  file_.write(
      fmt::format("<path fill='none' stroke='{}' stroke-width='{}' stroke-opacity='{}' d='{}'/>\n",
                  colour, width, opacity, path.data()));
}

void Canvas::begin_clip(const Box& box) {
  file_.write(
      fmt::format("<svg x='{0}' y='{1}' width='{2}' height='{3}' viewBox='{0} {1} {2} {3}'>\n",
                  box.left, box.top, box.width, box.height));
}

void Canvas::end_clip() { file_.write("</svg>\n"); }

void Canvas::commit() {
  file_.write("</svg>\n");
  file_.commit();
}

double round_step(double limit) {
  const double power = std::pow(10, std::floor(std::log10(limit)));
  return power * (limit >= 5 * power ? 5 : limit >= 2 * power ? 2 : 1);
}

}  // namespace alidade::host::formats::plot
