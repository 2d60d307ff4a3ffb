// The solvers take any linear operator. This one records a picture with a camera that moves, so that each pixel is the
// mean of several along its row. CGLS takes the blur out again.

#include <clvox/clvox.hpp>
#include <iostream>

namespace {

// A direction of -1 turns the map into its adjoint.
constexpr const char* source = R"(
kernel void smear(global const float* in, global float* out, int width, int height, int length, int direction) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int i = 0; i < length; ++i) {
    const int from = x - direction * i;
    if (from >= 0 && from < width) sum += in[y * width + from];
  }
  out[y * width + x] = sum / length;
})";

class MotionBlur : public clvox::LinearOperator {
 public:
  MotionBlur(const clvox::Context& context, const clvox::Grid& grid, int length)
      : kernel_(clvox::KernelManager(context, source).kernel("smear")), grid_(grid), length_(length) {}

  clvox::Grid domain() const override { return grid_; }
  clvox::Grid range() const override { return grid_; }
  void apply(const clvox::AnyImage& x, const clvox::AnyImage& result, const clvox::Call& call) const override {
    smear(x, result, 1, call);
  }
  void apply_adjoint(const clvox::AnyImage& y, const clvox::AnyImage& result, const clvox::Call& call) const override {
    smear(y, result, -1, call);
  }

 private:
  void smear(const clvox::AnyImage& in, const clvox::AnyImage& out, int direction, const clvox::Call& call) const {
    const auto width = static_cast<int>(grid_.size(0));
    const auto height = static_cast<int>(grid_.size(1));
    kernel_.launch({.size = {width, height}, .queue = call.queue, .after = call.after}, clvox::reads(in),
                   clvox::overwrites(out), width, height, length_, direction);
  }

  clvox::Kernel kernel_;
  clvox::Grid grid_;
  int length_;
};

}  // namespace

int main() try {
  const clvox::Context gpu;
  const auto grid = clvox::Grid::centered({96, 96});
  const auto sharp = clvox::draw_phantom(gpu, clvox::shepp_logan(40), grid);
  const MotionBlur camera(gpu, grid, 7);
  const clvox::Image<float> blurred(gpu, grid);
  camera.apply(sharp, blurred, {});

  const auto restored = clvox::cgls(camera, blurred, {.iterations = 200});
  const double before = clvox::statistics(blurred - sharp).maximum;
  const double after = clvox::statistics(restored - sharp).maximum;
  std::cout << "The largest error fell from " << before << " to " << after << '\n';
  return after < before / 100 ? 0 : 1;
} catch (const clvox::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
