#pragma once

// A check runs something on the device, and gives the result beside one that the host computed.

#include <string>
#include <string_view>

#include "clvox/image/call.hpp"
#include "reference/field.hpp"

namespace clvox::selftest {

using namespace reference;

struct Comparison {
  Comparison(Values from_device, Values from_host) : actual(std::move(from_device)), expected(std::move(from_host)) {}
  Comparison(const AnyImage& image, Values from_host) : Comparison(download(image), std::move(from_host)) {}
  Comparison(const AnyImage& image, const Field& field) : Comparison(image, field.values) {}

  /// The largest difference over the largest expected magnitude, or over 1 if that is 0. A NaN among the expected
  /// values leaves that one unjudged, where rounding decides between two answers. It is infinite if the lengths differ,
  /// a judged value is NaN, or no more than half are judged.
  double error() const;

  Values actual;
  Values expected;
};

/// What a check is given.
struct Trial {
  Context context;
  bool small{};  ///< For simulators: a few work-groups each.

  /// A grid with unequal spacings. Its sizes are no multiple of any tile's and, unless `small`, exceed every tile.
  Grid grid() const { return grid({75, 45, 21}, {35, 9, 7}); }
  Grid grid(const std::vector<std::int64_t>& default_size, const std::vector<std::int64_t>& small_size) const;
  AnyImage upload(const ImageInfo& info, const Values& values) const;
  AnyImage upload(const Field& field, PixelType type = PixelType::float32) const {
    return upload({field.grid, type}, field.values);
  }
};

/// A call that ignores notices, for operations that would warn about the made-up data.
inline Call quietly() {
  return {.notify = [](const Notice&) {}};
}

enum class Needs { nothing, doubles, images };

/// Such as "doubles". Empty if the device has what is needed.
std::string_view lacking(const DeviceInfo& device, Needs needs);

struct Check {
  std::string name;  ///< "family/case".
  double tolerance;  ///< Of Comparison::error().
  std::function<Comparison(const Trial&)> run;
  Needs needs{};
};

using Checks = std::vector<Check>;

/// A new case is a line in one of these lists. Each distinct set of kernel macros costs a compilation, so cases share
/// pixel types where they can.
Checks runtime_checks();
Checks expression_checks();
Checks linear_checks();
Checks stencil_checks();
Checks window_checks();
Checks geometry_checks();
Checks registration_checks();
Checks segmentation_checks();
Checks bias_checks();
Checks fdk_checks();
Checks projector_checks();
Checks preprocessing_checks();
Checks itk_checks();
Checks exact_checks();

Checks all_checks();

}  // namespace clvox::selftest
