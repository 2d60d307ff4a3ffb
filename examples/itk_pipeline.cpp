// An ITK program that marks the edges in a volume. One line puts its three filters on the device.
// Run it with CLVOX_ITK_REPORT=1 to see what ran where.

#include <itkBinaryThresholdImageFilter.h>
#include <itkDiscreteGaussianImageFilter.h>
#include <itkGradientMagnitudeImageFilter.h>
#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>
#include <itkMetaImageIOFactory.h>

#include <clvox/itk/factories.hpp>
#include <iostream>
#include <string>

namespace {

void mark_edges(const char* in, const char* out) {
  using Image = itk::Image<float, 3>;
  using Mask = itk::Image<unsigned char, 3>;
  itk::MetaImageIOFactory::RegisterOneFactory();

  auto reader = itk::ImageFileReader<Image>::New();
  reader->SetFileName(in);
  auto smooth = itk::DiscreteGaussianImageFilter<Image, Image>::New();
  smooth->SetInput(reader->GetOutput());
  smooth->SetVariance(1.0);
  auto gradient = itk::GradientMagnitudeImageFilter<Image, Image>::New();
  gradient->SetInput(smooth->GetOutput());
  auto threshold = itk::BinaryThresholdImageFilter<Image, Mask>::New();
  threshold->SetInput(gradient->GetOutput());
  threshold->SetLowerThreshold(15);
  auto writer = itk::ImageFileWriter<Mask>::New();
  writer->SetInput(threshold->GetOutput());
  writer->SetFileName(out);
  writer->Update();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string mode = argc == 4 ? argv[3] : "default";
  if (argc < 3 || argc > 4 || (mode != "itk" && mode != "default" && mode != "resident")) {
    std::cerr << "usage: example_itk_pipeline IN.mha OUT.mha [itk | default | resident]\n";
    return 2;
  }
  if (mode != "itk") clvox_itk::register_factories();  // The one line.
  if (mode == "resident") clvox_itk::set_resident(true);
  mark_edges(argv[1], argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
