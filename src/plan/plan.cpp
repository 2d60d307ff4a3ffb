#include "plan/plan.hpp"

#include <algorithm>
#include <cstdio>

#include "image/checks.hpp"
#include "runtime/buffer_state.hpp"
#include "runtime/internal.hpp"

namespace clvox::detail {
namespace {

void check_output(const Plan& plan, const ImageInfo& wanted, const AnyImage& given) {
  require_same_grid(plan.name, "the output image", given.grid(), "the result", wanted.grid);
  if (given.type() != wanted.type || given.components() != wanted.components) {
    throw InvalidArgument(fmt::format("{}: the output image's pixels are {} x {} but the result's are {} x {}",
                                      plan.name, given.components(), name_of(given.type()), wanted.components,
                                      name_of(wanted.type)));
  }
}

// The launches would refuse these too, but perhaps only after the first had written.
void check_usable(const Plan& plan, const Context& context, const Piece& image, Access access) {
  if (image.buffer().context() != context) {
    throw InvalidArgument(fmt::format("{}: runs in a context on {}, but an image belongs to another, on {}", plan.name,
                                      context.device().name, image.buffer().context().device().name));
  }
  require_support(plan.name, context, image.type());
  BufferState& buffer = *Internal::state(image.buffer());
  const std::scoped_lock lock(buffer.mutex);
  buffer.check_access(access, plan.name);
}

void announce(const Notice& notice, const Call& call) {
  if (call.notify) {
    call.notify(notice);
  } else if (notice.level == Notice::Level::warning) {
    fmt::print(stderr, "clvox: warning: {}\n", notice.text);
  }
}

}  // namespace

std::function<Region(int, const Region&)> halo(const Index& radius, const Grid& grid) {
  return [radius, bounds = whole(grid)](int, const Region& out) { return grown(out, radius, bounds); };
}

std::function<Region(int, const Region&)> needs_whole(const Grid& input) {
  return [all = whole(input)](int, const Region&) { return all; };
}

std::function<Region(const Region&)> widen_to_whole(const Grid& output) {
  return [all = whole(output)](const Region&) { return all; };
}

std::optional<PixelType> asked_type(const Call& call) { return call.out && !call.type ? call.out->type() : call.type; }

PixelType result_type(const Call& call, PixelType usual) { return asked_type(call).value_or(usual); }

void require_float_result(std::string_view caller, const Call& call) {
  if (const PixelType type = result_type(call, PixelType::float32); type != PixelType::float32) {
    throw InvalidArgument(fmt::format("{}: the result is float32 and cannot be {}", caller, name_of(type)));
  }
}

AnyImage execute(const Plan& plan, const Context& context, const std::vector<AnyImage>& inputs, const Call& call) {
  AnyImage output = call.out ? *call.out : AnyImage(context, plan.outputs.at(0));
  check_usable(plan, context, Piece(output), Access::overwrite);
  execute_into(plan, inputs, {output}, call);
  return output;
}

void execute_into(const Plan& plan, const std::vector<AnyImage>& inputs, const std::vector<AnyImage>& outputs,
                  const Call& call) {
  for (std::size_t i = 0; i < outputs.size(); ++i) check_output(plan, plan.outputs.at(i), outputs[i]);
  execute_pieces(plan, {inputs.begin(), inputs.end()}, {outputs.begin(), outputs.end()}, call);
}

void execute_pieces(const Plan& plan, const std::vector<Piece>& inputs, const std::vector<Piece>& outputs,
                    const Call& call) {
  const Context context = outputs.at(0).buffer().context();
  const Queue queue = call.queue.value_or(context.queue());
  queue_in(Internal::state(context), queue, plan.name);
  for (const Piece& input : inputs) check_usable(plan, context, input, Access::read);

  std::vector<Piece> targets;
  for (const Piece& output : outputs) {
    check_usable(plan, context, output, Access::overwrite);
    const auto shares = [&](const Piece& input) { return input.buffer() == output.buffer(); };
    const bool detour = !plan.in_place && std::any_of(inputs.begin(), inputs.end(), shares);
    targets.emplace_back(detour ? context.buffers().allocate(output.buffer().bytes()) : output.buffer(), output.info(),
                         output.region());
  }
  for (const Notice& notice : plan.notices) announce(notice, call);

  try {
    Step step(queue, inputs, targets, call.after, call.progress);
    step.reached(0);
    plan.enqueue(step);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (targets[i].buffer() != outputs[i].buffer()) outputs[i].buffer().copy_from(targets[i].buffer(), queue);
    }
    step.finish();
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(fmt::format("{}: {}", plan.name, error.what()));
  }
}

}  // namespace clvox::detail
