#include "clvox/itk/detail/driver.hpp"

#include <fmt/core.h>
#include <itkMultiThreaderBase.h>
#include <itkOutputWindow.h>

#include <cstring>

#include "clvox/itk/settings.hpp"
#include "itk/cost.hpp"
#include "itk/execution.hpp"
#include "itk/factory.hpp"
#include "itk/fallback.hpp"
#include "itk/rehearsal.hpp"
#include "runtime/memory/varying_sizes.hpp"

namespace clvox_itk::detail {
namespace {

// A filter of ITK's does not say how much more it will request once its chunks have a margin on both sides.
constexpr double unknown_growth = 1.25;
// The filters of a pipeline pass their blocks on to each other, and their margins and pixels differ in size.
constexpr double block_variety = 16;

/// A chunk in the middle of the image, as large as those that will follow the first.
Region later_chunk(const Operand& output, const Region& first) {
  const auto told = std::exchange(residence_of(output.image())->later_request, std::nullopt);
  Region later = first;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t all = output.info.grid.size(axis);
    const auto guess = static_cast<std::int64_t>(std::ceil(unknown_growth * static_cast<double>(first.size.at(axis))));
    const std::int64_t size = std::clamp(told ? told->at(axis) : guess, first.size.at(axis), all);
    later = later.with(axis, (all - size) / 2, size);
  }
  return later;
}

/// The margin of one chunk may cover all of a thin last one. Cutting that out would take a block that no earlier chunk
/// took, so it is computed like the others.
void drop_earlier_chunk(const Operand& input, const Region& needed) {
  const Residence* residence = residence_of(input.image());
  if (residence == nullptr || !residence->on_device()) return;
  if (const Region held = buffered_region(input.image()); held != needed && held != input.whole())
    input.image().Initialize();
}

/// Leaves the result in the input's memory, as if the filter had run in place.
void move_into_input(const Operand& output, const Operand& input) {
  std::memcpy(const_cast<void*>(input.pixels.data(input.image())), output.pixels.data(output.image()),
              residence_of(output.image())->host_bytes());
  output.image().Graft(&input.image());
}

double ratio(const Region& a, const Region& b) {
  return static_cast<double>(a.count()) / static_cast<double>(b.count());
}

clvox::Call call_for(itk::ProcessObject& process, const clvox::Queue& queue) {
  const auto progress = [&process, last = std::make_shared<double>(-1)](double fraction) {
    if (fraction > *last) process.UpdateProgress(static_cast<float>(*last = fraction));
    return !process.GetAbortGenerateData();
  };
  const auto notify = [&process](const clvox::Notice& notice) {
    if (notice.level != clvox::Notice::Level::warning || !itk::Object::GetGlobalWarningDisplay()) return;
    itk::OutputWindowDisplayWarningText(
        fmt::format("WARNING: {}: {}\n", process.GetNameOfClass(), notice.text).c_str());
  };
  return {.queue = queue, .progress = progress, .notify = notify};
}

std::vector<itk::DataObject*> inputs_of(itk::ProcessObject& process) {
  std::vector<itk::DataObject*> inputs;
  for (const itk::DataObject::Pointer& input : process.GetInputs()) {
    if (input) inputs.push_back(input);
  }
  return inputs;
}

bool is_on_device(const itk::DataObject& image) {
  const Residence* residence = residence_of(image);
  return residence != nullptr && residence->on_device();
}

/// Brings the inputs to the host. One that the device has lost is released, so that ITK makes it again.
/// It returns whether all arrived.
bool fetch_inputs(itk::ProcessObject& process) {
  bool all_arrived = true;
  for (itk::DataObject* input : inputs_of(process)) {
    try {
      if (const Residence* residence = residence_of(*input)) residence->fetch();
    } catch (const itk::ExceptionObject&) {
      input->ReleaseData();
      all_arrived = false;
    }
  }
  return all_arrived;
}

}  // namespace

Job Driver::described() {
  const auto find_queue = [this] {
    return kind_ == Kind::own ? GetQueue() : usable_queue(*this, process_.GetNameOfClass());
  };
  Job job(std::make_shared<Job::State>(Job::State{find_queue, is_override_}));
  AddImages(job);
  Describe(job);
  job.state().complete();
  return job;
}

