#include "cli/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "cli/json.hpp"
#include "io/output/volume_writer.hpp"

namespace clvox::cli {
namespace {

/// Prints JSON, in which a binary value stands for text that is JSON already.
void print_value(const Json& value) {
  if (value.is_binary()) {
    const auto& text = value.get_binary();
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stdout));
  } else if (value.is_structured()) {
    const char* separator = "";
    fmt::print("{}", value.is_object() ? '{' : '[');
    for (const auto& member : value.items()) {
      fmt::print("{}", std::exchange(separator, ","));
      if (value.is_object()) {
        print_value(member.key());
        fmt::print(":");
      }
      print_value(member.value());
    }
    fmt::print("{}", value.is_object() ? '}' : ']');
  } else {
    // A name may be in any encoding, and JSON is UTF-8.
    fmt::print("{}", value.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
}

}  // namespace

Run::Run(std::string name, RunOptions options, const Ranks* ranks)
    : name_(std::move(name)), options_(std::move(options)), ranks_(ranks), untaken_(options_.input) {
  if (options_.json) json_ = std::make_shared<Json>(Json::object());
  if (!shares_work()) return;
  // The ranks of a machine share out its devices.
  std::string& wanted = options_.context.device;
  const auto choice = find_devices(!wanted.empty() ? wanted : detail::environment("CLVOX_DEVICE").value_or("all"));
  const auto all = list_devices();
  const auto is_mine = [&](const DeviceInfo& device) {
    return device.id == choice[ranks->local_rank() % choice.size()].id;
  };
  wanted = std::to_string(std::find_if(all.begin(), all.end(), is_mine) - all.begin());
  options_.quiet |= !leads();
}

void Run::perform(const std::function<void(Run&)>& work) {
  const auto erase_bar = [](std::optional<ProgressBar>* bar) { bar->reset(); };
  const std::unique_ptr<std::optional<ProgressBar>, decltype(erase_bar)> shown(&bar_, erase_bar);
  for (bool more = true; more; more = series_.advance()) work(*this);
  // Windows cannot replace a file that is open, so an output that takes its input's place has waited for this.
  main_inputs_.clear();
  further_inputs_.clear();
  for (const auto& [path, writer] : std::exchange(writers_, {})) writer->commit();
}

void Run::look_ahead(const std::function<void()>& work) {
  for (bool more = true; more; more = series_.advance()) work();
  series_.rewind();
}

Json* Run::json() {
  if (!json_ || series_.volumes() == 1) return json_.get();
  Json& volumes = (*json_)["volumes"];
  if (std::ssize(volumes) <= series_.number())
    volumes.push_back(Json{{"channel", series_.channel()}, {"time", series_.time()}});
  return &volumes.back();
}

void Run::notify(const Notice& notice) {
  if (leads()) notices_.add(notice, series_.number());
}

std::function<void(const Notice&)> Run::listener() {
  return [this](const Notice& notice) {
    if (leads()) notices_.add(notice, std::nullopt);
  };
}

const Context& Run::context() {
  if (!context_) context_.emplace(options_.context);
  return *context_;
}

AnyImage Run::compute(const Operation& operation) {
  context();
  if (!bar_) bar_.emplace(name_);
  Call call;
  // Notices wait until the work is under way, so that a refusal is the only line.
  call.notify = [this](const Notice& notice) { notify(notice); };
  if (!options_.quiet && detail::is_terminal(stderr)) {
    call.progress = [&](double fraction) {
      // Those of a series wait for its end, which shows whether they hold for all volumes.
      if (fraction > 0 && series_.volumes() == 1 && notices_.has_unprinted()) {
        bar_->erase();
        print_notices();
      }
      bar_->show(series_.share_done(fraction));
      return true;
    };
  }
  const auto start = Clock::now();
  AnyImage result = operation(call);
  result.wait();
  if (series_.is_last()) bar_.reset();
  computing_ = computing_.value_or(Clock::duration{}) + (Clock::now() - start);
  return result;
}

void Run::print_notices() {
  for (const Notice& notice : notices_.take_unprinted(series_)) {
    const bool warns = notice.level == Notice::Level::warning;
    if (warns || !options_.quiet) print_line((warns ? "warning: " : "") + notice.text);
  }
}

std::vector<std::string> Run::device_names() {
  std::vector<std::string> names;
  for (const DeviceInfo& device : context().devices()) names.push_back(device.name);
  return names;
}

void Run::print_json(const std::optional<std::string>& error) {
  if (!json_ || !leads()) return;
  Json& all = *json_;
  if (computing_) all.update({{"ran_on", device_names()}, {"seconds", Seconds(*computing_).count()}});
  all.update({{"outputs", outputs_}, {"notes", Json::array()}, {"warnings", Json::array()}, {"error", or_null(error)}});
  for (const Notice& notice : notices_.all(series_))
    all[notice.level == Notice::Level::warning ? "warnings" : "notes"].push_back(notice.text);
  print_value(all);
  fmt::print("\n");
}

void Run::report() {
  print_json();
  print_notices();
  if (options_.quiet || !computing_) return;
  std::vector<std::string> names = device_names();
  if (shares_work()) names.push_back(fmt::format("{} more ranks", ranks_->count() - 1));
  print_line(fmt::format("{} took {:.3f} s on {} ({:.2f} s with start-up and files)", name_,
                         Seconds(*computing_).count(), fmt::join(names, " and "),
                         Seconds(Clock::now() - start_).count()));
}

void print_line(std::string_view text) {
  std::string line(detail::trim(text));
  std::replace_if(
      line.begin(), line.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  static_cast<void>(std::fprintf(stderr, "clvox: %s\n", line.c_str()));
}

}  // namespace clvox::cli
