// Executing a graph: checking its images, and choosing between one step, tiles and passes.

#include <algorithm>

#include "base/text.hpp"
#include "image/checks.hpp"
#include "plan/passes.hpp"
#include "plan/pipeline.hpp"
#include "runtime/device_query.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/buffer_state.hpp"

namespace clvox::detail {
namespace {

// Below this size, using several devices costs more in transfers than it saves. So it does for a plan with passes.
constexpr std::uint64_t least_shared_bytes = 1 << 20;

// An input below this size is uploaded in one go, before the kernels start.
constexpr std::uint64_t least_overlapped_bytes = 64 << 20;
// The least size of a part of an overlapped upload, since smaller ones do not reach the bus's rate. Each part goes over
// all the outputs again, so it is also at least a quarter of their size.
constexpr std::uint64_t least_part_bytes = 320 << 20;
constexpr std::int64_t most_parts = 12;

BufferState& state_of(const Piece& piece) { return *Internal::state(piece.buffer()); }

void check_output(const Plan& plan, const ImageInfo& wanted, const AnyImage& given) {
  require_same_grid(plan.name, "the output image", given.grid(), "the result", wanted.grid);
  if (given.type() != wanted.type || given.components() != wanted.components) {
    throw InvalidArgument(fmt::format("{}: the output image's pixels are {} x {} but the result's are {} x {}",
                                      plan.name, given.components(), name_of(given.type()), wanted.components,
                                      name_of(wanted.type)));
  }
}

/// What a device has left for one operation. Tiles leave a fifth of the card to the driver and the desktop.
std::uint64_t free_memory(ContextState& context, bool for_tiles) {
  const Pool::Stats pool = context.device_pool.stats();
  const std::uint64_t usable = std::min(pool.budget - pool.budget / Pool::budget_per_spare,
                                        for_tiles ? context.device.memory / 5 * 4 : pool.budget);
  const std::uint64_t left = usable - std::min(usable, pool.in_use);
  const auto on_card = free_card_memory(context.device);
  return on_card ? std::min(left, (*on_card + pool.cached) / 5 * (for_tiles ? 4 : 5)) : left;
}

class Execution {
 public:
  Execution(const GraphRoot& root, const Context& context, const std::vector<Piece>& outputs, const Call& call)
      : root_(root),
        name_(root.plan.name),
        context_(context),
        outputs_(outputs),
        call_(call),
        queue_(call.queue.value_or(context.queue())),
        leaves_(root.leaves()) {
    queue_in(Internal::state(context), queue_, name_);
    for (const Piece* leaf : leaves_) admit(*leaf, Access::read);
    for (const Piece& output : outputs) admit(output, Access::overwrite);
  }

  void run() {
    const std::vector<const Plan*> plans = root_.plans();
    if (std::ranges::any_of(plans, [](const Plan* plan) { return !plan->enqueue; })) {
      const LastPass last = run_required_passes(root_, context_, call_);
      return Execution({last.plan, last.inputs}, context_, outputs_, last.call).run();
    }
    for (const Plan* plan : plans) {
      require_within_time_limit(plan->name, plan->workload, context_);
      watch_if_long(plan->workload, context_, call_);
    }
    for (const Plan* plan : plans) {
      for (const Notice& notice : plan->notices) announce(notice, call_);
    }
    compute();
    for (const Plan* plan : plans) {
      if (!plan->findings) continue;
      for (const Notice& notice : plan->findings()) announce(notice, call_);
    }
  }