Advice Driver::advice() {
  if (!is_override_ || queue_) return {};
  const PixelBytes bytes = GetPixelBytes();
  Run run{.type = &typeid(process_), .name = process_.GetNameOfClass()};
  double share = 1;  // Of the whole, if the output is streamed.
  if (kind_ != Kind::sink) {
    const itk::DataObject& output = *process_.GetIndexedOutputs().at(0);
    const Residence* residence = residence_of(output);
    const PixelCounts counts = pixel_counts(output);
    share = counts.requested / std::max(1.0, counts.all);
    run.pixels = counts.requested;
    if (residence == nullptr || !residence->stay) run.bytes_on_host = run.pixels * static_cast<double>(bytes.output);
  }
  for (const itk::DataObject* input : inputs_of(process_)) {
    const PixelCounts counts = pixel_counts(*input);
    const double pixels = share * counts.all;
    if (counts.axes > 0) run.axes = counts.axes;
    (is_on_device(*input) ? run.bytes_on_device : run.bytes_on_host) += pixels * static_cast<double>(bytes.input);
    if (kind_ == Kind::sink || process_.GetNumberOfIndexedOutputs() > 1) run.pixels = std::max(run.pixels, pixels);
  }
  run.effort = GetEffort();
  const itk::MultiThreaderBase* threader = process_.GetMultiThreader();
  run.threads = static_cast<int>(std::min(threader->GetMaximumNumberOfThreads(), process_.GetNumberOfWorkUnits()));
  Advice found = advise(run);
  if (always_on_device()) found.against = nullptr;
  return found;
}

void Driver::rehearse(const Advice& advice) {
  if (is_rehearsing()) return;
  if (open_device() == nullptr) return open_in_background();
  try {
    const Job job = described();
    const Job::State& state = job.state();
    require(!state.borrows, "it can only run in the foreground");
    const Region out = state.outputs.empty() ? Region() : state.widened(requested_region(state.outputs[0].image()));
    rehearse_in_background(job, out, process_.GetNameOfClass(), *advice.history);
  } catch (const clvox::Error&) {
    note_due(*advice.history);  // The next run then compiles, or gives the report its reason.
  }
}

void Driver::request_for_device(const Job& job) {
  const Job::State& state = job.state();
  Region out;
  std::optional<Region> later;
  if (!state.outputs.empty()) {
    const Operand& output = state.outputs[0];
    const Region asked = state.function ? output.whole() : requested_region(output.image());
    require(asked.count() > 0 && output.whole().contains(asked), "its requested region is empty, or outside the image");
    out = state.widened(asked);
    for (const Operand& each : state.outputs) set_requested_region(each.image(), state.function ? each.whole() : out);
    if (out.start == Region().start && out != output.whole()) later = state.widened(later_chunk(output, out));
  }
  growth_ = later ? ratio(*later, out) : 1;
  for (std::size_t i = 0; i < state.inputs.size(); ++i) {
    itk::DataObject& input = state.inputs[i].image();
    set_requested_region(input, state.needs(i, out));
    drop_earlier_chunk(state.inputs[i], state.needs(i, out));
    if (!later) continue;
    growth_ = std::max(growth_, ratio(state.needs(i, *later), state.needs(i, out)));
    if (Residence* residence = residence_of(input)) residence->later_request = state.needs(i, *later).size;
  }
  if (later) chunk_room_ = growth_ * static_cast<double>(out.count());
}

// ITK's own request is not made as well: that of ResampleImageFilter already runs a B-spline's prefilter.
void Driver::request_regions() {
  if (advice().against != nullptr) {
    requested_for_device_ = false;
    growth_ = 1;
    ItkRequest();
    return;
  }
  with_itk_errors(process_.GetNameOfClass(), [&] {
    try {
      request_for_device(described());
      requested_for_device_ = true;
    } catch (const clvox::InvalidArgument&) {
      if (kind_ == Kind::own) throw;
      requested_for_device_ = false;
      ItkRequest();
    }
  });
}

