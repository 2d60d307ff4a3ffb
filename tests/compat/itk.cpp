// What clvox_itk adds to ITK's own interface. Its classes derive from ITK's, which fixes their other methods.

#include <clvox/itk/itk.hpp>

#include "expect.hpp"

namespace {

using Volume = itk::Image<float, 3>;

class AddOne : public clvox_itk::DeviceImageFilter<AddOne, Volume> {
 protected:
  std::optional<Volume::SizeType> GetReach() const override { return Volume::SizeType{}; }
  void Enqueue(const std::vector<clvox::AnyImage>& inputs, const clvox::AnyImage& output,
               const clvox::Queue& queue) override {
    assign(output, inputs[0] + 1, {.queue = queue});
  }
};

void pipeline(const clvox::Context& gpu, const clvox::AnyImage& fives) {
  const auto source = clvox_itk::DeviceImageSource<Volume>::New();
  source->SetImage(fives);
  const auto own = AddOne::New();
  own->SetInput(source->GetOutput());
  own->SetQueue(gpu.queue());
  clvox_itk::register_filters<clvox_itk::ShiftScaleImageFilter<Volume, Volume>>();
  const auto stock = itk::ShiftScaleImageFilter<Volume, Volume>::New();
  clvox_itk::unregister_factories();
  stock->SetInput(own->GetOutput());
  stock->SetScale(2);
  auto& ours = dynamic_cast<clvox_itk::DeviceFilter&>(*stock);
  ours.SetContext(gpu);
  EXPECT(all_near(clvox_itk::to_clvox(stock->GetOutput(), gpu), 12));
  EXPECT(ours.RanOnDevice() && ours.GetContext() == gpu && ours.GetQueue().context() == gpu);

  const clvox_itk::Report report = clvox_itk::take_report();
  const clvox_itk::ReportRow& row = report.rows.back();
  EXPECT(row.filter == "ShiftScaleImageFilter" && row.device == gpu.device().name && row.reason.empty() &&
         row.runs == 1);
  std::cout << row.seconds << row.uploads << row.downloads << row.transfer_seconds << report.not_covered.size()
            << report.text();
}

void tomography(const clvox::AnyImage& fives) {
  const auto orbit = clvox::Geometry::circle(40, {.source_to_isocenter = 200, .source_to_detector = 400});
  const auto project = clvox_itk::JosephForwardProjectionImageFilter<Volume>::New();
  project->SetInput(1, clvox_itk::to_itk<Volume>(fives));
  project->SetGeometry(orbit);
  project->SetOutputGrid(clvox::Grid::centered({33, 33, 40}, {2, 2, 1}));
  const auto reconstruct = clvox_itk::FDKConeBeamReconstructionFilter<Volume>::New();
  reconstruct->SetInput(1, project->GetOutput());
  reconstruct->SetGeometry(project->GetGeometry());
  reconstruct->SetOptions({.window = clvox::RampWindow::hann});
  reconstruct->SetOutputGrid(clvox::Grid::centered({3, 3, 3}));
  EXPECT(all_near(clvox_itk::to_clvox(reconstruct->GetOutput()), 5, 0.5) && reconstruct->GetOptions().cutoff == 1);
}

}  // namespace

