#pragma once

#include "clvox/error.hpp"
#include "clvox/image/call.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/factories.hpp"
#include "clvox/tomo/fdk.hpp"

namespace clvox_itk {

namespace detail {

/// RTK's conventions: input 1 is what is projected or backprojected, and the result is added to input 0.
template <class Derived, class In, class Out>
class TomographyFilter : public Filter<Derived, itk::ImageToImageFilter<In, Out>, false> {
 public:
  void SetGeometry(const clvox::Geometry& geometry) {
    geometry_ = geometry;
    this->Modified();
  }
  /// @throws itk::ExceptionObject if none is set.
  const clvox::Geometry& GetGeometry() const {
    with_itk_errors(this->GetNameOfClass(), [this] { require(geometry_.has_value(), "it has no geometry"); });
    return *geometry_;
  }

  /// The output's grid if there is no input 0, which spares the device an image of zeros.
  void SetOutputGrid(const clvox::Grid& grid) {
    grid_ = grid;
    this->Modified();
  }

 protected:
  TomographyFilter() {
    this->RemoveRequiredInputName("Primary");
    this->SetNumberOfRequiredInputs(0);
    this->AddRequiredInputName("Source", 1);
  }

  /// For an output that neither input 0 nor SetOutputGrid() describes.
  virtual clvox::Grid DefaultGrid(const clvox::Grid& source) const = 0;

  void VerifyInputInformation() const override {}
  void GenerateOutputInformation() override {
    with_itk_errors(this->GetNameOfClass(), [this] {
      const In* first = this->GetInput(0);
      set_grid(*this->GetOutput(), first != nullptr ? grid_of(*first)
                                   : grid_          ? *grid_
                                                    : DefaultGrid(grid_of(*this->GetInput(1))));
    });
  }
  void AddImages(Job& job) override {
    Filter<Derived, itk::ImageToImageFilter<In, Out>, false>::AddImages(job);
    job.input(pixels_of(this->GetInput(1)));
  }

 private:
  std::optional<clvox::Geometry> geometry_;
  std::optional<clvox::Grid> grid_;
};

CLVOX_ITK_API void describe_fdk(Job& job, const clvox::Geometry& geometry, const clvox::FdkOptions& options);
CLVOX_ITK_API void describe_joseph(Job& job, const clvox::Geometry& geometry);

}  // namespace detail

/// clvox::fdk() with the inputs of rtk::FDKConeBeamReconstructionFilter: 1 is the projections, and 0, which is
/// optional here, the volume that the result is added to. The default grid is clvox::field_of_view().
/// It gives RTK's numbers: clvox::FdkOptions::plain always holds.
/// Unlike RTK's class it includes the weights for short scans and displaced detectors: see the options.
/// It needs `SetGeometry(clvox::Geometry)`. Without input 0, `SetOutputGrid(clvox::Grid)` chooses another grid.
template <class In, class Out = In>
class FDKConeBeamReconstructionFilter
    : public detail::TomographyFilter<FDKConeBeamReconstructionFilter<In, Out>, In, Out> {
 public:
  const char* GetNameOfClass() const override { return "FDKConeBeamReconstructionFilter"; }

  void SetOptions(const clvox::FdkOptions& options) {
    options_ = options;
    this->Modified();
  }
  const clvox::FdkOptions& GetOptions() const { return options_; }

 protected:
  clvox::Grid DefaultGrid(const clvox::Grid& projections) const override {
    clvox::FdkOptions plain;
    plain.plain = true;
    return clvox::field_of_view(projections, this->GetGeometry(), plain);
  }
  void Describe(detail::Job& job) override { detail::describe_fdk(job, this->GetGeometry(), options_); }

 private:
  clvox::FdkOptions options_;
};

/// clvox::forward_project() with the inputs of rtk::JosephForwardProjectionImageFilter: 1 is the volume, and 0 the
/// projections that the result is added to. In place of input 0, SetOutputGrid() may give their grid.
/// It needs `SetGeometry(clvox::Geometry)`.
template <class In, class Out = In>
class JosephForwardProjectionImageFilter
    : public detail::TomographyFilter<JosephForwardProjectionImageFilter<In, Out>, In, Out> {
 public:
  const char* GetNameOfClass() const override { return "JosephForwardProjectionImageFilter"; }

 protected:
  clvox::Grid DefaultGrid(const clvox::Grid& /*volume*/) const override {
    throw clvox::InvalidArgument("it has no detector; give input 0 or SetOutputGrid()");
  }
  void Describe(detail::Job& job) override { detail::describe_joseph(job, this->GetGeometry()); }
};

}  // namespace clvox_itk