// An override that does not pay by itself may still do so if the filter before it leaves its input on the device.
bool Driver::may_follow() const {
  const clvox::DeviceInfo* device = open_device();
  return is_override_ && (resident() || (device != nullptr && !device->shares_host_memory));
}

bool Driver::wants_on_device(const itk::DataObject& input) const {
  if (!requested_for_device_ && !may_follow()) return false;
  if (resident()) return true;
  // These observers run while the image exists, and may read it in any way.
  const auto source = input.GetSource();
  if ((source && source->HasObserver(itk::EndEvent())) || process_.HasObserver(itk::StartEvent()) ||
      process_.HasObserver(itk::EndEvent())) {
    return false;
  }
  return input.ShouldIReleaseData() || (MayRunInPlace() && process_.GetIndexedInputs().at(0) == &input &&
                                        can_take_over(input, *process_.GetIndexedOutputs().at(0), false));
}

// One input at a time is marked: the pipeline of the next may have a CPU filter that reads this one.
void Driver::update_inputs(bool propagate) {
  for (itk::DataObject* input : inputs_of(process_)) {
    if (propagate) input->PropagateRequestedRegion();
    const StayMark mark(residence_of(*input), wants_on_device(*input));
    input->UpdateOutputData();
  }
}

void Driver::settle_inputs(bool failed) {
  if (std::exchange(ran_in_place_, false) && !failed) process_.GetIndexedInputs().at(0)->ReleaseData();
  if (resident()) return;
  // In the default mode nothing is left on the device, even if the input was not released after all.
  fetch_inputs(process_);
}

void Driver::update_outputs(itk::DataObject* output) {
  if (std::exchange(updating_, true)) return;  // A loop in the pipeline.
  try {
    // The old results go first, so that the filters upstream find the pool as they did for the previous chunk.
    for (const itk::DataObject::Pointer& old : process_.GetOutputs()) {
      const Residence* residence = old ? residence_of(*old) : nullptr;
      if (residence != nullptr && residence->on_device()) old->Initialize();
    }
    if (kind_ == Kind::sink) request_regions();
    if (requested_for_device_ || may_follow()) {
      update_inputs(kind_ == Kind::sink || inputs_of(process_).size() > 1);
    } else {
      fetch_inputs(process_);
    }
    // ITK now asks for the inputs again, and finds them up to date.
    std::vector<StayMark> marks;
    for (itk::DataObject* input : inputs_of(process_))
      marks.emplace_back(residence_of(*input), wants_on_device(*input));
    ItkUpdate(output);
  } catch (...) {
    updating_ = false;
    settle_inputs(true);
    throw;
  }
  updating_ = false;
  settle_inputs(false);
}

