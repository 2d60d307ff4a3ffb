#include <fmt/core.h>

#include "clvox/filters/gaussian.hpp"
#include "measure.hpp"

namespace clvox::bench {

void filter_rows(const Context& context) {
  const bool on_cpu = context.device().type == DeviceType::cpu;
  const std::int64_t side = on_cpu ? 256 : 512;
  const Grid cube({side, side, side});
  const double copy = copy_ms(context, ImageInfo{cube}.bytes());

  const std::vector<std::pair<std::string, ImageInfo>> inputs{
      {"", {cube}},
      {", awkward size", {Grid({side - 1, side - 3, side - 9})}},
      {", from int16", {cube, PixelType::int16}}};
  for (const auto& input : inputs) {
    const AnyImage image = resident_noise(context, input.second);
    const AnyImage out(context, {image.grid()});
    for (const int sigma : {1, 2, 4, 8}) {
      // As the peer has it: ITK's defaults on a CPU, and CuPy's radius of four sigmas on a GPU.
      GaussianOptions options{.sigma = sigma};
      if (!on_cpu) options = {.sigma = sigma, .max_error = 1e-9, .max_radius = 4 * sigma};
      const std::string row = fmt::format("Gaussian, sigma {}{}", sigma, input.first);
      context.buffers().reset_stats();
      report(row, "clvox",
             median_ms(context, [&] { gaussian(image, options, {.out = out, .notify = [](const Notice&) {}}); }));
      report_scratch(row, context.buffers().stats().peak_in_use - image.info().bytes() - out.info().bytes());
      report(row, "copy", copy);
#ifdef CLVOX_HAVE_ITK
      if (on_cpu && input.first.empty()) report(row, "ITK", itk_gaussian_ms(image, sigma));
#endif
    }
  }
}

}  // namespace clvox::bench
