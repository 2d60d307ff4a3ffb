#include "engines/sampling/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "engines/separable/separable.hpp"
#include "image/checks.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

/// It mirrors Places in kernels/engines/sampling/sampling_places.cl.
struct Places {
  Index first{};
  std::array<Index, 3> step{};
  Index lift{}, stride{};
  std::array<std::uint32_t, 3> limit{};
  std::array<int, 3> last{};
  std::array<std::array<float, 3>, 3> push{}, carry{};
};

constexpr double farthest = 0x1p30;
constexpr std::int64_t most_shifts = 1 << 24;

// Rounded steps add up to an error, so positions start afresh from the exact map at each multiple of this.
constexpr std::int64_t anchor_distance = longest_block_side;
constexpr double step_error = 0x1p-33;

// In pixels. Files keep origins and spacings to about seven digits.
constexpr double face_tolerance = 1e-3;

std::int64_t fixed_point(double pixels) { return std::llround(pixels * 0x1p32); }

Vector as_reals(const Index& index) {
  return {static_cast<double>(index[0]), static_cast<double>(index[1]), static_cast<double>(index[2])};
}

/// The least and the greatest position along an axis.
std::pair<double, double> reach(const Sampler& sampler, int axis, const Region& out) {
  double low = sampler.position(as_reals(out.start)).at(axis);
  double high = low;
  for (int along = 0; along < 3; ++along) {
    const double change = sampler.position.matrix.at(axis).at(along) * static_cast<double>(out.size.at(along) - 1);
    (change < 0 ? low : high) += change;
  }
  return {low, high};
}

// How far the shift can move a position along an axis, with room for its rounding in float.
double stray_of(const Sampler& sampler, int axis) {
  const Vector& push = sampler.push.matrix.at(axis);
  return std::min(1.001 * (std::abs(push[0]) + std::abs(push[1]) + std::abs(push[2])) * sampler.most_shift,
                  2 * farthest);
}

Region taps_for(const Sampler& sampler, bool shifted, const Region& out) {
  Region taps;
  for (int axis = 0; axis < sampler.source.grid.axes(); ++axis) {
    const auto tap = [&](double position) { return std::llround(std::floor(position + sampler.lift.at(axis))); };
    const auto [low, high] = reach(sampler, axis, out);
    const double doubt = 4 * anchor_distance * step_error + (shifted ? stray_of(sampler, axis) : 0);
    const std::int64_t size = sampler.source.grid.size(axis);
    const auto least = std::min<std::int64_t>(sampler.taps, size);
    auto first = std::clamp<std::int64_t>(tap(low - doubt), 0, size - least);
    auto end = std::clamp<std::int64_t>(tap(high + doubt) + sampler.taps, first + least, size);
    // Rows of an even length let a GPU load pairs.
    if (sampler.taps == 4 && axis == 0 && (end - first) % 2 == 1 && size % 2 == 0) end < size ? ++end : --first;
    taps = taps.with(axis, first, end - first);
  }
  return taps;
}

Places places_of(const Sampler& sampler, const Region& held, const Region& block) {
  Index anchor = block.start;
  for (std::int64_t& index : anchor) index -= index % anchor_distance;
  Places at;
  for (std::size_t a = 0; a < 3; ++a) {
    at.first[a] = fixed_point(sampler.position(as_reals(anchor))[a]);
    for (std::size_t b = 0; b < 3; ++b) {
      // Only an axis of one pixel can have a step that is out of range.
      at.step[b][a] = fixed_point(std::clamp(sampler.position.matrix[a][b], 1 - 2 * farthest, 2 * farthest - 1));
      at.first[a] += (block.start[b] - anchor[b]) * at.step[b][a];
      at.push[a][b] = static_cast<float>(sampler.push.matrix[a][b]);
      at.carry[a][b] = static_cast<float>(sampler.carry.matrix[a][b]);
    }
    at.lift[a] = fixed_point(sampler.lift[a] - static_cast<double>(held.start[a]));
    at.stride[a] = held.stride(static_cast<int>(a)) * sampler.source.components;
    at.limit[a] = static_cast<std::uint32_t>(sampler.limit[a]);
    at.last[a] = static_cast<int>(held.size[a] - (sampler.taps == 4 ? 4 : 1));
  }
  return at;
}

