#include "clvox/itk/registration/device_metric.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "clvox/filters/recursive_gaussian.hpp"
#include "clvox/itk/settings.hpp"
#include "itk/cost.hpp"
#include "itk/fallback.hpp"
#include "itk/ledger.hpp"
#include "itk/registration/metric_samples.hpp"
#include "itk/rehearsal.hpp"

namespace clvox_itk {

using namespace detail;

namespace {

// A metric in an optimiser's loop is taken to have so many evaluations to go. It is in one from its third on, or if it
// is asked for the derivative by a composite transform, which is what the registration methods give it.
constexpr int evaluations_of_a_loop = 2;
constexpr double expected_evaluations = 20;
constexpr int evaluations_to_time = 4;
// In seconds: for ITK's code to find a fixed value, to copy a moving pixel, and for an evaluation's launches.
constexpr double fixed_value_time = 60e-9;
constexpr double moving_pixel_time = 5e-9;
constexpr double launches_time = 300e-6;
// The work of the default gradient filter for a pixel, and of the default calculator for a sample.
constexpr double gradient_taps = 2;

}  // namespace

class CLVOX_HIDDEN DeviceMetric::State {
 public:
  State(const DeviceMetric& owner, const itk::Object& metric) : owner_(owner), metric_(metric) {}

  std::optional<Result> evaluate(bool with_derivative, const std::function<void()>& by_itk) {
    ran_on_device = false;
    Advice advice;
    std::string reason;
    try {
      require(initialized_, "it is not initialised");
      const Settings settings = owner_.GetSettings();
      require(settings.refusal == nullptr, settings.refusal);
      require(settings.moving_transform != nullptr && settings.fixed_transform != nullptr, "it lacks a transform");
      require(is_image_mask(settings.moving_mask), "its moving mask is no image of bytes");
      const MovingTransform transform = moving_transform_of(*settings.moving_transform);
      if (is_override && !queue) advice = advice_for(settings, transform, with_derivative);
      if (always_on_device()) advice.against = nullptr;
      ++evaluations_;
      if (advice.against == nullptr) return on_device(settings, transform, with_derivative, advice);
      reason = advice.against;
      const auto prepare = [&] { rehearse(settings, transform, with_derivative, *advice.history); };
      if (advice.unbuilt != nullptr) rehearse_detached(*advice.unbuilt, prepare);
      if (advice.rehearse) prepare();
    } catch (const clvox::Error& failure) {
      reason = failure.what();
    } catch (const itk::ExceptionObject& failure) {
      reason = failure.GetDescription();  // If ITK's own code meets it too, that throws.
    } catch (const std::bad_alloc&) {
      reason = "the host has too little memory";
    }
    owner_.CatchUp();
    const Stopwatch watch;
    by_itk();
    note_itk_run(advice, watch.seconds());
    record({.filter = name(), .reason = reason, .runs = 1, .seconds = watch.seconds()});
    return std::nullopt;
  }

  void reset(bool initialized) {
    initialized_ = initialized;
    drop_images();
    if (initialized) was_in_loop_ = std::exchange(evaluations_, 0) > evaluations_of_a_loop;
  }

  void drop_images() {
    comparer_.reset();
    fingerprint_.clear();
  }

  bool is_override{};
  bool ran_on_device{};
  std::optional<clvox::Queue> queue;

 private:
  std::string name() const {
    const std::string given = metric_.GetNameOfClass();
    return given == "Self" ? "ANTSNeighborhoodCorrelationImageToImageMetricv4" : given;  // A slip in ITK's class.
  }

  /// A tap is about the time that ITK takes for the value at one sample.
  static double taps_of(const Settings& settings, const MovingTransform& transform, bool with_derivative) {
    const double mapping = transform.spline ? 3 : 1;
    const auto across = [&](std::size_t axis) { return 2 * static_cast<double>(settings.radius.at(axis)) + 1; };
    const double window = across(1) * across(2) * (settings.points != nullptr ? across(0) : 1);
    if (!with_derivative) return mapping * window;
    const bool has_filter = settings.lacks_gradients || settings.gradients.image != nullptr;
    return mapping * window + 1 + (has_filter ? 0 : gradient_taps) + static_cast<double>(settings.parameters) / 20;
  }

