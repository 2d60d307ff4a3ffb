// An ITK filter around a kernel of one's own, which streams like any other.

#include <itkStreamingImageFilter.h>

#include <clvox/itk/custom_filter.hpp>
#include <iostream>

namespace {

using Image = itk::Image<float, 2>;

/// Each pixel less the one that is `Step` rows above it. The first row repeats.
class RowDifferenceFilter : public clvox_itk::DeviceImageFilter<RowDifferenceFilter, Image> {
 public:
  itkSetMacro(Step, unsigned);

 protected:
  std::optional<Image::SizeType> GetReach() const override { return Image::SizeType{{0, m_Step}}; }

  void Enqueue(const std::vector<clvox::AnyImage>& inputs, const clvox::AnyImage& output,
               const clvox::Queue& queue) override {
    const clvox::KernelManager program(output.context(), R"(
      kernel void difference(global const float* in, global float* out, long width, long height, uint step) {
        const long x = get_global_id(0), y = get_global_id(1);
        if (x < width && y < height) out[y * width + x] = in[y * width + x] - in[max(y - step, 0L) * width + x];
      })");
    const clvox::Grid& grid = output.grid();
    program.kernel("difference")
        .launch({.size = grid.sizes(), .queue = queue}, reads(inputs[0]), overwrites(output), grid.size(0),
                grid.size(1), m_Step);
  }

 private:
  unsigned m_Step{1};
};

}  // namespace

int main() try {
  constexpr int width = 30;
  constexpr int height = 40;
  auto ramp = Image::New();
  ramp->SetRegions(Image::SizeType{{width, height}});
  ramp->Allocate();
  for (int i = 0; i < width * height; ++i) ramp->GetBufferPointer()[i] = static_cast<float>(i);

  auto difference = RowDifferenceFilter::New();
  difference->SetInput(ramp);
  difference->SetStep(3);
  auto streamer = itk::StreamingImageFilter<Image, Image>::New();
  streamer->SetInput(difference->GetOutput());
  streamer->SetNumberOfStreamDivisions(5);
  streamer->Update();

  int wrong = 0;
  for (int i = 0; i < width * height; ++i) {
    wrong += streamer->GetOutput()->GetBufferPointer()[i] == static_cast<float>(width * std::min(i / width, 3)) ? 0 : 1;
  }
  std::cout << wrong << " wrong pixels\n" << clvox_itk::take_report().text();
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