// A field on the output's own grid, as registration makes them, is the shifts as it stands.
bool is_shifts(const Sampler& sampler, const Grid& output) {
  const Region all = whole(output);
  if (sampler.taps != 2 || sampler.source.type != PixelType::float32 || whole(sampler.source.grid) != all) return false;
  for (int a = 0; a < output.axes(); ++a) {
    double apart = std::abs(sampler.position.offset.at(a) + sampler.lift.at(a));
    for (int b = 0; b < output.axes(); ++b) {
      apart += std::abs(sampler.position.matrix.at(a).at(b) - (a == b ? 1 : 0)) * static_cast<double>(all.size.at(b));
    }
    if (apart > 1e-8) return false;
  }
  return true;
}

int taps_of(Interpolation interpolation) {
  if (interpolation == Interpolation::nearest) return 1;
  if (interpolation == Interpolation::sinc) return 6;
  return interpolation == Interpolation::cubic ? 4 : 2;
}

struct Sampling {
  std::vector<Sampler> samplers;
  ImageInfo shifts;
  Argument default_value;
  bool second_is_shifts;

  std::size_t first_computed() const { return second_is_shifts ? 2 : 1; }

  void launch(Step& step, std::size_t input, const std::optional<Piece>& shift, const Piece& out, const Region& block,
              const SamplingVariant& variant) const {
    const Sampler& sampler = samplers[input];
    const Piece& in = step.inputs()[input];
    const bool doubles = in.type() == PixelType::float64 || out.type() == PixelType::float64;
    const bool wide = variant.wide_offsets || in.info().values() >= std::int64_t{1} << 31;
    Defines defines = pixel_defines(in.type(), doubles ? PixelType::float64 : PixelType::float32, out.type());
    defines.insert(defines.end(), {{"IN_IS_INTEGER", !is_floating(in.type())},
                                   {"AXES", shifts.components},
                                   {"COMPONENTS", in.info().components},
                                   {"TAPS", sampler.taps},
                                   {"VOTES", sampler.votes},
                                   {"ROUNDS", sampler.rounds && !is_floating(out.type())},
                                   {"INDEX_T", wide ? PixelType::int64 : PixelType::int32},
                                   {"SHIFTED", shift.has_value()},
                                   {"CARRIES", shift && input > 0},
                                   {"RUN", variant.run},
                                   {"RUN_AXIS", variant.run_axis}});
    const bool vectors = variant.run_axis == 0 && input == 0 && in.info().components == 1 && sampler.taps <= 2 &&
                         !sampler.votes && in.info().grid.size(0) > 1;
    const Kernel kernel =
        vectors ? library_kernel(step.context(), "engines/sampling/sampling_vectors.cl", "sample_vectors", defines)
                : library_kernel(step.context(), "engines/sampling/sampling.cl", "sample", defines);
    Launch launch{.size = {block.size.begin(), block.size.end()},
                  .group = {variant.group.begin(), variant.group.end()}};
    launch.size[variant.run_axis] = divide_up(block.size.at(variant.run_axis), variant.run);
    if (Region{.size = variant.group}.count() > static_cast<std::int64_t>(kernel.largest_group())) launch.group.clear();
    step.launch(kernel, launch, reads(in), places_of(sampler, in.region(), block), fills(out, block), out.window(),
                Window{block.start, block.size, {}}, input == 0 ? arguments(default_value) : arguments(0.0F),
                shift ? arguments(reads(*shift), shift->window()) : Arguments{});
  }

  void enqueue(Step& step) const {
    const bool cubic = std::any_of(samplers.begin(), samplers.end(), [](const Sampler& s) { return s.taps >= 4; });
    const SamplingVariant variant = sampling_variant(step, cubic, shifts.grid);
    std::int64_t pixels = work_per_launch(step.device(), samplers[0].taps == 6 ? 1 << 17 : cubic ? 1 << 19 : 1 << 21);
    if (samplers.size() > first_computed()) pixels = std::min(pixels, most_shifts);
    const LaunchCut cut = block_cut(shifts.grid, pixels, anchor_distance);
    step.for_each_part(step.outputs()[0].region(), cut, [&](const Region& block) {
      std::optional<Piece> shift;
      if (second_is_shifts) shift = step.inputs()[1];
      for (std::size_t input = first_computed(); input < samplers.size(); ++input) {
        const Piece next = step.scratch(shifts, block);
        launch(step, input, shift, next, block, variant);
        shift = next;
      }
      launch(step, 0, shift, step.outputs()[0], block, variant);
    });
  }
};

}  // namespace

Sampler image_sampler(const ImageInfo& source, Interpolation interpolation, const AffineMap& to_source) {
  const int taps = taps_of(interpolation);
  const double lift = (1 - taps) / 2.0;
  return {.source = source,
          .taps = taps,
          .position = AffineMap{.offset = {0.5, 0.5, 0.5}} * to_source,
          .limit = whole(source.grid).size,
          .lift = {lift, lift, lift},
          .votes = interpolation == Interpolation::label};
}

