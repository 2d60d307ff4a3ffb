#include "tomo/solvers/problem.hpp"

#include <algorithm>
#include <cmath>
#include <typeinfo>
#include <utility>

#include "clvox/filters/statistics.hpp"
#include "clvox/tomo/projector.hpp"
#include "engines/reduction/reduction.hpp"
#include "engines/sampling/pixel_moves.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "plan/iterate.hpp"
#include "tomo/preprocess/line_integrals.hpp"
#include "tomo/projectors/joseph_scan.hpp"
#include "tomo/solvers/first_guess.hpp"

namespace clvox::detail {
namespace {

void check_problem(const std::string& name, const LinearOperator& system, const AnyImage& data,
                   const SolverOptions& options, const Call& call) {
  require_float_result(name, call);
  if (options.iterations) require(*options.iterations >= 1, name + ": iterations", *options.iterations, "at least 1");
  require(options.tolerance >= 0 && std::isfinite(options.tolerance), name + ": tolerance", options.tolerance,
          "finite and at least 0");
  const auto check = [&](std::string_view what, const std::optional<AnyImage>& image, bool on_range) {
    if (!image) return;
    require_same_grid(name, what, image->grid(), on_range ? "the operator's range" : "the operator's domain",
                      on_range ? system.range() : system.domain());
    require(image->components() == 1, fmt::format("{}: the number of components of {}", name, what),
            image->components(), "1");
    require_support(name, data.context(), image->type());
    if (image->context() != data.context()) {
      throw InvalidArgument(fmt::format("{}: {} and the data belong to different contexts", name, what));
    }
  };
  check("the data image", data, true);
  check("the weight image", options.weights, true);
  check("the start image", options.start, false);
  check("the mask", options.mask, false);
  check("the output image", call.out, false);
}

VectorAlgebra algebra_for(const AnyImage& x, int volumes, const AnyImage& data) {
  constexpr int stacks = 5;  // With the data and the weights.
  const std::uint64_t volume = x.info().bytes();
  const std::uint64_t stack = ImageInfo{data.grid()}.bytes();
  const std::uint64_t largest = std::max(volume, stack);  // dot_product() takes one more of these.
  return {x.context(), volumes * volume + stacks * stack + largest, largest};
}

}  // namespace

Expr weighted(const Expr& value, const std::optional<AnyImage>& weights) {
  return weights ? where(*weights > 0, sqrt(cast<float>(*weights)) * value, 0.0) : value;
}

AnyImage slices_of(const AnyImage& image, std::int64_t first, std::int64_t step, const Grid& grid, const Call& call) {
  if (step == 1 && first == 0) return {image.buffer(), {grid, image.type()}};
  PixelMoves moves;
  moves.first.at(grid.axes() - 1) = first;
  moves.step.at(grid.axes() - 1) = step;
  return execute(moves_plan("subset", moves, image.info(), grid), image.context(), {image}, call);
}

Problem::Problem(const SolverTraits& solver, const LinearOperator& system, const AnyImage& data,
                 const SolverOptions& options, const Call& call)
    : name_(solver.name),
      requested_(system),
      data_(data),
      options_(options),
      outer_(call),
      inner_(inner_call()),
      iterations_(options.iterations.value_or(solver.default_iterations * (options.tolerance > 0 ? 5 : 1))),
      x_(set_up()),
      algebra_(algebra_for(x_, solver.volumes, data_)) {
  set(x_, options_.start ? allowed(cast<float>(*options_.start)) : 0.0);
  options_.start.reset();
}

Call Problem::inner_call() {
  Call inner{.queue = outer_.queue, .after = outer_.after};
  if (outer_.progress) inner.progress = [this](double) { return outer_.progress(progress_); };
  // An operator would say the same at every call.
  inner.notify = [this, said = std::make_shared<std::vector<std::string>>()](const Notice& notice) {
    if (std::find(said->begin(), said->end(), notice.text) != said->end()) return;
    said->push_back(notice.text);
    announce(notice, outer_);
  };
  return inner;
}

AnyImage Problem::set_up() {
  data_ = computable(data_, inner_);
  for (std::optional<AnyImage>* image : {&options_.weights, &options_.start, &options_.mask})
    *image = computable(*image, inner_);
  check_problem(name_, requested_, data_, options_, outer_);
  const auto* projector = dynamic_cast<const Projector*>(&requested_);
  if (projector != nullptr && !options_.line_integrals && !options_.plain) require_line_integrals(name_, data_);
  leave_out_what_is_not_finite();
  if (projector != nullptr) {
    // What a derived class does to the rays cannot be done on another grid.
    const bool extends = !options_.plain && typeid(requested_) == typeid(Projector);
    if (extends) extension_ = extension_for(name_, *projector, data_, options_.weights, inner_);
    require_in_time(extension_.projector ? *extension_.projector : *projector);
    if (extension_.projector) extend_images();
    if (!extends || extension_.keeps_faces) warn_of_unmodelled_matter();
  }
  const std::optional<AnyImage>& out = outer_.out;
  const auto is_out = [&](const std::optional<AnyImage>& image) { return image && image->buffer() == out->buffer(); };
  const bool in_out = out && !extension_.projector && out->type() == PixelType::float32 && !is_out(data_) &&
                      !is_out(options_.weights) && !is_out(options_.mask);
  return in_out ? *out : new_image(system().domain());
}

void Problem::leave_out_what_is_not_finite() {
  if (!is_floating(data_.type())) return;
  const AnyImage finite = evaluate(isfinite(data_), inner_);
  if (extremes(finite, inner_).first > 0) return;
  options_.weights = options_.weights ? evaluate(where(finite, cast<float>(*options_.weights), 0.0), inner_) : finite;
}

void Problem::extend_images() {
  const Grid volume = system().domain();
  inner_.notify(
      {Notice::Level::info, fmt::format("{}: the object reaches beyond the volume, so {} voxels are solved for", name_,
                                        describe_size(volume))});
  const auto in_rows = [&](const AnyImage& image) {
    return part_from(image, {0, extension_.first_row, 0}, system().range(), inner_);
  };
  data_ = in_rows(data_);
  if (options_.weights) options_.weights = in_rows(*options_.weights);
  const auto [x, y, z] = extension_.first_voxel;
  for (std::optional<AnyImage>* image : {&options_.start, &options_.mask}) {
    if (*image) *image = part_from(**image, {-x, -y, -z}, volume, inner_);
  }
  if (!options_.start) options_.start = first_guess(extension_, data_, options_, inner_);
}

void Problem::require_in_time(const Projector& projector) const {
  constexpr double projections_per_iteration = 3;  // The adjoint counts as two.
  const Grid volume = projector.domain();
  const Workload once = JosephScan(name_, projector.geometry(), projector.range(), volume).workload();
  require_within_time_limit(
      name_,
      {once.steps * projections_per_iteration * iterations_,
       fmt::format("it runs {} iterations on {} voxels{}: use fewer iterations or larger voxels, or bin the detector",
                   iterations_, describe_size(volume), extension_.projector ? ", which is what the object takes" : "")},
      data_.context());
}

// A few views tell whether the rays that miss the volume, or only graze it, have met anything.
void Problem::warn_of_unmodelled_matter() const {
  const std::int64_t step = divide_up(data_.grid().size(2), 8);
  const auto few = system().subset(0, step);
  if (!few) return;
  const AnyImage lengths = new_image(few->range());
  const AnyImage ones = new_image(few->domain());
  set(ones, 1.0);
  Call quiet = inner_;
  quiet.notify = [](const Notice&) {};
  few->apply(ones, lengths, quiet);
  const double short_length = statistics(lengths, inner_).maximum / 20;

  const AnyImage data = slices_of(data_, 0, step, few->range(), inner_);
  const Expr counts = options_.weights ? slices_of(*options_.weights, 0, step, few->range(), inner_) > 0 : Expr(1);
  const auto mean_where = [&](double above, double up_to) {
    const auto sum = [&](double per_value, double per_ray) {
      const Expr chosen = counts && lengths > above && lengths <= up_to;
      return statistics(evaluate(where(chosen, cast<float>(data) * per_value + per_ray, 0.0), inner_), inner_).sum;
    };
    return sum(1, 0) / sum(0, 1);
  };
  const double share = mean_where(-1, short_length) / mean_where(short_length, INFINITY);
  if (short_length == 0) {
    inner_.notify({Notice::Level::warning, name_ + ": the rays miss the volume; check its origin and the geometry"});
  } else if (share > 0.1) {
    inner_.notify(
        {Notice::Level::warning,
         fmt::format("{}: rays that miss the volume show {:.0f}% of the others' attenuation, so there is matter "
                     "outside it, which will brighten its edges; make the volume cover the object",
                     name_, 100 * share)});
  }
}

void Problem::find_residual(const AnyImage& residual) const {
  system().apply(x_, residual, inner_);
  set(residual, weighted(cast<float>(data_) - residual, options_.weights));
}

void Problem::weigh(const AnyImage& values) const {
  if (options_.weights) set(values, weighted(values, options_.weights));
}

Expr Problem::masked(const Expr& change) const { return options_.mask ? where(*options_.mask, change, 0.0) : change; }

Expr Problem::allowed(const Expr& value) const { return options_.nonnegative ? maximum(value, 0.0) : value; }

void Problem::iterate(const std::function<void()>& body, const std::function<double()>& squares, SolverState state) {
  constexpr double calm_iterations = 3;
  double done = 0;
  double residual = 0;
  double calm = 0;  // How many iterations in a row have hardly changed the residual.
  state.images.push_back(&x_);
  state.numbers.insert(state.numbers.end(), {&done, &residual, &calm});
  Checkpoint checkpoint(name_, options_.checkpoint, std::move(state), inner_);
  if (checkpoint.restore())
    inner_.notify({Notice::Level::info, fmt::format("{}: resuming after iteration {}", name_, done)});

  const auto go_on = [&](int /*since_resuming*/) {
    progress_ = ++done / iterations_;
    if (options_.monitor || options_.tolerance > 0) {
      const double before = std::exchange(residual, std::sqrt(squares()));
      calm = done > 1 && std::abs(residual - before) <= options_.tolerance * before ? calm + 1 : 0;
    }
    if (options_.monitor && !options_.monitor({static_cast<int>(done), residual, requested_part(inner_)})) return false;
    if (options_.tolerance > 0 && calm >= calm_iterations) {
      inner_.notify(
          {Notice::Level::info, fmt::format("{}: the residual has levelled off after {} iterations", name_, done)});
      return false;
    }
    if (done < iterations_) checkpoint.save_if_due();
    return true;
  };
  detail::iterate({.limit = iterations_ - static_cast<int>(done), .monitor = go_on},
                  [&](const CurrentIteration&) { body(); });
}

AnyImage Problem::requested_part(const Call& call) const {
  return extension_.projector ? part_from(x_, extension_.first_voxel, requested_grid(), call) : x_;
}

AnyImage Problem::finish() const {
  const Call last{.queue = outer_.queue};
  const AnyImage part = requested_part(last);
  if (outer_.out && outer_.out->buffer() != part.buffer()) assign(*outer_.out, part, last);
  const AnyImage& result = outer_.out ? *outer_.out : part;
  if (outer_.progress) {
    result.wait();
    outer_.progress(1);
  }
  return result;
}

}  // namespace clvox::detail