  /// It is that for one evaluation, but the verdict is on all that are expected, with the copies that they need.
  Advice advice_for(const Settings& settings, const MovingTransform& transform, bool with_derivative) const {
    const exact::Space domain = buffered_space(*settings.virtual_image);
    const auto samples = static_cast<double>(settings.samples);
    const double visited =
        settings.kind == Kind::local_correlation ? static_cast<double>(domain.region.count()) : samples;
    // The model has a history for each number of taps and pixels, and the levels of a pyramid are to share one.
    const double taps =
        std::exp2(std::floor(std::log2(taps_of(settings, transform, with_derivative) * samples / visited)));
    const double pixels = pixel_counts(*settings.moving.image).all;
    const auto advice_on = [&](double work) {
      return advise({.type = &typeid(metric_),
                     .name = "ImageToImageMetricv4",
                     .effort = {taps, work / pixels},
                     .pixels = pixels,
                     .axes = domain.axes,
                     .threads = settings.threads});
    };
    Advice one = advice_on(visited);
    if (one.history == nullptr) return one;
    if (comparer_) note_due(*one.history);
    const bool in_loop =
        was_in_loop_ || evaluations_ >= evaluations_of_a_loop || (with_derivative && transform.is_composite);
    const double evaluations = in_loop ? expected_evaluations : 1;
    const Advice all =
        advice_on(visited * evaluations + (settings.lacks_gradients ? pixels * gradient_taps / taps : 0));
    const double copying = comparer_ ? 0 : visited * fixed_value_time / settings.threads + pixels * moving_pixel_time;
    one.against = all.against;
    if (all.against == nullptr && all.saving < copying + evaluations * launches_time)
      one.against = "the device would save less than its copies and launches take";
    return one;
  }

  /// It changes with whatever the images on the device were made from.
  static Numbers fingerprint_of(const Settings& settings, const MovingTransform& transform) {
    Numbers all(settings.radius.begin(), settings.radius.end());
    all.insert(all.end(), {settings.bins, settings.lacks_gradients ? 1.0 : 0.0});
    // No two objects have the same time.
    const auto add = [&](const itk::Object* object) {
      all.push_back(object != nullptr ? static_cast<double>(object->GetMTime()) : 0);
    };
    std::ranges::for_each(settings.others, add);
    std::ranges::for_each(std::array{settings.moving.image, settings.gradients.image, settings.virtual_image}, add);
    add(settings.moving_mask);
    add_fingerprint(*settings.fixed_transform, all);
    if (const auto& spline = transform.spline) {
      all.insert(all.end(), spline->region.size.begin(), spline->region.size.end());
      for (const Vector& row : {spline->to_point.offset, spline->to_index[0], spline->to_index[1], spline->to_index[2]})
        all.insert(all.end(), row.begin(), row.end());
    }
    return all;
  }

  static exact::MovingImage moving_image_of(const Settings& settings, const clvox::Queue& on) {
    const itk::DataObject& image = *settings.moving.image;
    exact::MovingImage moving{.space = buffered_space(image), .pixels = settings.moving.data(image)};
    require(moving.pixels != nullptr && moving.space.region.count() > 0, "its moving image has no pixels");
    if (const itk::DataObject* gradients = settings.gradients.image) {
      moving.gradients = static_cast<const double*>(settings.gradients.data(*gradients));
      require(moving.gradients != nullptr && settings.gradients.type == clvox::PixelType::float64 &&
                  buffered_space(*gradients).is_like(moving.space),
              "its gradient image is not on the moving image's grid");
    }
    if (settings.lacks_gradients) {
      const double sigma =
          *std::max_element(moving.space.spacing.begin(), moving.space.spacing.begin() + moving.space.axes);
      moving.find_gradients = [=, info = info_of(settings.moving)](const clvox::Buffer& pixels) {
        return gaussian_gradient(clvox::AnyImage(pixels, info), {.sigma = sigma, .normalize_across_scale = true},
                                 {.queue = on})
            .buffer();
      };
    }
    if (settings.moving_mask != nullptr) moving.mask = mask_of(*settings.moving_mask);
    return moving;
  }

  std::shared_ptr<exact::Comparer> new_comparer(const clvox::Queue& on, const Settings& settings,
                                                const MovingTransform& transform) const {
    require(on.context().device().has_doubles, "the device has no doubles");
    const auto [bin_size, bin_shift, least, most] = settings.binning;
    const exact::Measure measure{.kind = static_cast<exact::Kind>(settings.kind),
                                 .pixel = *settings.moving.type,
                                 .real = transform.real,
                                 .radius = settings.radius,
                                 .bins = static_cast<int>(std::min(settings.bins, 1e9)),
                                 .bin_size = bin_size,
                                 .bin_shift = bin_shift,
                                 .least = least,
                                 .most = most};
    const exact::MovingImage moving = moving_image_of(settings, on);
    const SampleSource source{.domain = buffered_space(*settings.virtual_image),
                              .points = settings.points,
                              .count = settings.samples,
                              .in_windows = settings.kind == Kind::local_correlation,
                              .fixed_value = [this](const double* point) { return owner_.GetFixedValue(point); },
                              .threads = settings.threads};
    return std::make_shared<exact::Comparer>(on, measure, samples_of(source, transform), moving);
  }