 private:
  void compute() {
    try {
      const bool shared =
          !Internal::state(context_)->partners.empty() && image_bytes_ >= least_shared_bytes && !root_.plan.passes;
      const bool holdable = largest_image_ <= context_.device().largest_buffer;
      const bool resident = holdable && !stored_;
      if (resident && !shared && make_room_for_whole() && try_whole()) return;
      if (run_in_tiles()) return;
      // A plan's scratch is only a bound, so the work may fit after all.
      const bool in_passes = has_passes(root_, region());
      if (holdable && (!in_passes || trying_costs_little()) && try_whole()) return;
      if (!in_passes) refuse();
    } catch (const OutOfMemory& error) {
      throw OutOfMemory(fmt::format("{}: {}", name_, error.what()));
    }
    const LastPass last = run_earlier_passes(root_, region(), context_, call_);
    Execution({last.plan, last.inputs}, context_, outputs_, last.call).run();
  }

  const Region& region() const { return outputs_[0].region(); }

  // Checks that an image can be used, and counts its bytes. A launch would refuse it too, but perhaps only after an
  // earlier launch had written.
  void admit(const Piece& image, Access access) {
    BufferState& buffer = state_of(image);
    if (buffer.context != Internal::state(context_)) {
      throw InvalidArgument(fmt::format("{}: runs in a context on {}, but an image belongs to another, on {}", name_,
                                        context_.device().name, buffer.context->device.name));
    }
    require_support(name_, context_, image.type());
    const std::scoped_lock lock(buffer.mutex);
    buffer.check_access(access, name_);
    if (access == Access::overwrite && buffer.sink) sink_ = buffer.sink;
    stored_ |= access == Access::read ? buffer.source != nullptr : buffer.sink != nullptr;
    if (std::find(images_.begin(), images_.end(), &buffer) != images_.end()) return;
    images_.push_back(&buffer);
    image_bytes_ += buffer.bytes;
    largest_image_ = std::max(largest_image_, buffer.bytes);
    if (!buffer.device) absent_bytes_ += buffer.bytes;
  }

  bool is_input(const Piece& output) const {
    return std::any_of(leaves_.begin(), leaves_.end(),
                       [&](const Piece* leaf) { return leaf->buffer() == output.buffer(); });
  }

  bool needs_temporary(const Piece& output) const { return !root_.plan.in_place && is_input(output); }

  bool make_room_for_whole() const {
    const MemoryEstimate estimate = estimate_for(root_, region(), 1);
    // A single plan's peak includes its images, which are counted here already. In a graph they come on top of the
    // peak, since they stay on the device while the other plans run.
    const auto counted = root_.plans().size() == 1 ? static_cast<std::uint64_t>(estimate.loaded) + estimate.outputs : 0;
    std::uint64_t more = absent_bytes_ + estimate.peak - std::min(estimate.peak, counted);
    for (const Piece& output : outputs_) more += needs_temporary(output) ? output.buffer().bytes() : 0;
    const ContextPtr& state = Internal::state(context_);
    if (estimate.largest > state->device.largest_buffer) return false;
    if (more <= free_memory(*state, false)) return true;
    const std::uint64_t budget = state->device_pool.stats().budget;
    if (more + image_bytes_ - absent_bytes_ > budget) return false;
    make_room(state, more + budget / Pool::budget_per_spare, images_);
    return more <= free_memory(*state, false);
  }

  bool spoils_inputs() const {
    const auto spoilt = [&](const Piece& output) { return root_.plan.in_place && is_input(output); };
    return std::any_of(outputs_.begin(), outputs_.end(), spoilt);
  }

  bool trying_costs_little() const {
    return !stored_ && !spoils_inputs() && image_bytes_ <= context_.buffers().stats().budget;
  }

  /// Runs the graph as one step. It returns false if memory ran out after all, and the inputs are still intact.
  bool try_whole() const {
    try {
      upload_can_overlap() ? run_while_uploading() : run_whole();
      return true;
    } catch (const OutOfMemory&) {
      if (spoils_inputs()) throw;
      return false;
    }
  }

