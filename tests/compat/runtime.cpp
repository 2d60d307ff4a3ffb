// Devices, contexts, buffers, events and one's own kernels.

#include <array>
#include <filesystem>
#include <fstream>

#include "expect.hpp"

using namespace clvox;

namespace {

constexpr const char* source = R"(
  #include <clvox/grid_stride.cl>
  kernel void fill(global T* out, float value, long count) { CLVOX_FOR_EACH(i, count) out[i] = FACTOR * value; }
  kernel void add(global const float* in, global float* out, local float* spare, float4 more) {
    const int i = get_global_id(0);
    spare[get_local_id(0)] = in[i] + more.y;
    out[i] += spare[get_local_id(0)];
  })";

class CountingAllocator : public Allocator {
 public:
  cl_mem allocate(cl_context context, std::uint64_t bytes) override {
    ++calls;
    return clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, nullptr);
  }
  void release(cl_mem buffer, std::uint64_t /*bytes*/) noexcept override { clReleaseMemObject(buffer); }
  int calls{};
};

void devices() {
  EXPECT(!version().empty() && version().front() - '0' >= CLVOX_VERSION_MAJOR);
  const DeviceInfo device = find_device();
  EXPECT(device.id != nullptr && !list_devices().empty() && find_devices("0,0").size() == 2);
  EXPECT(!device.name.empty() && !device.vendor.empty() && !device.platform.empty() && !device.driver.empty());
  EXPECT(device.compute_units > 0 && device.memory >= device.largest_buffer && device.local_memory > 0);
  EXPECT(device.largest_group > 0 && device.largest_group_sides[2] > 0);
  std::cout << device.name << device.shares_host_memory << device.has_doubles << device.has_images << '\n';
  EXPECT(name_of(DeviceType::gpu) == "gpu" && name_of(DeviceType::cpu) == "cpu");
  EXPECT(name_of(DeviceType::accelerator) == "accelerator" && !name_of(device.type).empty());
  for (const PixelType type :
       {PixelType::uint8, PixelType::int8, PixelType::uint16, PixelType::int16, PixelType::uint32, PixelType::int32,
        PixelType::uint64, PixelType::int64, PixelType::float32, PixelType::float64}) {
    EXPECT(parse_pixel_type(name_of(type)) == type);
  }
  EXPECT(size_of(pixel_type_of<short>()) == 2 && is_floating(PixelType::float32));
  EXPECT(throws<InvalidArgument>([] { find_device("no such device"); }));
  static_assert(std::is_base_of_v<std::runtime_error, Error> && std::is_base_of_v<Error, InvalidArgument> &&
                std::is_base_of_v<Error, OutOfMemory> && std::is_base_of_v<Error, BuildError> &&
                std::is_base_of_v<Error, DeviceError> && std::is_base_of_v<Error, IoError> &&
                std::is_base_of_v<Error, Cancelled>);
}

void buffers(const Context& gpu) {
  const BufferManager memory = gpu.buffers();
  const Queue queue(gpu, "second");
  const Buffer a = memory.allocate(16, HostMemory::pinned);
  EXPECT(a.context() == gpu && a.bytes() == 16 && a.current() == Current::neither);
  for (float& value : a.overwrite<float>()) value = 1;
  HostView<float> view = a.write<float>();
  view[0] = static_cast<float>(view.size()) + *view.data();
  view.close();
  EXPECT(a.current() == Current::host);
  EventList events{a.upload(), a.upload(queue, Event())};
  const Buffer b = memory.allocate(16);
  events.append(b.copy_from(a, events)).append(b.copy_from(a, queue)).append({b.download(), b.download(queue)});
  events.wait();
  EXPECT(events.done() && !events.empty() && events.native().size() <= events.size() && events.begin()->done());
  events.clear();
  EXPECT(a != b && b.read<float>()[0] == 5);

  std::array<float, 4> pixels{};
  memory.wrap(pixels.data(), sizeof pixels).copy_from(a);
  EXPECT(pixels[0] == 5 && memory.wrap(static_cast<const void*>(pixels.data()), sizeof pixels).read<float>()[1] == 1);

  const float nine = 9;
  const Event ended =
      queue.external({.uses = arguments(overwrites(b)),
                      .enqueue =
                          [&](cl_command_queue commands, const std::vector<cl_mem>& lent) {
                            clEnqueueFillBuffer(commands, lent[0], &nine, 4, 0, 16, 0, nullptr, nullptr);
                          },
                      .after = {},
                      .name = "nines"});
  const Context same = Context::adopt(gpu.native(), gpu.device().id);
  cl_mem lent = b.native();
  b.ready(Access::read).wait();
  EXPECT(same.buffers().adopt(lent, Event::adopt(same, ended.native())).read<float>()[3] == 9);
  EXPECT(Queue::adopt(same, queue.native(), "lent").context() == same && same != gpu);
  queue.finish();

  memory.trim();
  memory.reset_stats();
  memory.set_budget(1 << 20);
  EXPECT(throws<OutOfMemory>([&] { memory.allocate(2 << 20).native(); }));
  const MemoryStats stats = memory.stats();
  EXPECT(stats.budget == 1 << 20 && stats.peak_in_use >= stats.in_use && stats.host_budget > 0);
  std::cout << stats.cached << stats.allocations << stats.reuses << stats.host_bytes << stats.host_allocations
            << stats.staging_bytes << stats.uploads << stats.downloads << stats.uploaded_bytes << stats.downloaded_bytes
            << stats.copied_bytes << '\n';
  memory.set_budget(0);
}

