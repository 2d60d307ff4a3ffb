// Times one case of corners.py through its ITK class, from the host to the host, and prints the milliseconds.
// Arguments: the operation, its parameter, the pixel type, and the size along x, y and z. The standard input has the
// pixels. Planes are volumes of one slice, which halves the time that this file takes to compile.

#include <itkFlatStructuringElement.h>

#include <algorithm>
#include <chrono>
#include <clvox/itk/denoising.hpp>
#include <clvox/itk/gaussian.hpp>
#include <clvox/itk/morphology.hpp>
#include <clvox/itk/relabel.hpp>
#include <clvox/itk/segmentation.hpp>
#include <iostream>
#include <numeric>

namespace {

using Structure = itk::FlatStructuringElement<3>;
using Mask = itk::Image<std::uint8_t, 3>;
using Labels = itk::Image<std::uint32_t, 3>;
using Reals = itk::Image<float, 3>;

struct Case {
  std::string name;
  unsigned parameter;
  std::string type;
  itk::Size<3> size;

  itk::Size<3> radius() const { return {{parameter, parameter, size[2] > 1 ? parameter : 0}}; }
};

double median_ms(itk::ProcessObject& filter) {
  filter.Update();
  std::vector<double> times;
  while (times.size() < 3 || std::accumulate(times.begin(), times.end(), 0.0) < 100) {
    const auto start = std::chrono::steady_clock::now();
    filter.Modified();
    filter.Update();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <class Filter>
double timed(
    const Case& work, const std::function<void(Filter&)>& set = [](Filter&) {}) {
  const auto input = Filter::InputImageType::New();
  input->SetRegions(work.size);
  input->Allocate();
  const auto bytes = input->GetPixelContainer()->Size() * sizeof(*input->GetBufferPointer());
  if (!std::cin.read(reinterpret_cast<char*>(input->GetBufferPointer()), static_cast<std::streamsize>(bytes)))
    throw std::runtime_error("the standard input has too few pixels");
  const auto filter = Filter::New();
  filter->SetInput(input);
  set(*filter);
  return median_ms(*filter);
}

template <class Image>
double time_grey(const Case& work) {
  using namespace clvox_itk;
  const auto set_radius = [&](auto& filter) { filter.SetRadius(work.radius()); };
  const auto set_element = [&](auto& filter) {
    filter.SetKernel(work.name == "Dilate, box" ? Structure::Box(work.radius()) : Structure::Ball(work.radius()));
  };
  if (work.name == "Mean") return timed<MeanImageFilter<Image, Image>>(work, set_radius);
  if (work.name == "Median") return timed<MedianImageFilter<Image, Image>>(work, set_radius);
  if (work.name == "Gradient magnitude") return timed<GradientMagnitudeImageFilter<Image, Reals>>(work);
  if (work.name == "Top hat, ball") return timed<WhiteTopHatImageFilter<Image, Image, Structure>>(work, set_element);
  if (work.name == "Gaussian") {
    return timed<DiscreteGaussianImageFilter<Image, Image>>(work, [&](auto& filter) {
      filter.SetVariance(work.parameter * work.parameter);
      filter.SetMaximumKernelWidth(1000);
    });
  }
  if (work.name == "Bilateral") {
    return timed<BilateralImageFilter<Image, Image>>(work, [&](auto& filter) {
      filter.SetDomainSigma(2);
      filter.SetRangeSigma(30);
      filter.AutomaticKernelSizeOff();
      set_radius(filter);
    });
  }
  return timed<GrayscaleDilateImageFilter<Image, Image, Structure>>(work, set_element);
}

double time_case(const Case& work) {
  using namespace clvox_itk;
  if (work.name == "Label") return timed<ConnectedComponentImageFilter<Mask, Labels>>(work);
  if (work.name == "Distance map") return timed<SignedMaurerDistanceMapImageFilter<Mask, Reals>>(work);
  if (work.name == "Relabel") return timed<RelabelComponentImageFilter<Labels, Labels>>(work);
  if (work.name == "Fill holes")
    return timed<BinaryFillholeImageFilter<Mask>>(work, [](auto& filter) { filter.SetForegroundValue(1); });
  if (work.name == "Binary dilate, ball") {
    return timed<BinaryDilateImageFilter<Mask, Mask, Structure>>(work, [&](auto& filter) {
      filter.SetKernel(Structure::Ball(work.radius()));
      filter.SetForegroundValue(1);
    });
  }
  if (work.type == "uint8") return time_grey<Mask>(work);
  return work.type == "uint16" ? time_grey<itk::Image<std::uint16_t, 3>>(work) : time_grey<Reals>(work);
}

}  // namespace

int main(int count, char** words) try {
  if (count != 7) throw std::runtime_error("bench/corners.py runs this program");
  const auto number = [&](int word) { return static_cast<unsigned>(std::stoul(words[word])); };
  std::cout << time_case({words[1], number(2), words[3], {{number(4), number(5), number(6)}}}) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
