// The manual's view of a cv::Mat, beside cv::Mat::dot.
#include <opencv2/core.hpp>

#include "tests/support/harness.hpp"

namespace alidade::test {
namespace {

template <class Mat>
alidade_array view(const Mat& m, alidade_device_kind device) {
  const alidade_element_type types[] = {ALIDADE_UINT8,   ALIDADE_INT8,   ALIDADE_UINT16,
                                        ALIDADE_INT16,   ALIDADE_INT32,  ALIDADE_FLOAT32,
                                        ALIDADE_FLOAT64, ALIDADE_FLOAT16};
  const auto bytes = [](size_t size) { return static_cast<int64_t>(size); };
  return {sizeof(alidade_array),
          types[m.depth()],
          m.data,
          device,
          /*device_index=*/0,
          /*rank=*/3,
          {m.rows, m.cols, m.channels()},
          {bytes(m.step), bytes(m.elemSize()), bytes(m.elemSize1())}};
}

TEST_CASE("The dot product of regions of OpenCV's matrices is OpenCV's") {
  Context context = make_context();
  for (const int depth : {CV_8U, CV_8S, CV_16U, CV_16S, CV_32S, CV_32F, CV_64F}) {
    for (const int channels : {1, 3}) {
      CAPTURE(depth, channels);
      cv::Mat image(300, 400, CV_MAKETYPE(depth, channels));
      cv::randu(image, cv::Scalar::all(-100), cv::Scalar::all(200));
      const cv::Mat a = image(cv::Rect(3, 5, 333, 211));
      const cv::Mat b = image(cv::Rect(40, 1, 333, 211)).clone();
      const double ours = dot(context, view(a, ALIDADE_CPU), view(b, ALIDADE_CPU)).value;
      // OpenCV sums floats in float.
      CHECK(ours == Approx(a.dot(b)).epsilon(depth < CV_32F ? 0 : depth == CV_32F ? 1e-5 : 1e-13));
    }
  }
}

}  // namespace
}  // namespace alidade::test
