#include <cmath>

#include "engines/reduction/row_groups.hpp"
#include "engines/separable/separable.hpp"
#include "plan/iterate.hpp"
#include "registration/demons.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

using Planes = std::vector<Piece>;

// The kernels always take three planes, so a field of fewer axes repeats its own.
Arguments all_of(const Planes& planes, Access access) {
  Arguments list;
  for (std::size_t i = 0; i < 3; ++i) list.push_back(Argument::memory(planes[i % planes.size()].buffer(), access));
  return list;
}

Argument as_struct(const std::vector<double>& numbers, PixelType real) {
  if (real == PixelType::float64) return Argument::value(numbers.data(), numbers.size() * sizeof(double));
  const std::vector<float> floats(numbers.begin(), numbers.end());
  return Argument::value(floats.data(), floats.size() * sizeof(float));
}

std::uint64_t row_sums_bytes(const Demons& demons) {
  return sizeof(cl_float2) * (demons.max_rms_error > 0 ? demons.plane.grid.size(1) * demons.plane.grid.size(2) : 1);
}

class DemonsRun {
 public:
  DemonsRun(const Demons& demons, Step& step)
      : demons_(demons),
        step_(step),
        items_(row_items(step.device().type, step.device())),
        field_(new_planes()),
        change_(demons.smooth_update ? new_planes() : Planes()),
        spare_(new_plane()),
        numbers_(as_struct(demons.geometry.numbers, demons.plane.type)),
        row_sums_(step.scratch(row_sums_bytes(demons))) {}

  void run() {
    const bool given = step_.inputs().size() > 2;
    launch("split_field",
           arguments(spare_.window(), reads(initial()), given ? 1 : 0, all_of(field_, Access::overwrite)));
    const auto converged = [&] { return demons_.max_rms_error > 0 && rms_change() < demons_.max_rms_error; };
    iterate(step_, {.limit = demons_.iterations, .converged = converged}, [&](const CurrentIteration& current) {
      if (demons_.smooth_field && (given || current.index > 0))
        smooth(*demons_.smooth_field, field_, current.share.from);
      update(current.share.from);
    });
    launch("join_field", arguments(spare_.window(), all_of(field_, Access::read), overwrites(step_.outputs()[0])));
  }

 private:
  Piece new_plane() const { return step_.scratch(demons_.plane, whole(demons_.plane.grid)); }

  Planes new_planes() const {
    Planes planes;
    while (std::ssize(planes) < demons_.plane.grid.axes()) planes.push_back(new_plane());
    return planes;
  }

  // Without an initial field, the moving image fills its parameter.
  const Piece& initial() const { return step_.inputs().back(); }

  void launch(std::string_view name, const Arguments& items) {
    Defines defines = pixel_defines(step_.inputs()[0].type(), demons_.plane.type, step_.outputs()[0].type());
    defines.insert(defines.end(),
                   {{"MOVING_T", step_.inputs()[1].type()},
                    {"INITIAL_T", initial().type()},
                    {"OFFSET_T", step_.inputs()[1].region().count() < (std::int64_t{1} << 31) ? "int" : "long"},
                    {"APART", demons_.smooth_update.has_value()},
                    {"AXES", demons_.plane.grid.axes()},
                    {"ITEMS", items_},
                    {"MOVING_GRADIENT", demons_.use_moving_gradient},
                    {"MEASURE", demons_.max_rms_error > 0}});
    launch_on_rows(step_, library_kernel(step_.context(), "registration/demons.cl", name, defines), items_,
                   spare_.region().size, items);
  }

  void smooth(const Plan& gaussian, Planes& planes, double fraction) {
    for (Piece& plane : planes) {
      step_.run(gaussian, {plane}, {spare_}, fraction, fraction);
      std::swap(plane, spare_);
    }
  }

  void update(double fraction) {
    const Piece& moving = step_.inputs()[1];
    const Index& size = moving.region().size;
    const bool at_once = !demons_.smooth_update;
    launch("update",
           arguments(reads(step_.inputs()[0]), spare_.window(), reads(moving),
                     cl_int4{{static_cast<int>(size[0]), static_cast<int>(size[1]), static_cast<int>(size[2]), 0}},
                     all_of(field_, Access::read),
                     at_once ? all_of(field_, Access::update) : all_of(change_, Access::overwrite),
                     demons_.geometry.map, numbers_, overwrites(row_sums_)));
    if (at_once) return;
    smooth(*demons_.smooth_update, change_, fraction);
    launch("add_fields", arguments(spare_.window(), all_of(field_, Access::update), all_of(change_, Access::read)));
  }

  // The RMS of the last update over the points inside the moving image. With none it is NaN, which stops nothing.
  double rms_change() const {
    double squares = 0;
    double count = 0;
    for (const cl_float2& row : row_sums_.read<cl_float2>()) {
      squares += row.s[0];
      count += row.s[1];
    }
    return std::sqrt(squares / count);
  }

  const Demons& demons_;
  Step& step_;
  int items_;
  Planes field_;
  Planes change_;  ///< The update, if it is smoothed before it is added.
  Piece spare_;
  Argument numbers_;
  Buffer row_sums_;
};

}  // namespace

std::uint64_t Demons::scratch() const {
  std::uint64_t of_gaussians = 0;
  for (const auto& smooth : {smooth_field, smooth_update}) {
    if (smooth) of_gaussians = std::max(of_gaussians, smooth->scratch(whole(plane.grid)));
  }
  const int planes = plane.grid.axes() * (smooth_update ? 2 : 1) + (smooth_field || smooth_update ? 1 : 0);
  return planes * plane.bytes() + of_gaussians + row_sums_bytes(*this);
}

void Demons::enqueue(Step& step) const { DemonsRun(*this, step).run(); }

}  // namespace clvox::detail