void kernels(const Context& gpu) {
  const BuildOptions options{.defines = {{"FACTOR", 2}, {"A", 1.5F}, {"B", "(1 + 1)"}}, .flags = "-cl-mad-enable"};
  const Defines as_float{{"T", PixelType::float32}};
  const Kernel fill = KernelManager(gpu, source, options).kernel("fill", as_float);
  const Image<float> a(gpu, Grid({8}));
  fill.launch(fill.grid_stride(8), overwrites(a), 1.5F, std::int64_t{8}).wait();
  EXPECT(fill.name() == "fill" && fill.largest_group() > 0 && all_near(a, 3));

  std::ofstream("own.cl") << source;
  const Kernel add = KernelManager::from_file(gpu, "own.cl", options).kernel("add", as_float);
  const Image<float> b = a.clone();
  add.launch({.size = {8}, .group = {4}, .queue = gpu.queue(), .after = a.ready(), .most_at_once = 4}, reads(a),
             updates(b), local<float>(4), cl_float4{{0, 10, 0, 0}});
  gpu.finish();
  EXPECT(all_near(b, 16));
  EXPECT(throws<BuildError>([&] { KernelManager(gpu, "kernel void k() { ? }").kernel("k"); }));

  const Profile profile = gpu.take_profile();
  const ProfileRecord& record = profile.records.at(0);
  EXPECT(!record.name.empty() && !record.queue.empty() && record.start >= 0 && record.seconds >= 0);
  bool counted = false;
  for (const ProfileTotal& total : profile.totals()) {
    counted = counted || (total.name == "fill" && total.kind == CommandKind::kernel && total.count == 1 &&
                          total.seconds >= 0 && total.bytes == 0);
  }
  EXPECT(counted);
  profile.write_trace("trace.json");
  EXPECT(std::filesystem::file_size("trace.json") > 0);

  if (!gpu.device().has_images) return;
  const Texture texture(filled(gpu, Grid({4, 4}), 7), {.sampling = Sampling::linear, .clamp = Clamp::edge});
  KernelManager(gpu, R"(kernel void probe(read_only image2d_t in, sampler_t sampler, float scale, global float* out) {
    out[get_global_id(0)] = scale * read_imagef(in, sampler, (float2)(1, 1)).x; })")
      .kernel("probe")
      .launch({.size = {8}, .group = {1}}, texture, texture.scale(), overwrites(b));
  EXPECT(all_near(b, 7) && texture.image().grid().axes() == 2);
}

}  // namespace

int main() {
  return status_of([] {
    devices();
    const auto allocator = std::make_shared<CountingAllocator>();
    const Context gpu({.device = "",
                       .memory_budget = 64 << 20,
                       .profiling = true,
                       .allocator = allocator,
                       .zero_copy = false,
                       .staging_bytes = 1 << 20,
                       .cache_directory = "",
                       .host_memory_budget = 1 << 30,
                       .scratch_directory = "."});
    buffers(gpu);
    kernels(gpu);
    EXPECT(allocator->calls > 0 && gpu.devices().size() == 1 && Context::shared() != gpu);
  });
}