  /// Whether this is a long sum over a large image in ordinary host memory, whose upload would block the thread anyway.
  bool upload_can_overlap() const {
    if (!root_.plan.sum_axis || !root_.plan.effort || root_.inputs.size() != 1 || root_.inputs[0].piece() == nullptr ||
        stored_ || is_input(outputs_[0])) {
      return false;
    }
    BufferState& input = state_of(*leaves_[0]);
    const std::scoped_lock lock(input.mutex);
    return input.bytes >= least_overlapped_bytes && input.current == Current::host && !input.pinned &&
           !input.exposed() && !input.context->zero_copy && !input.context->timeline.awaits_application();
  }

  void run_while_uploading() const {
    const MemoryEstimate estimate = estimate_for(root_, region(), 1);
    const auto parts =
        static_cast<std::int64_t>(estimate.largest_load / std::max(least_part_bytes, estimate.outputs / 4));
    run_overlapping_upload(root_, outputs_, std::clamp<std::int64_t>(parts, 2, most_parts), queue_, call_);
  }

  std::vector<Piece> with_temporaries(const std::function<bool(const Piece&)>& takes_one) const {
    std::vector<Piece> targets = outputs_;
    for (Piece& target : targets) {
      if (takes_one(target))
        target = {context_.buffers().allocate(target.buffer().bytes()), target.info(), target.region()};
    }
    return targets;
  }

  void run_whole() const {
    const Timeline::Batch batch(Internal::state(context_)->timeline);
    const std::vector<Piece> targets = with_temporaries([&](const Piece& output) { return needs_temporary(output); });
    Step all(queue_, {}, {}, call_.after, call_.progress);
    all.reached(0);
    enqueue_graph(root_, targets, all);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (targets[i].buffer() != outputs_[i].buffer()) outputs_[i].buffer().copy_from(targets[i].buffer(), queue_);
    }
    all.finish();
  }

  std::vector<Context> devices() const {
    std::vector<Context> all{context_};
    for (const ContextPtr& partner : Internal::state(context_)->partners) {
      // The plans chose between float and double for the first device, so a partner must have doubles if they use them.
      if (partner->device.has_doubles || !context_.device().has_doubles || !uses_doubles())
        all.push_back(Internal::make_context(partner));
    }
    return all;
  }

  bool uses_doubles() const {
    const auto is_double = [](const Piece& piece) { return piece.type() == PixelType::float64; };
    return std::any_of(outputs_.begin(), outputs_.end(), is_double) ||
           std::any_of(leaves_.begin(), leaves_.end(), [&](const Piece* leaf) { return is_double(*leaf); });
  }

  Limits limits_of(const std::vector<Context>& all) const {
    Limits limits{UINT64_MAX, UINT64_MAX, static_cast<int>(all.size())};
    if (const TileSharing* sharing = sink_ ? sink_->sharing() : nullptr) limits.workers *= sharing->processes();
    if (const auto chunking = sink_ ? sink_->chunking() : std::nullopt) limits.chunk = chunking->chunk;
    for (const Context& device : all) {
      limits.memory = std::min(limits.memory, free_memory(*Internal::state(device), true));
      limits.largest_buffer = std::min(limits.largest_buffer, device.device().largest_buffer);
    }
    return limits;
  }

  bool run_in_tiles() const {
    const std::vector<Context> all = devices();
    const ContextPtr& state = Internal::state(context_);
    make_room(state, state->device_pool.stats().budget, {});
    const auto tiling = best_tiling(root_, region(), limits_of(all));
    if (!tiling || passes_are_better(root_, *tiling)) return false;

    // A tile may replace its own pixels, but not those that another tile has yet to read.
    const std::vector<Piece> targets =
        with_temporaries([&](const Piece& output) { return is_input(output) && !is_pointwise(*tiling); });
    run_tiles(root_, targets, *tiling, all, call_);
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (targets[i].buffer() != outputs_[i].buffer()) copy_on_host(targets[i].buffer(), outputs_[i].buffer());
    }
    return true;
  }