Sampler control_point_sampler(const ImageInfo& source, const AffineMap& to_source, const Grid& output) {
  // The spline's domain includes both its ends, and often they are the centres of pixels. So it is stretched by just
  // more than the error of a position.
  double slack = 16 * step_error;
  for (int axis = 0; axis < 3; ++axis)
    slack += step_error * static_cast<double>(std::min(output.size(axis), anchor_distance));
  Sampler sampler{.source = source, .taps = 4};
  AffineMap to_cells;
  for (int axis = 0; axis < source.grid.axes(); ++axis) {
    const auto cells = static_cast<double>(sampler.limit.at(axis) = source.grid.size(axis) - 3);
    const double scale = to_cells.matrix.at(axis).at(axis) = 1 - 2 * slack / cells;
    to_cells.offset.at(axis) = slack - scale;
  }
  sampler.position = to_cells * to_source;
  return sampler;
}

bool misses(const Sampler& sampler, const Grid& output) {
  Vector least{};
  Vector most{};
  for (int axis = 0; axis < 3; ++axis) {
    const double slack = face_tolerance + stray_of(sampler, axis);
    least.at(axis) = -slack;
    most.at(axis) = static_cast<double>(sampler.limit.at(axis)) + slack;
    const auto [low, high] = reach(sampler, axis, whole(output));
    if (high < least.at(axis) || low > most.at(axis)) return true;
  }
  // The source may also pass by a corner of the output, or between two of its slices.
  const AffineMap to_output = sampler.position.inverse();
  for (int axis = 0; axis < 3; ++axis) {
    double low = to_output(least).at(axis);
    double high = low;
    for (int along = 0; along < 3; ++along) {
      const double change = to_output.matrix.at(axis).at(along) * (most.at(along) - least.at(along));
      (change < 0 ? low : high) += change;
    }
    if (std::max(std::ceil(low), 0.0) > std::min(high, static_cast<double>(output.size(axis) - 1))) return true;
  }
  return false;
}

bool reaches_outside(const Sampler& sampler, const Grid& output) {
  for (int axis = 0; axis < output.axes(); ++axis) {
    const auto [low, high] = reach(sampler, axis, whole(output));
    if (low < face_tolerance || high > static_cast<double>(sampler.limit.at(axis)) - face_tolerance) return true;
  }
  return false;
}

void include_faces(Sampler& sampler, const Grid& output) {
  for (int axis = 0; axis < output.axes(); ++axis) {
    const auto [low, high] = reach(sampler, axis, whole(output));
    if (std::abs(high - static_cast<double>(sampler.limit.at(axis))) <= face_tolerance) ++sampler.limit.at(axis);
    if (std::abs(low) <= face_tolerance) {
      ++sampler.limit.at(axis);
      ++sampler.position.offset.at(axis);
      --sampler.lift.at(axis);
    }
  }
}

Plan sampling_plan(const std::string& name, const std::vector<Sampler>& samplers, const ImageInfo& output,
                   const PixelValue& default_value) {
  for (const Sampler& sampler : samplers) {
    for (int axis = 0; axis < output.grid.axes(); ++axis) {
      const auto [low, high] = reach(sampler, axis, whole(output.grid));
      for (const double position : {low, high, static_cast<double>(sampler.limit.at(axis))}) {
        require(std::abs(position) < farthest, fmt::format("{}: a position along {}", name, axis_name(axis)), position,
                "within 2^30 pixels of the first");
      }
    }
  }
  const ImageInfo shifts{output.grid, PixelType::float32, output.grid.axes()};
  const auto sampling = std::make_shared<const Sampling>(
      Sampling{.samplers = samplers,
               .shifts = shifts,
               .default_value = pixel_argument(name + ": default_value", default_value, output.type),
               .second_is_shifts = samplers.size() > 1 && is_shifts(samplers[1], output.grid)});
  return {.name = name,
          .outputs = {output},
          .needs =
              [sampling](int input, const Region& out) {
                const Sampler& sampler = sampling->samplers.at(input);
                if (input == 1 && sampling->second_is_shifts) return out;
                return taps_for(sampler, sampling->samplers.size() > 1 && input != 1, out);
              },
          .scratch =
              [sampling](const Region& out) {
                const std::size_t buffers =
                    std::min<std::size_t>(sampling->samplers.size() - sampling->first_computed(), 2);
                return buffers * bytes_of(sampling->shifts, {.size = {std::min(out.count(), most_shifts), 1, 1}});
              },
          .enqueue = [sampling](Step& step) { sampling->enqueue(step); }};
}

}  // namespace clvox::detail
