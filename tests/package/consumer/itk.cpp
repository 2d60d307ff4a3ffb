// Puts ITK's own class on the device with clvox::itk.

#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>
#include <itkStatisticsImageFilter.h>

#include <clvox/itk/device_filter.hpp>
#include <clvox/itk/factories.hpp>

#include "expect.hpp"

int main() {
  return status_of([] {
    using Image = itk::Image<float, 2>;
    const auto image = Image::New();
    image->SetRegions(Image::SizeType{{10, 10}});
    image->Allocate();
    for (int i = 0; i < 100; ++i) image->GetBufferPointer()[i] = static_cast<float>(i);

    clvox_itk::register_factories();
    clvox_itk::set_always_on_device(true);
    itk::WriteImage(image, "ramp.mha");  // As in the README, the program has registered no file format.
    const auto statistics = itk::StatisticsImageFilter<Image>::New();
    statistics->SetInput(itk::ReadImage<Image>("ramp.mha"));
    statistics->Update();
    const auto* ours = dynamic_cast<const clvox_itk::DeviceFilter*>(statistics.GetPointer());
    expect(ours != nullptr && ours->RanOnDevice(), "ITK's class runs on the device");
    expect_near(statistics->GetMean(), 49.5, 1e-6, "the mean");
  });
}
