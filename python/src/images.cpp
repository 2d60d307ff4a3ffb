// Grids and images, and their ways to and from NumPy and PyOpenCL.

#include "array_source.hpp"
#include "invocation.hpp"
#include "plan/pipeline.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/host_access.hpp"

namespace clvox::python {
namespace {

using namespace nb::literals;
using Bytes = nb::ndarray<nb::c_contig, nb::device::cpu>;
using ConstBytes = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;

PixelType stored_type(std::string_view name) { return name == "bool" ? PixelType::uint8 : parse_pixel_type(name); }

nb::tuple grid_members(const Grid& grid) {
  const GridOptions options = grid.options();
  return nb::make_tuple(grid.sizes(), options.spacing.values(), options.origin.values(), options.direction,
                        options.start.values());
}

Pixels borrow_array(const Kept<Context>& context, const ConstBytes& array, const Grid& grid, std::string_view type,
                    int components) {
  const Buffer buffer = context->buffers().wrap(array.data(), array.nbytes(), std::make_shared<ConstBytes>(array));
  return Pixels(Value(AnyImage(buffer, {grid, stored_type(type), components}), type == "bool"));
}

Pixels slice_array(const Kept<Context>& context, const nb::object& read, const Grid& grid, std::string_view type,
                   int components, const std::optional<detail::Index>& chunk, bool borrowed) {
  return Pixels(
      Value(image_of_slices(*context, {grid, stored_type(type), components}, read, chunk, borrowed), type == "bool"));
}

/// Whether the pixels are in a file or a lazy array, and not in memory.
bool is_stored(const Pixels& pixels) {
  const AnyImage image = pixels->image();
  const ReleasedGil others_may_run;
  return detail::store_of(image.buffer()) != nullptr;
}

void copy_box_into(const Pixels& pixels, const detail::Index& start, const detail::Index& size, const Bytes& array) {
  Invocation invocation("array");
  const AnyImage image = invocation.input(pixels);
  invocation.run([&](const Call&) {
    detail::read_box(image.buffer(), detail::box_of(detail::Piece(image), {start, size}),
                     {static_cast<std::byte*>(array.data()), array.nbytes()});
  });
}

// From the device straight into the array, with no host side of ours between.
void copy_into(const Pixels& pixels, const Bytes& array) {
  Invocation invocation("array");
  const AnyImage image = invocation.input(pixels);
  invocation.watch();
  invocation.run([&](const Call&) {
    const AnyImage target(image.context().buffers().wrap(array.data(), array.nbytes()), image.info());
    if (image.buffer().current() == Current::device) {
      detail::HostAccess(target.buffer(), Access::overwrite).save(image.buffer(), {.run = array.nbytes()})();
    } else {
      detail::copy_on_host(image.buffer(), target.buffer());
    }
  });
}

/// An array of the view's bytes, which closes the view when it goes.
template <class Byte>
nb::ndarray<nb::numpy, Byte> array_of(HostView<Byte> opened) {
  using View = Kept<HostView<Byte>>;
  const View view(std::move(opened));
  const nb::capsule owner(new View(view), [](void* held) noexcept {
    const ReleasedGil others_may_run;  // Closing the view locks the buffer, whose holder may need the GIL.
    delete static_cast<View*>(held);
  });
  return {view->data(), {view->size()}, owner};
}

nb::ndarray<nb::numpy, const std::uint8_t> view_of(const Pixels& pixels) {
  Invocation invocation("array");
  const AnyImage image = invocation.input(snapshot(pixels));
  invocation.watch();
  return array_of(invocation.run([&](const Call&) { return image.buffer().read<std::uint8_t>(); }));
}

/// Whether nothing but its one Python image counts on these pixels. `image` is the caller's only copy of them.
bool is_alone(const Pixels& pixels, const AnyImage& image) {
  return pixels.unique() && detail::Internal::state(image.buffer()).use_count() == 2;
}

/// The pixels anew, and their bytes to be changed in place. It is None if anything else counts on them.
nb::object edit(const Pixels& pixels) {
  const AnyImage image = pixels->image();
  if (!is_alone(pixels, image) || pixels->is_exposed() || is_stored(pixels)) return nb::none();
  Invocation invocation("assign");
  invocation.watch();
  const auto bytes = array_of(invocation.run([&](const Call&) { return image.buffer().write<std::uint8_t>(); }));
  return nb::make_tuple(Pixels(Value(image, pixels->truth())), bytes);
}

Pixels on_grid(const Pixels& pixels, const Grid& grid) {
  const AnyImage image = snapshot(pixels)->image();
  return Pixels(Value(AnyImage(image.buffer(), {grid, image.type(), image.components(), image.info().metadata}),
                      pixels->truth()));
}

/// Pixels that are lent to a queue, and their cl_mem. They are copied first if anything else counts on them.
std::tuple<Pixels, std::uintptr_t> lend(const Pixels& pixels, std::uintptr_t queue) {
  AnyImage image = pixels->image();
  const bool alone = is_alone(pixels, image);
  cl_mem memory = nullptr;
  {
    const ReleasedGil others_may_run;
    if (!alone && !pixels->lent_to()) image = image.clone();
    memory = image.buffer().native();
  }
  return {pixels->lent_to()
              ? pixels
              : Value::lent(image, Queue::adopt(image.context(), from_address<cl_command_queue>(queue)), {}),
          reinterpret_cast<std::uintptr_t>(memory)};
}

Pixels adopt_buffer(const Kept<Context>& context, std::uintptr_t queue, std::uintptr_t memory, const Grid& grid,
                    std::string_view type, int components, const nb::object& owner) {
  const AnyImage image(context->buffers().adopt(from_address<cl_mem>(memory)), {grid, stored_type(type), components});
  return Value::lent(image, Queue::adopt(*context, from_address<cl_command_queue>(queue)), owner);
}

void overwrite_lent(const Pixels& target, const Pixels& source) {
  Invocation invocation("assign");
  const AnyImage from = invocation.input(source);
  const AnyImage to = invocation.input(target);
  invocation.run([&](const Call&) { return to.buffer().copy_from(from.buffer()); });
}

void wait_for(const Pixels& pixels) {
  const AnyImage image = pixels->image();
  const ReleasedGil others_may_run;
  await(image.ready());
}

}  // namespace

void bind_images(nb::module_& module) {
  nb::class_<Grid>(module, "Grid")
      .def("__init__",
           [](Grid* self, const std::vector<std::int64_t>& size, const std::vector<double>& spacing,
              const std::vector<double>& origin, const std::vector<double>& direction,
              const std::vector<std::int64_t>& start) {
             new (self) Grid(size, {spacing, origin, direction, start});
           })
      .def("members", grid_members)
      .def("point", &Grid::point)
      .def("matches", &Grid::matches);

  nb::class_<CallOptions>(module, "CallOptions")
      .def(
          "__init__",
          [](CallOptions* self, std::optional<std::string_view> type,
             const std::optional<std::function<bool(double)>>& progress) {
            new (self)
                CallOptions{type ? std::optional(parse_pixel_type(*type)) : std::nullopt, progress.value_or(nullptr)};
          },
          "type"_a.none(), "progress"_a.none());

  using Self = const Pixels&;
  nb::class_<Pixels>(module, "Pixels")
      .def_static("borrow", borrow_array)
      .def_static("sliced", slice_array, "context"_a, "read"_a, "grid"_a, "type"_a, "components"_a, "chunk"_a.none(),
                  "borrowed"_a)
      .def_static("adopt", adopt_buffer)
      .def("grid", [](Self self) { return self->info().grid; })
      .def("size", [](Self self) { return self->info().grid.sizes(); })
      .def("components", [](Self self) { return self->info().components; })
      .def("type", [](Self self) { return self->type_name(); })
      .def("context", [](Self self) { return Kept(self->context()); })
      .def("lent_to",
           [](Self self) {
             return reinterpret_cast<std::uintptr_t>(self->lent_to() ? self->lent_to()->native() : nullptr);
           })
      .def("snapshot", snapshot)
      .def("evaluate", [](Self self) { self->image(); })
      .def("on_grid", on_grid)
      .def("copy_into", copy_into, "array"_a.noconvert())
      .def("is_stored", is_stored)
      .def("copy_box_into", copy_box_into, "start"_a, "size"_a, "array"_a.noconvert())
      .def("view", view_of)
      .def("edit", edit)
      .def("lend", lend)
      .def("overwrite", overwrite_lent)
      .def("wait", wait_for);
}

}  // namespace clvox::python