// Every class, and the two functions that would take minutes to compile.
// NOLINTBEGIN(misc-unused-using-decls)
using clvox_itk::AddImageFilter, clvox_itk::BilateralImageFilter, clvox_itk::BinShrinkImageFilter,
    clvox_itk::BinaryDilateImageFilter, clvox_itk::BinaryErodeImageFilter, clvox_itk::BinaryFillholeImageFilter,
    clvox_itk::BinaryMorphologicalClosingImageFilter, clvox_itk::BinaryMorphologicalOpeningImageFilter,
    clvox_itk::BinaryShapeOpeningImageFilter, clvox_itk::BinaryThresholdImageFilter, clvox_itk::BlackTopHatImageFilter,
    clvox_itk::BoxMeanImageFilter, clvox_itk::CastImageFilter, clvox_itk::ClampImageFilter,
    clvox_itk::ComposeImageFilter, clvox_itk::ConnectedComponentImageFilter, clvox_itk::ConstantPadImageFilter,
    clvox_itk::ConvolutionImageFilter, clvox_itk::CropImageFilter, clvox_itk::CurvatureAnisotropicDiffusionImageFilter,
    clvox_itk::CurvatureFlowImageFilter, clvox_itk::DemonsRegistrationFilter, clvox_itk::DeviceImageFilter,
    clvox_itk::DiscreteGaussianDerivativeImageFilter, clvox_itk::DiscreteGaussianImageFilter,
    clvox_itk::DivideImageFilter, clvox_itk::FDKConeBeamReconstructionFilter, clvox_itk::FFTConvolutionImageFilter,
    clvox_itk::FlipImageFilter, clvox_itk::GradientAnisotropicDiffusionImageFilter, clvox_itk::GradientImageFilter,
    clvox_itk::GradientMagnitudeImageFilter, clvox_itk::GradientMagnitudeRecursiveGaussianImageFilter,
    clvox_itk::GradientRecursiveGaussianImageFilter, clvox_itk::GrayscaleDilateImageFilter,
    clvox_itk::GrayscaleErodeImageFilter, clvox_itk::GrayscaleMorphologicalClosingImageFilter,
    clvox_itk::GrayscaleMorphologicalOpeningImageFilter, clvox_itk::HessianRecursiveGaussianImageFilter,
    clvox_itk::HessianToObjectnessMeasureImageFilter, clvox_itk::ImageToHistogramFilter,
    clvox_itk::IntensityWindowingImageFilter, clvox_itk::JosephForwardProjectionImageFilter,
    clvox_itk::LabelShapeOpeningImageFilter, clvox_itk::LabelStatisticsImageFilter, clvox_itk::LaplacianImageFilter,
    clvox_itk::LaplacianRecursiveGaussianImageFilter, clvox_itk::MaskImageFilter, clvox_itk::MaximumImageFilter,
    clvox_itk::MaximumProjectionImageFilter, clvox_itk::MeanImageFilter, clvox_itk::MeanProjectionImageFilter,
    clvox_itk::MedianImageFilter, clvox_itk::MinimumImageFilter, clvox_itk::MirrorPadImageFilter,
    clvox_itk::MultiResolutionPyramidImageFilter, clvox_itk::MultiplyImageFilter, clvox_itk::OtsuThresholdImageFilter,
    clvox_itk::PermuteAxesImageFilter, clvox_itk::RecursiveGaussianImageFilter, clvox_itk::RegionalMaximaImageFilter,
    clvox_itk::RelabelComponentImageFilter, clvox_itk::ResampleImageFilter, clvox_itk::RescaleIntensityImageFilter,
    clvox_itk::RichardsonLucyDeconvolutionImageFilter, clvox_itk::ShiftScaleImageFilter, clvox_itk::ShrinkImageFilter,
    clvox_itk::SignedMaurerDistanceMapImageFilter, clvox_itk::SmoothingRecursiveGaussianImageFilter,
    clvox_itk::StatisticsImageFilter, clvox_itk::SubtractImageFilter, clvox_itk::SymmetricEigenAnalysisImageFilter,
    clvox_itk::ThresholdImageFilter, clvox_itk::UnsharpMaskImageFilter, clvox_itk::VectorIndexSelectionCastImageFilter,
    clvox_itk::WhiteTopHatImageFilter, clvox_itk::WrapPadImageFilter, clvox_itk::ZeroFluxNeumannPadImageFilter;
using clvox_itk::register_factories, clvox_itk::register_factories_for;
// NOLINTEND(misc-unused-using-decls)

int main() {
  return status_of([] {
    const clvox::Context gpu({.cache_directory = ""});
    clvox_itk::set_default_context(gpu);
    clvox_itk::set_resident(true);
    EXPECT(clvox_itk::default_context() == gpu && clvox_itk::resident());
    const clvox::AnyImage fives = filled(gpu, clvox::Grid::centered({15, 15, 15}), 5);
    pipeline(gpu, fives);
    tomography(fives);
  });
}
