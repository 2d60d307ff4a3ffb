#include "registration/register.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/text.hpp"
#include "clvox/filters/resample.hpp"
#include "clvox/filters/shrink.hpp"
#include "clvox/filters/statistics.hpp"
#include "clvox/registration/transforms.hpp"
#include "image/doubles.hpp"
#include "plan/plan.hpp"
#include "registration/fields/fields.hpp"
#include "registration/matching/deformable.hpp"
#include "registration/matching/linear.hpp"

namespace clvox {

using namespace detail;
using namespace detail::matching;

namespace {

constexpr std::size_t most_levels = 12;

bool has_deformable_stage(const RegisterOptions& options) { return options.stages.back() == Stage::deformable; }

void check_register_options(const RegisterOptions& options) {
  check_ranges("register", options, register_options);
  const std::vector<Stage>& stages = options.stages;
  if (stages.empty() || std::ranges::adjacent_find(stages, std::greater_equal()) != stages.end() ||
      stages.front() < Stage::translation || stages.back() > Stage::deformable) {
    throw InvalidArgument(
        "register: the stages must be some of translation, rigid, similarity, affine and deformable, in that order");
  }
  require(options.iterations.size() <= most_levels, "register: the number of levels", options.iterations.size(),
          fmt::format("at most {}", most_levels));
  if (!options.iterations.empty() && !has_deformable_stage(options))
    throw InvalidArgument("register: the iterations are those of the deformable stage, which is not among the stages");
}

void check_register_images(const AnyImage& fixed, const AnyImage& moving, const RegisterOptions& options) {
  const int axes = fixed.grid().axes();
  const auto check = [&](std::string_view name, const AnyImage& image) {
    require(image.components() == 1, fmt::format("register: the {}'s number of components", name), image.components(),
            "1");
    require(image.grid().axes() == axes, fmt::format("register: the {}'s number of axes", name), image.grid().axes(),
            fmt::format("the fixed image's, {}", axes));
    if (image.context() != fixed.context())
      throw InvalidArgument(fmt::format("register: the {} belongs to another context than the fixed image", name));
  };
  check("fixed image", fixed);
  check("moving image", moving);
  if (options.fixed_mask) check("fixed mask", *options.fixed_mask);
  if (options.moving_mask) check("moving mask", *options.moving_mask);
  const int spanned = working_space(fixed.grid()).axes;
  if (spanned < 2 || working_space(moving.grid()).axes != spanned) {
    throw InvalidArgument(
        fmt::format("register: the fixed image is {} and the moving one {}; both must be slices, or both volumes",
                    describe_size(fixed.grid()), describe_size(moving.grid())));
  }
  require(options.initial.axes() == 0 || options.initial.axes() == axes,
          "register: the initial transform's number of axes", options.initial.axes(),
          fmt::format("the images', {}", axes));
}

struct MemoryNeed {
  std::uint64_t total;
  std::uint64_t largest;  ///< Of one buffer.
};

/// For images that have been shrunk to that `share` of their pixels.
MemoryNeed memory_need(const AnyImage& fixed, const AnyImage& moving, const RegisterOptions& options, double share) {
  const bool is_slice = working_space(fixed.grid()).axes == 2;
  const double own = 4 * share * static_cast<double>(fixed.grid().count());
  const double other = 4 * share * static_cast<double>(moving.grid().count());
  // Each pyramid and its source, a mask, and the points. The deformable stage has 48 floats for each of its nodes.
  const double linear =
      2.5 * (own + other) + (options.fixed_mask || options.moving_mask ? std::max(own, other) : 0) + 0x1p24;
  const bool deforms = has_deformable_stage(options);
  return {static_cast<std::uint64_t>(linear + (deforms ? (is_slice ? 13.5 : 7) * own : 0)),
          static_cast<std::uint64_t>(std::max(other, deforms ? 3 * own : own))};
}

/// By how much to shrink the images along each axis for them to fit.
int shrinking_for(const AnyImage& fixed, const AnyImage& moving, const RegisterOptions& options) {
  const Context context = fixed.context();
  const DeviceInfo& device = context.device();
  const MemoryStats memory = context.buffers().stats();
  // Kernels count pixels in 32 bits.
  const std::uint64_t largest = std::min<std::uint64_t>(device.largest_buffer, std::uint64_t{7} << 30);
  const int axes = working_space(fixed.grid()).axes;
  for (int factor = 1; factor <= (options.fit_memory ? 256 : 1); factor *= 2) {
    const MemoryNeed need = memory_need(fixed, moving, options, std::pow(factor, -axes));
    if (need.total <= memory.budget && need.largest <= largest) return factor;
  }
  const MemoryNeed need = memory_need(fixed, moving, options, 1);
  throw OutOfMemory(
      fmt::format("register: needs {} at once, {} of it in one buffer, but the budget on {} is {} in buffers of up to "
                  "{}; raise it{}",
                  readable_bytes(need.total), readable_bytes(need.largest), device.name, readable_bytes(memory.budget),
                  readable_bytes(largest), options.fit_memory ? "" : ", or set fit_memory to stop at a coarser level"));
}

AnyImage shrunk_by(int factor, const AnyImage& image, const Call& call) {
  AnyImage usable = computable(image, call);
  if (factor == 1) return usable;
  std::vector<int> factors;
  for (const std::int64_t size : image.grid().sizes())
    factors.push_back(static_cast<int>(std::clamp<std::int64_t>(size / 2, 1, factor)));
  return bin_shrink(usable, {.factor = factors}, call);
}

/// The images as they are registered.
struct RegisterInputs {
  AnyImage fixed;
  AnyImage moving;
  std::optional<AnyImage> fixed_mask{};
  std::optional<AnyImage> moving_mask{};
  AffineMap start{};
  Transform after{};  ///< Follows what is found.
};

RegisterInputs inputs_for(const AnyImage& fixed, const AnyImage& moving, const RegisterOptions& options,
                          const Call& call) {
  const int factor = shrinking_for(fixed, moving, options);
  if (factor > 1) {
    announce({Notice::Level::warning,
              fmt::format("register: to fit in memory, it stops at pixels {} times as wide", factor)},
             call);
  }
  RegisterInputs inputs{shrunk_by(factor, fixed, call), shrunk_by(factor, moving, call)};
  if (options.fixed_mask) inputs.fixed_mask = computable(*options.fixed_mask, call);
  if (options.moving_mask) inputs.moving_mask = computable(*options.moving_mask, call);
  const TransformChain initial = TransformChain::of(options.initial);
  if (initial.deformations.empty()) {
    inputs.start = initial.last;
    return inputs;
  }
  // An initial transform that is not linear is applied beforehand. What is found may take points beyond its ends.
  inputs.after = extended(options.initial, call);
  ResampleOptions onto{.transform = inputs.after,
                       .like = inputs.fixed.grid(),
                       .interpolation = Interpolation::nearest,
                       .default_value = 0,
                       .require_overlap = false};
  if (inputs.moving_mask) inputs.moving_mask = resample(*inputs.moving_mask, onto, call);
  onto.interpolation = Interpolation::linear;
  onto.default_value = NAN;
  inputs.moving = resample(in_float32(inputs.moving, call), onto, call);
  if (statistics(inputs.moving, call).count == 0)
    throw InvalidArgument("register: the images do not overlap at the start; give another initial transform");
  return inputs;
}

/// The map within the plane z = 0.
AffineMap flattened(AffineMap map) {
  map.matrix[2] = {0, 0, 1};
  map.matrix[0][2] = map.matrix[1][2] = map.offset[2] = 0;
  return map;
}

/// Gives both images values from about 0 to 1, and returns the factor by which the fixed one's have shrunk.
double normalize_both(const PyramidPair& images, Metric metric) {
  Survey own = images.fixed.survey();
  Survey other = images.moving.survey();
  if (metric == Metric::mean_squares) {
    own.low = other.low = std::min(own.low, other.low);
    own.high = other.high = std::max(own.high, other.high);
  }
  images.fixed.normalize(own.low, own.high);
  images.moving.normalize(other.low, other.high);
  return own.high - own.low;
}

Registration run_registration(const RegisterInputs& inputs, const RegisterOptions& options,
                              RegistrationLauncher& launcher, const Call& call) {
  const Grid& grid = inputs.fixed.grid();
  const WorkingSpace own = working_space(grid);
  const WorkingSpace other = working_space(inputs.moving.grid(), &own);
  RegistrationPyramid fixed(launcher, "register: the fixed", inputs.fixed, inputs.fixed_mask, own, call);
  RegistrationPyramid moving(launcher, "register: the moving", inputs.moving, inputs.moving_mask, other, call);
  const PyramidPair images{launcher, fixed, moving};
  const double range = normalize_both(images, options.metric);

  AffineMap start = other.to_physical.inverse() * inputs.start * own.to_physical;
  // Slices in planes of different directions begin with their axes aligned.
  if (own.axes == 2) start = std::abs(dot(start.matrix[2], {1, 1, 0})) > 1e-3 ? AffineMap() : flattened(start);
  const double linear_share = has_deformable_stage(options) ? 0.2 : 1;
  Registration result;
  const AffineMap linear = register_linear(images, start, options, {0, linear_share}, result.levels);
  result.transform =
      TransformChain{.axes = grid.axes(), .last = other.to_physical * linear * own.to_physical.inverse()}.transform();
  if (has_deformable_stage(options)) {
    const Deformed deformed = register_deformable(images, grid, linear, options, {linear_share, 1}, result.levels);
    result.transform = Transform::displacement_field(deformed.field).then(result.transform);
    result.overlap = deformed.overlap;
  } else {
    result.overlap = overlap_of(images, linear);
  }
  for (RegistrationLevel& level : result.levels)
    level.metric *= options.metric == Metric::mean_squares ? -range * range : 1;
  return result;
}

double least_jacobian_of(const Transform& transform, const AnyImage& fixed, bool is_composed, const Call& call) {
  const TransformChain chain = TransformChain::of(transform);
  const double linear = is_composed ? 1 : determinant(chain.last.matrix);
  if (chain.deformations.empty()) return linear;
  const AnyImage field =
      is_composed ? displacement_field(fixed.context(), transform, fixed.grid(), call) : chain.deformations[0].vectors;
  const Statistics found = statistics(jacobian_determinant(field, call), call);
  return std::min(linear * found.minimum, linear * found.maximum);
}

}  // namespace

std::vector<Option> detail::register_options(RegisterOptions& options) {
  return {
      {"metric",
       Choice(&options.metric, {"automatic", "mean_squares", "correlation", "local_correlation", "mutual_information"}),
       "How likeness is measured. Automatic is mutual information, and local correlation for the deformable stage"},
      {"fixed_mask", &options.fixed_mask, "Compare only where this is not 0 in the fixed image"},
      {"moving_mask", &options.moving_mask, "Compare only where this is not 0 in the moving image"},
      {"initial", &options.initial, "The transform to start from, which the result includes"},
      {"search", &options.search,
       "Try many shifts and rotations for the start [on, unless there is an initial transform]"},
      {"iterations",
       &options.iterations,
       "The most iterations at each deformable level, the finest last [100 at each that suits the image, and 20 at the "
       "finest]",
       false,
       {"from 0 to 10000", 0, 10000}},
      {"tolerance", &options.tolerance, "A deformable level ends when five iterations gain less than this share", false,
       finite_from_0},
      {"smoothness", &options.smoothness, "More gives a stiffer field", false, {"from 0.1 to 100", 0.1, 100}},
      {"fit_memory", &options.fit_memory, "Stop at the finest level that fits on the device", false, {}, only_on}};
}

Registration register_images(const AnyImage& fixed, const AnyImage& moving, const RegisterOptions& options,
                             const Call& call) {
  check_register_options(options);
  check_register_images(fixed, moving, options);
  const Call plain = plain_call(call);
  const RegisterInputs inputs = inputs_for(fixed, moving, options, plain);
  RegistrationLauncher launcher(fixed.context(), call);
  Registration result = run_registration(inputs, options, launcher, plain);
  result.transform = result.transform.then(inputs.after);
  result.least_jacobian = least_jacobian_of(result.transform, inputs.fixed, inputs.after.axes() != 0, plain);
  launcher.step().finish();
  return result;
}

}  // namespace clvox
