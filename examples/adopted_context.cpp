// An application with its own OpenCL context, queue and buffer has clvox smooth that buffer in place.

#include <clvox/clvox.hpp>
#include <cmath>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr std::int64_t side = 33;

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("an OpenCL call failed with " + std::to_string(status));
}

// Returns the event after which the pixels are smooth. The caller releases it.
cl_event smooth(cl_context context, cl_device_id device, cl_command_queue queue, cl_mem pixels, cl_event written) {
  // An application would keep this context, with its pool and kernels. The last handle to go waits for the work.
  const auto gpu = clvox::Context::adopt(context, device);
  const clvox::AnyImage image(gpu.buffers().adopt(pixels, clvox::Event::adopt(gpu, written)),
                              {clvox::Grid({side, side})});
  clvox::gaussian(image, {.sigma = 2.0, .max_error = 1e-6}, {.out = image, .queue = clvox::Queue::adopt(gpu, queue)});

  const clvox::EventList ready = image.ready();
  cl_event done = ready.native().at(0);  // Only lent.
  check(clRetainEvent(done));
  return done;
}

}  // namespace

int main() try {
  std::vector<float> pixels(side * side);
  const std::size_t bytes = pixels.size() * sizeof(float);
  pixels[pixels.size() / 2] = 1;

  cl_device_id device = clvox::find_device().id;
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
  check(status);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check(status);
  cl_event written = nullptr;
  check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, bytes, pixels.data(), 0, nullptr, &written));
  check(clFlush(queue));

  cl_event smoothed = smooth(context, device, queue, buffer, written);
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, pixels.data(), 1, &smoothed, nullptr));

  check(clReleaseEvent(smoothed));
  check(clReleaseEvent(written));
  check(clReleaseMemObject(buffer));
  check(clReleaseCommandQueue(queue));
  check(clReleaseContext(context));

  // The impulse keeps its sum, and spreads to a variance of sigma squared.
  const double sum = std::accumulate(pixels.begin(), pixels.end(), 0.0);
  double variance = 0;
  for (std::int64_t i = 0; i < side * side; ++i) variance += pixels[i] * std::pow(i % side - side / 2, 2);
  std::cout << "sum " << sum << ", variance " << variance << '\n';
  return std::abs(sum - 1) < 1e-5 && std::abs(variance - 4) < 1e-2 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
