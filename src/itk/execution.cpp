#include "itk/execution.hpp"

#include <algorithm>
#include <cstring>

#include "engines/sampling/pixel_moves.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/buffer_state.hpp"

namespace clvox_itk::detail {

using clvox::Buffer;
using clvox::detail::bytes_of;

namespace {

/// The least part of `buffered` that holds `needed` and lies in memory without gaps.
Region enclosing_slab(const Region& buffered, Region needed) {
  int outermost = 2;
  while (outermost > 0 && needed.size.at(outermost) == 1) --outermost;
  for (int axis = 0; axis < outermost; ++axis) {
    needed = needed.with(axis, buffered.start.at(axis), buffered.size.at(axis));
  }
  return needed;
}

Piece cut(const Piece& piece, const Region& region, const clvox::Queue& queue) {
  if (piece.region() == region) return piece;
  Piece part(queue.context().buffers().allocate(bytes_of(piece.info(), region)), piece.info(), region);
  execute_pieces(identity_plan(piece.info()), {piece}, {part}, {.queue = queue});
  return part;
}

}  // namespace

clvox::AnyImage image_of(const Piece& piece) { return {piece.buffer(), part_of(piece.info(), piece.region())}; }

Images images_of(const std::vector<Piece>& pieces) {
  Images images;
  for (const Piece& piece : pieces) images.push_back(image_of(piece));
  return images;
}

Plan identity_plan(const clvox::ImageInfo& image) { return clvox::detail::moves_plan("crop", {}, image, image.grid); }

void compute(Job::State& job, std::vector<Piece> inputs, const std::vector<Piece>& outputs, const Region& out,
             const clvox::Call& call) {
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = cut(inputs[i], job.needs(i, out), *call.queue);
  if (job.inspection) job.inspection(image_of(inputs.at(0)), beside(call));
  if (job.function) {
    clvox::Call into = call;
    if (!outputs.empty()) into.out = image_of(outputs[0]);
    job.function(images_of(inputs), images_of(outputs), into);
    return;
  }
  if (job.bound && job.bound->further_inputs) {
    for (const clvox::AnyImage& image : job.bound->further_inputs()) {
      inputs.push_back(cut(Piece(image), job.needs(inputs.size(), out), *call.queue));
    }
  }
  execute_pieces(*job.plan, inputs, outputs, call);
}

Execution::Execution(Job::State& job, const Region& out, ReportRow& row)
    : job_(job), context_(job.queue().context()), out_(out), row_(row), fits_(fits()) {}

bool Execution::fits(double growth) const {
  std::uint64_t total = job_.plan && job_.plan->scratch ? job_.plan->scratch(out_) : 0;
  std::uint64_t largest = 0;
  const auto add = [&](const Operand& operand, const Region& region, bool is_new) {
    largest = std::max(largest, bytes_of(operand.info, region));
    if (is_new) total += bytes_of(operand.info, region);
  };
  for (std::size_t i = 0; i < job_.inputs.size(); ++i) {
    const Residence* residence = residence_of(job_.inputs[i].image());
    add(job_.inputs[i], job_.needs(i, out_), residence == nullptr || !residence->on_device());
  }
  for (const Operand& output : job_.outputs) add(output, job_.function ? output.whole() : out_, true);
  const clvox::MemoryStats memory = context_.buffers().stats();
  const auto within = [&](std::uint64_t bytes, std::uint64_t limit) {
    return growth * static_cast<double>(bytes) <= static_cast<double>(limit);
  };
  return within(total, memory.budget - std::min(memory.budget, memory.in_use)) &&
         within(largest, context_.device().largest_buffer);
}

bool Execution::wrote_host_memory() const {
  return std::ranges::any_of(
      wrapped_, [](const auto& entry) { return clvox::detail::Internal::state(entry.second)->version != 0; });
}

template <class Pointer>
Buffer Execution::wrapped(Pointer pixels, std::uint64_t bytes) {
  return wrapped_.try_emplace({pixels, bytes}, context_.buffers().wrap(pixels, bytes)).first->second;
}

Piece Execution::host_slab(const Operand& input, const Region& needed) {
  const Region buffered = buffered_region(input.image());
  const Region slab = enclosing_slab(buffered, needed);
  const auto* pixels = static_cast<const std::byte*>(input.pixels.data(input.image()));
  require(pixels != nullptr, "an input is not allocated");
  const void* first = pixels + buffered.offset(slab.start) * bytes_of(input.info, {});
  const std::uint64_t bytes = bytes_of(input.info, slab);

  // A device that shares the host's memory uses only aligned slabs in place. If some are not, all are copied, so that
  // the first chunk already takes the block for that.
  const Region layer = buffered.with(input.info.grid.axes() - 1, 0, 1);
  if (clvox::detail::Internal::state(context_)->zero_copy && fits_ && slab != buffered &&
      bytes_of(input.info, layer) % 16 != 0) {
    const Buffer aligned = context_.buffers().allocate(bytes);
    std::memcpy(aligned.overwrite().data(), first, bytes);
    return {aligned, input.info, slab};
  }
  return {wrapped(first, bytes), input.info, slab};
}

Piece Execution::input_piece(const Operand& input, const Region& needed) {
  const Region buffered = buffered_region(input.image());
  require(buffered.contains(needed), "an input does not hold the region that was requested of it");
  if (const Residence* residence = residence_of(input.image())) {
    const auto held = residence->device_pixels();
    if (held && held->context() == context_ && held->bytes() == bytes_of(input.info, buffered)) {
      return {*held, input.info, buffered};
    }
  }
  // It is uploaded at every run: a write by the CPU leaves no trace, not even a modified time.
  const Piece slab = host_slab(input, needed);
  if (slab.buffer().current() == clvox::Current::host) {
    const Stopwatch watch;
    if (fits_ && context_.devices().size() == 1) slab.buffer().upload(job_.queue()).wait();
    row_.transfer_seconds += watch.seconds();
    ++row_.uploads;
  }
  return slab;
}

void Execution::run(const std::vector<bool>& stay, double growth, const char* maker, const clvox::Call& call) {
  // The outputs come first, so that memory that is also an input is wrapped as writable.
  std::vector<Piece> outputs;
  for (std::size_t i = 0; i < job_.outputs.size(); ++i) {
    const Operand& output = job_.outputs[i];
    const auto [info, region] = job_.made(i, out_);
    const std::uint64_t bytes = bytes_of(info, region);
    if (stay[i]) {
      output.image().Initialize();
      outputs.emplace_back(context_.buffers().allocate(bytes), info, region);
      continue;
    }
    Residence& residence = *residence_of(output.image());
    residence.drop();
    set_buffered_region(output.image(), region);
    outputs.emplace_back(wrapped(residence.allocate_host(growth), bytes), info, region);
  }
  std::vector<Piece> inputs;
  inputs.reserve(job_.inputs.size());
  for (std::size_t i = 0; i < job_.inputs.size(); ++i)
    inputs.push_back(input_piece(job_.inputs[i], job_.needs(i, out_)));

  if (job_.prepare) job_.prepare(out_);
  compute(job_, std::move(inputs), outputs, out_, call);

  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Buffer& buffer = outputs[i].buffer();
    itk::DataObject& image = job_.outputs[i].image();
    buffer.ready().wait();
    if (stay[i]) {
      set_buffered_region(image, outputs[i].region());
      residence_of(image)->keep(buffer, maker);
    } else {
      const Stopwatch watch;
      buffer.read().close();
      row_.transfer_seconds += watch.seconds();
      ++row_.downloads;
    }
  }
}

}  // namespace clvox_itk::detail
