#include "clvox/tomo/projector.hpp"

#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "tomo/projectors/joseph.hpp"

namespace clvox {

using namespace detail;

namespace {

void apply_plan(const Plan& plan, const Grid& wanted, const AnyImage& input, const AnyImage& result, const Call& call) {
  require_same_grid(plan.name, "the input", input.grid(), "the operator's", wanted);
  require_scalar(plan.name, input.info());
  require(input.type() == PixelType::float32, plan.name + ": the input's pixel type", name_of(input.type()), "float32");
  execute_into(plan, {input}, {result}, call);
}

}  // namespace

AnyImage forward_project(const AnyImage& volume, const Geometry& geometry, const Grid& detector, const Call& call) {
  constexpr std::string_view name = "forward_project";
  require_float_result(name, call);
  require_scalar(name, volume.info());
  const auto scan = std::make_shared<JosephScan>(name, geometry, stack_of(name, detector, geometry), volume.grid());
  scan->require_crossed();
  const AnyImage voxels = computable(volume, call);
  return execute(forward_plan(scan, voxels.type()), volume.context(), {voxels}, call);
}

AnyImage back_project(const AnyImage& projections, const Geometry& geometry, const Grid& volume, const Call& call) {
  constexpr std::string_view name = "back_project";
  require_float_result(name, call);
  require_scalar(name, projections.info());
  const auto scan = std::make_shared<JosephScan>(name, geometry, projections.grid(), volume);
  scan->require_crossed();
  const AnyImage views = computable(projections, call);
  Plan plan = adjoint_plan(scan, views.type());
  plan.notices = scan->notices();
  return execute(plan, projections.context(), {views}, call);
}

struct Projector::Plans {
  Geometry geometry;
  ProjectorOptions options;
  Plan forward;
  Plan adjoint;
  std::optional<Plan> rough;
};

Projector::Projector(const Geometry& geometry, const Grid& projections, const Grid& volume,
                     const ProjectorOptions& options) {
  const auto scan = std::make_shared<JosephScan>("projector", geometry, projections, volume);
  plans_ = std::make_shared<const Plans>(
      Plans{geometry, options, forward_plan(scan, PixelType::float32), adjoint_plan(scan, PixelType::float32),
            options.voxel_driven ? voxel_driven_plan(geometry, projections, volume) : std::nullopt});
}

const Geometry& Projector::geometry() const { return plans_->geometry; }

const ProjectorOptions& Projector::options() const { return plans_->options; }

Grid Projector::domain() const { return plans_->adjoint.outputs[0].grid; }

Grid Projector::range() const { return plans_->forward.outputs[0].grid; }

void Projector::apply(const AnyImage& x, const AnyImage& result, const Call& call) const {
  apply_plan(plans_->forward, domain(), x, result, call);
}

void Projector::apply_adjoint(const AnyImage& y, const AnyImage& result, const Call& call) const {
  apply_plan(plans_->adjoint, range(), y, result, call);
}

void Projector::apply_rough_adjoint(const AnyImage& y, const AnyImage& result, const Call& call) const {
  apply_plan(plans_->rough ? *plans_->rough : plans_->adjoint, range(), y, result, call);
}

std::unique_ptr<LinearOperator> Projector::subset(std::int64_t first, std::int64_t step) const {
  const Grid all = range();
  if (all.axes() != 3) return nullptr;
  require(first >= 0 && first < all.size(2), "projector: a subset's first view", first, "one of the scan's");
  require(step >= 1, "projector: a subset's step", step, "at least 1");
  std::vector<std::size_t> views;
  for (std::int64_t i = 0; i <= (all.size(2) - 1 - first) / step; ++i) views.push_back(first + i * step);
  return std::make_unique<Projector>(plans_->geometry.subset(views),
                                     Grid({all.size(0), all.size(1), std::ssize(views)}, all.options()), domain(),
                                     plans_->options);
}

}  // namespace clvox