  bool is_pointwise(const Tiling& tiling) const {
    if (root_.plans().size() != 1 || !root_.plan.in_place) return false;
    for (const std::int64_t number : {std::int64_t{0}, tiling.count() / 2, tiling.count() - 1}) {
      for (int i = 0; i < std::ssize(root_.inputs); ++i) {
        const auto is_this = [&](const Piece& output) { return output.buffer() == leaves_[i]->buffer(); };
        if (std::any_of(outputs_.begin(), outputs_.end(), is_this) &&
            root_.plan.needs(i, tiling.at(number)) != tiling.at(number))
          return false;
      }
    }
    return true;
  }

  [[noreturn]] void refuse() const {
    const DeviceInfo& device = context_.device();
    const MemoryStats memory = context_.buffers().stats();
    const std::uint64_t least = least_memory(root_, region());
    if (least <= free_memory(*Internal::state(context_), true)) {
      throw OutOfMemory(fmt::format("needs {} at once, which {} does not give in buffers of at most {}; crop the image",
                                    readable_bytes(least), device.name, readable_bytes(device.largest_buffer)));
    }
    if (const auto on_card = free_card_memory(device); on_card && *on_card < least && least < memory.budget) {
      throw OutOfMemory(fmt::format("needs {} at once but {} has {} free; close other programs or crop the image",
                                    readable_bytes(least), device.product, readable_bytes(*on_card)));
    }
    throw OutOfMemory(fmt::format("needs {} at once but the budget on {} is {}; raise it or crop the image",
                                  readable_bytes(least + least / (Pool::budget_per_spare - 1)), device.name,
                                  readable_bytes(memory.budget)));
  }

  const GraphRoot& root_;
  const std::string& name_;
  const Context& context_;
  const std::vector<Piece>& outputs_;
  Call call_;
  const Queue queue_;
  const std::vector<const Piece*> leaves_;
  std::vector<const BufferState*> images_;
  std::uint64_t image_bytes_{};
  std::uint64_t absent_bytes_{};  ///< Of the images that the device does not hold.
  std::uint64_t largest_image_{};
  bool stored_{};  ///< An image is in a file, or goes to one.
  std::shared_ptr<Store> sink_;
};

AnyImage execute_root(const GraphRoot& root, const Context& context, const Call& call) {
  ImageInfo result = root.inputs.empty() ? root.plan.outputs.at(0) : result_of(root.plan, root.inputs[0].info());
  if (call.out) {
    check_output(root.plan, result, *call.out);
    result.grid = call.out->grid();
  }
  AnyImage output = call.out ? AnyImage(call.out->buffer(), result) : AnyImage(context, result);
  Execution(root, context, {Piece(output)}, call).run();
  return output;
}

}  // namespace

AnyImage execute(const Plan& plan, const Context& context, const std::vector<AnyImage>& inputs, const Call& call) {
  return execute_root({plan, {inputs.begin(), inputs.end()}}, context, call);
}

AnyImage execute(const Graph& graph, const Context& context, const Call& call) {
  if (graph.plan() != nullptr) return execute_root(root_of(graph), context, call);
  if (!call.out) return {graph.piece()->buffer(), graph.info()};
  return execute_root({copy_plan(graph.info()), {graph}}, context, call);
}

void execute_into(const Plan& plan, const std::vector<AnyImage>& inputs, const std::vector<AnyImage>& outputs,
                  const Call& call) {
  for (std::size_t i = 0; i < outputs.size(); ++i) check_output(plan, plan.outputs.at(i), outputs[i]);
  execute_pieces(plan, {inputs.begin(), inputs.end()}, {outputs.begin(), outputs.end()}, call);
}

void execute_pieces(const Plan& plan, const std::vector<Piece>& inputs, const std::vector<Piece>& outputs,
                    const Call& call) {
  Execution({plan, {inputs.begin(), inputs.end()}}, outputs.at(0).buffer().context(), outputs, call).run();
}

}  // namespace clvox::detail