void Driver::run_on_device(const Advice& advice, bool& spoilt_input) {
  const Stopwatch watch;
  const Job job = described();
  Job::State& state = job.state();
  const Region out = state.outputs.empty() ? Region() : state.widened(requested_region(state.outputs[0].image()));
  for (std::size_t i = 0; i < state.inputs.size(); ++i) {
    if (buffered_region(state.inputs[i].image()).contains(state.needs(i, out))) continue;
    // A setting that is itself an input, such as a transform, has changed since the regions were requested.
    request_for_device(job);
    requested_for_device_ = true;
    update_inputs(true);
    break;
  }

  ReportRow row{.filter = process_.GetNameOfClass(), .device = state.queue().context().device().name, .runs = 1};
  Execution execution(state, out, row);
  std::vector<bool> stay;
  for (const Operand& output : state.outputs) {
    const Residence& residence = *residence_of(output.image());
    stay.push_back(residence.stay && residence.may_stay() && execution.fits());
  }
  bool overwrites_input = false;
  bool copies_back = false;
  if (MayRunInPlace()) {
    itk::DataObject& input = *process_.GetIndexedInputs().at(0);
    itk::DataObject& output = state.outputs[0].image();
    const Residence* residence = residence_of(input);
    ran_in_place_ = can_take_over(input, output, true);
    overwrites_input = ran_in_place_ && (residence == nullptr || !residence->on_device()) && !stay[0];
    // An image with no source could not be made again after a fault, so it is overwritten only at the end.
    copies_back = overwrites_input && input.GetSource().IsNull();
    overwrites_input = overwrites_input && !copies_back;
    if (copies_back) output.Initialize();
    if (overwrites_input) output.Graft(&input);
  }

  const bool is_chunk = !state.outputs.empty() && out != state.outputs[0].whole() && chunk_room_ > 0;
  const double growth = is_chunk && execution.fits(growth_) ? growth_ : 1;
  const clvox::detail::VaryingSizes sizes(
      {.growth = growth, .slack = is_chunk ? block_variety * chunk_room_ / static_cast<double>(out.count()) : 1});
  const clvox::Call call = call_for(process_, state.queue());
  if (!call.progress(0)) throw clvox::Cancelled("aborted");
  try {
    execution.run(stay, growth, process_.GetNameOfClass(), call);
  } catch (const clvox::Error& failure) {
    if (kind_ != Kind::own) remember_failure(state.queue().context(), process_.GetNameOfClass(), failure);
    spoilt_input = overwrites_input && execution.wrote_host_memory();
    throw;
  }
  if (copies_back) move_into_input(state.outputs[0], state.inputs.at(0));
  if (state.publish) state.publish(state.found);
  call.progress(1);
  row.seconds = watch.seconds();
  note_device_run(advice, row.seconds - row.transfer_seconds);
  record(row);
}

void Driver::run_on_host(const Advice& advice, const std::string& reason) {
  const Stopwatch watch;
  ran_in_place_ = false;
  const bool was_for_device = std::exchange(requested_for_device_, false);
  const bool lost_inputs = !fetch_inputs(process_);
  if (was_for_device && kind_ == Kind::stock) ItkRequest();
  if (lost_inputs || (was_for_device && kind_ == Kind::stock)) update_inputs(true);
  for (const itk::DataObject::Pointer& output : process_.GetOutputs()) {
    if (Residence* residence = output ? residence_of(*output) : nullptr) residence->drop();
  }
  if (advice.against != nullptr) {
    if (advice.unbuilt != nullptr) rehearse_detached(*advice.unbuilt, [&] { rehearse(advice); });
    if (advice.rehearse) rehearse(advice);
  }
  const Stopwatch generating;
  {
    const StockOnly stock_only;
    ItkGenerate();
  }
  note_itk_run(advice, generating.seconds());
  record({.filter = process_.GetNameOfClass(), .reason = reason, .runs = 1, .seconds = watch.seconds()});
}

void Driver::generate_outputs() {
  for (const itk::DataObject* input : inputs_of(process_)) {
    if (Residence* residence = residence_of(*input)) residence->stay = false;
  }
  ran_on_device_ = false;
  const Advice advised = advice();
  if (advised.against != nullptr) return run_on_host(advised, advised.against);
  std::string reason;
  with_itk_errors(process_.GetNameOfClass(), [&] {
    bool spoilt_input = false;
    try {
      run_on_device(advised, spoilt_input);
      ran_on_device_ = true;
    } catch (const clvox::Cancelled&) {
      throw;
    } catch (const clvox::Error& failure) {
      if (kind_ == Kind::own) throw;
      if (spoilt_input) process_.GetIndexedInputs().at(0)->ReleaseData();  // Its source then makes it again.
      reason = failure.what();
    }
  });
  if (!ran_on_device_) run_on_host(advised, reason);
}

void Driver::leave_outputs() noexcept {
  for (const itk::DataObject::Pointer& output : process_.GetOutputs()) {
    Residence* residence = output ? residence_of(*output) : nullptr;
    if (residence == nullptr || !residence->on_device()) continue;
    try {
      if (output->GetReferenceCount() > 2) residence->fetch();  // The filter and this loop hold one each.
    } catch (const std::exception&) {
      // A destructor cannot throw. Whoever reads the image finds its buffered region empty.
    }
    if (residence->on_device()) output->ReleaseData();
  }
}

}  // namespace clvox_itk::detail
