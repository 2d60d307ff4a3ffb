#pragma once

// Our class beside ITK's, with the same settings.

#include "clvox/itk/detail/filter.hpp"
#include "itk/support.hpp"

namespace clvox::test {

/// A tolerance below 1 is a share of the range, and any other is in levels.
inline void check_values(const std::vector<double>& actual, const std::vector<double>& expected, double tolerance) {
  CHECK((tolerance < 1 ? relative_difference(actual, expected) : largest_difference(actual, expected)) <= tolerance);
}

inline void check_same_image(const clvox_itk::detail::Pixels& ours, const clvox_itk::detail::Pixels& stock,
                             double tolerance) {
  const Grid grid = info_of(stock).grid;
  const GridOptions found = info_of(ours).grid.options();
  REQUIRE(info_of(ours).grid.sizes() == grid.sizes());
  CHECK(found.start.values() == grid.options().start.values());
  CHECK(found.origin.values() == grid.options().origin.values());
  CHECK(found.spacing.values() == grid.options().spacing.values());
  CHECK(found.direction == grid.options().direction);
  check_values(pixels_in(ours, detail::whole(grid)), pixels_in(stock, detail::whole(grid)), tolerance);
}

/// A box within the output, computed alone, equals that of the whole.
inline void check_region(itk::ProcessObject& filter, const clvox_itk::detail::Pixels& output) {
  const Grid grid = info_of(output).grid;
  detail::Region box;
  for (int axis = 0; axis < 3; ++axis) box = box.with(axis, grid.size(axis) / 2, (grid.size(axis) + 3) / 4);
  const std::vector<double> expected = pixels_in(output, box);
  auto& image = const_cast<itk::DataObject&>(*output.image);
  image.ReleaseData();
  clvox_itk::detail::set_requested_region(image, box);
  filter.Update();
  CHECK(largest_difference(pixels_in(output, box), expected) == 0);
}

template <class Ours>
struct Twins {
  using Stock = typename Ours::Superclass;

  Twins() = default;
  template <class Image>
  explicit Twins(const itk::SmartPointer<Image>& input) {
    ours->SetInput(input);
    stock->SetInput(input);
  }

  /// Ours as a factory makes it. Call it first.
  Twins& as_override() {
    const auto* input = ours->GetInput();
    ours = dynamic_cast<Ours*>(Ours::CreateOverride());
    ours->UnRegister();
    ours->SetInput(input);
    return *this;
  }

  /// Settings add up. They reach ours as they do from a factory: through a pointer to ITK's class.
  template <class Setup>
  Twins& with(const Setup& setup) {
    setup(static_cast<Stock&>(*ours));
    setup(*stock);
    return *this;
  }
  Twins& on_device(double tolerance = 0) { return check(true, tolerance); }
  /// For what an older or a newer ITK does in another way.
  Twins& on_device_if(bool supported, double tolerance) { return check(supported, supported ? tolerance : 0); }
  Twins& by_itk() { return check(false, 0); }

  typename Ours::Pointer ours = Ours::New();
  typename Stock::Pointer stock = Stock::New();

 private:
  Twins& check(bool device, double tolerance) {
    ++comparisons_;
    INFO(std::string(stock->GetNameOfClass()), ", comparison ", comparisons_);
    ours->UpdateLargestPossibleRegion();
    stock->UpdateLargestPossibleRegion();
    const std::string report = clvox_itk::take_report().text();
    CHECK_MESSAGE(ours->RanOnDevice() == device, report);
    if constexpr (requires { typename Stock::OutputImageRegionType; }) {
      using clvox_itk::detail::pixels_of;
      for (unsigned i = 0; i < stock->GetNumberOfIndexedOutputs(); ++i) {
        check_same_image(pixels_of(ours->GetOutput(i)), pixels_of(stock->GetOutput(i)), tolerance);
      }
      if (device) check_region(*ours, pixels_of(ours->GetOutput()));
      ours->Modified();
      ours->UpdateLargestPossibleRegion();
    }
    return *this;
  }

  int comparisons_{};
};

}  // namespace clvox::test

/// The statements, with `f` as the filter.
#define SETTINGS(...) with([&](auto& f) { __VA_ARGS__; })