  clvox::Queue find_queue() const {
    return usable_queue([this] { return queue ? *queue : default_context().queue(); }, name());
  }

  /// One slow time would keep every later level off the device. So the model hears only the best of several, and none
  /// that is mostly that of the launches.
  void note_time(const Advice& advice, double seconds) {
    least_seconds_ = std::min(least_seconds_, seconds);
    if (++timed_ >= evaluations_to_time && least_seconds_ > 10 * launches_time) {
      note_device_run(advice, least_seconds_);
    } else if (advice.history != nullptr) {
      note_compiled(*advice.history);
    }
  }

  Result on_device(const Settings& settings, const MovingTransform& transform, bool with_derivative,
                   const Advice& advice) {
    const Stopwatch watch;
    const clvox::Queue on = find_queue();
    ReportRow row{.filter = name(), .device = on.context().device().name, .runs = 1};
    try {
      if (Numbers now = fingerprint_of(settings, transform); now != fingerprint_) {
        comparer_.reset();
        fingerprint_ = std::move(now);
        refusal_ = "its images could not be copied";
        comparer_ = new_comparer(on, settings, transform);
        least_seconds_ = HUGE_VAL;
        timed_ = 0;
        row.uploads = 2;
        row.transfer_seconds = watch.seconds();
      }
      require(comparer_ != nullptr, refusal_.c_str());
      exact::Evaluation found = comparer_->evaluate(transform.motion, with_derivative);
      Numbers derivative = with_derivative ? transform.derivative(found) : Numbers();
      row.seconds = watch.seconds();
      note_time(advice, row.seconds - row.transfer_seconds);
      record(row);
      ran_on_device = true;
      return {found.value, found.samples, std::move(derivative), std::move(found.joint)};
    } catch (const clvox::Error& failure) {
      // A refusal of the measure may not hold for other parameters. Anything else would only happen again.
      if (dynamic_cast<const clvox::InvalidArgument*>(&failure) == nullptr) comparer_.reset();
      refusal_ = failure.what();
      remember_failure(on.context(), name(), failure);
      throw;
    }
  }

  /// Compiles the kernels in the background, by an evaluation of copies.
  void rehearse(Settings settings, const MovingTransform& transform, bool with_derivative, History& history) const {
    if (is_rehearsing()) return;
    if (open_device() == nullptr) return open_in_background();
    settings.threads = 1;  // A copy of the process does not have ITK's threads.
    try {
      const clvox::Queue on = find_queue();
      in_background([=, &history, comparer = new_comparer(on, settings, transform), motion = transform.motion,
                     of_class = name()] {
        try {
          comparer->evaluate(motion, with_derivative);
          note_compiled(history);
        } catch (const clvox::Error& failure) {
          remember_failure(on.context(), of_class, failure);
          note_due(history);
        }
      });
    } catch (const clvox::Error&) {
      note_due(history);  // The next evaluation then gives the report its reason.
    }
  }

  const DeviceMetric& owner_;
  const itk::Object& metric_;
  bool initialized_{};
  std::int64_t evaluations_{};  ///< Since it was initialised.
  bool was_in_loop_{};          ///< Before that.
  Numbers fingerprint_;
  std::shared_ptr<exact::Comparer> comparer_;
  std::int64_t timed_{};    ///< Its evaluations,
  double least_seconds_{};  ///< and the time of the fastest.
  std::string refusal_;     ///< Why there is no comparer for this fingerprint.
};

DeviceMetric::DeviceMetric(const itk::Object& metric) : state_(std::make_unique<State>(*this, metric)) {}

DeviceMetric::~DeviceMetric() = default;

void DeviceMetric::SetContext(const clvox::Context& context) { SetQueue(context.queue()); }

void DeviceMetric::SetQueue(const clvox::Queue& queue) {
  state_->queue = queue;
  state_->drop_images();
}

bool DeviceMetric::RanOnDevice() const { return state_->ran_on_device; }

void DeviceMetric::MakeOverride() { state_->is_override = true; }

bool DeviceMetric::IsOverride() const { return state_->is_override; }

void DeviceMetric::Reset(bool initialized) { state_->reset(initialized); }

std::optional<DeviceMetric::Result> DeviceMetric::Evaluate(bool with_derivative,
                                                           const std::function<void()>& by_itk) const {
  return state_->evaluate(with_derivative, by_itk);
}

}  // namespace clvox_itk
