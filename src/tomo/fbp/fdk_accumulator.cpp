#include <algorithm>

#include "clvox/expr/evaluate.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "tomo/fbp/fdk.hpp"
#include "tomo/geometry/view_frame.hpp"
#include "tomo/preprocess/line_integrals.hpp"

namespace clvox {

using namespace detail;

struct detail::AccumulatorState {
  Grid stack;
  Plan plan;
  AnyImage volume;
  std::vector<bool> added;
  bool checks_views;
};

FdkAccumulator::FdkAccumulator(const Context& context, const Grid& detector, const Geometry& geometry,
                               const Grid& volume, const FdkOptions& options) {
  const Grid stack = stack_of_views(detector, static_cast<std::int64_t>(geometry.size()));
  // The Fourier method would transform all the slices for each batch.
  FdkOptions chosen = options;
  if (chosen.method == FdkMethod::automatic) chosen.method = FdkMethod::direct;
  state_ = std::make_shared<AccumulatorState>(AccumulatorState{
      stack, fdk_plan({stack}, geometry, volume, chosen, fdk_tuning_for(context)), AnyImage(context, {volume}),
      std::vector<bool>(geometry.size()), !options.line_integrals && !options.plain});
  assign(state_->volume, 0.0F);
}

void FdkAccumulator::add(const AnyImage& views, std::int64_t first_view, const Call& call) {
  auto& [stack, all, volume, added, checks_views] = *state_;
  const Region batch{{0, 0, first_view}, whole(views.grid()).size};
  require_scalar("fdk", views.info());
  if (batch.size[0] != stack.size(0) || batch.size[1] != stack.size(1) || first_view < 0 ||
      first_view > stack.size(2) - batch.size[2]) {
    throw InvalidArgument(fmt::format("fdk: a batch of {} from view {} does not fit a scan of {}",
                                      describe_size(views.grid()), first_view, describe_size(stack)));
  }
  const auto first = added.begin() + first_view;
  if (const auto twice = std::find(first, first + batch.size[2], true); twice != first + batch.size[2]) {
    throw InvalidArgument(fmt::format("fdk: view {} has been added before", twice - added.begin()));
  }
  const AnyImage rays = computable(views, call);
  if (checks_views) require_line_integrals("fdk", rays);

  Plan plan = all;
  plan.needs = [needs = all.needs, batch](int input, const Region& out) {
    return input == 0 ? needs(0, out).with(2, batch.start[2], batch.size[2]) : out;
  };
  plan.workload.steps *= static_cast<double>(batch.size[2]) / static_cast<double>(stack.size(2));
  plan.in_place = true;
  plan.enqueue = [enqueue = all.enqueue](Step& step) {
    if (!step.adds() && step.inputs()[1].buffer() != step.outputs()[0].buffer())
      step.copy(step.inputs()[1], step.outputs()[0]);
    step.set_adds(true);
    enqueue(step);
  };
  execute_pieces(plan, {Piece(rays.buffer(), {stack, rays.type()}, batch), Piece(volume)}, {Piece(volume)}, call);
  all.notices.clear();
  std::fill_n(first, batch.size[2], true);
}

std::int64_t FdkAccumulator::missing_views() const {
  return std::count(state_->added.begin(), state_->added.end(), false);
}

const AnyImage& FdkAccumulator::volume() const { return state_->volume; }

}  // namespace clvox
