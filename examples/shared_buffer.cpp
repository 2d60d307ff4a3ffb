// One buffer serves three kernel managers. It crosses to the device once and back once, and no event is named.

#include <clvox/clvox.hpp>
#include <iostream>
#include <numeric>
#include <string>

int main() try {
  const clvox::Context gpu;
  const auto step = [&](const std::string& formula) {
    const clvox::KernelManager manager(gpu, R"(
      #include <clvox/grid_stride.cl>
      kernel void apply(global int* values, long count) {
        CLVOX_FOR_EACH(i, count) {
          const int x = values[i];
          values[i] = FORMULA;
        }
      })",
                                       {.defines = {{"FORMULA", formula}}});
    return manager.kernel("apply");
  };

  constexpr std::int64_t count = 10000;
  const clvox::Buffer values = gpu.buffers().allocate(count * sizeof(cl_int));
  {
    const auto view = values.overwrite<cl_int>();
    std::iota(view.begin(), view.end(), 0);
  }
  for (const clvox::Kernel& kernel : {step("x + 1"), step("x * x"), step("x - 7")}) {
    kernel.launch(kernel.grid_stride(count), clvox::updates(values), count);
  }

  const auto result = values.read<cl_int>();
  int wrong = 0;
  for (int i = 0; i < count; ++i) wrong += result[i] == (i + 1) * (i + 1) - 7 ? 0 : 1;
  const clvox::MemoryStats stats = gpu.buffers().stats();
  std::cout << wrong << " wrong values after " << stats.uploads << " upload and " << stats.downloads << " download\n";
  return wrong == 0 && stats.uploads == 1 && stats.downloads == 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
