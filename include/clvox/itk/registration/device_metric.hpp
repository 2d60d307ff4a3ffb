#pragma once

#include <itkObject.h>

#include <array>
#include <memory>
#include <vector>

#include "clvox/itk/detail/job.hpp"

namespace clvox_itk {

/// What every clvox metric has beside the methods of ITK's class. A dynamic_cast finds it in a metric from a factory.
class CLVOX_ITK_API DeviceMetric {
 public:
  DeviceMetric(const DeviceMetric&) = delete;
  DeviceMetric& operator=(const DeviceMetric&) = delete;

  /// Runs on the context's default queue, in place of that of default_context(). A metric from a factory that is given
  /// a context or a queue goes to the device whether or not that pays.
  void SetContext(const clvox::Context& context);
  /// Runs on this queue, in its context.
  void SetQueue(const clvox::Queue& queue);

  /// False before the first evaluation, and if the last was left to ITK's own code.
  bool RanOnDevice() const;

 protected:
  /// @cond
  enum class Kind { mean_squares, correlation, local_correlation, mutual_information };

  /// A metric's members, without their types.
  struct Settings {
    Kind kind{};
    const char* refusal{};  ///< Why the device cannot do the work. Null: as far as the types tell, it can.
    detail::Pixels moving{};
    detail::Pixels gradients{};
    bool lacks_gradients{};  ///< Whether the default filter has yet to run. With neither: central differences.
    const itk::Object* moving_mask{};
    const itk::Object* moving_transform{};
    const itk::Object* fixed_transform{};
    const itk::DataObject* virtual_image{};
    const float* points{};  ///< Null: every pixel of the virtual image is a sample.
    std::size_t samples{};
    std::size_t parameters{};
    std::array<const itk::Object*, 5> others{};  ///< What else the fixed values depend on.
    std::array<std::int64_t, 3> radius{};
    double bins{};
    std::array<double, 4> binning{};  ///< The moving image's bin size, normalised minimum, minimum and maximum.
    int threads{};
  };

  struct Result {
    double value{};
    double valid_points{};
    detail::Numbers derivative{};
    detail::Numbers joint{};  ///< The histogram.
  };

  explicit DeviceMetric(const itk::Object& metric);
  virtual ~DeviceMetric();

  virtual Settings GetSettings() const = 0;
  /// NaN if the fixed image has none at this virtual point, and infinite if it is not finite. Many threads call it.
  virtual double GetFixedValue(const double* point) const = 0;

  /// Runs the default gradient filter, if that was put off in case the device would do its work.
  virtual void CatchUp() const = 0;

  void MakeOverride();
  bool IsOverride() const;
  /// Drops the images on the device. Until it is called with true, everything is left to ITK.
  void Reset(bool initialized);
  /// Gives the device's result, or calls `by_itk` and gives none.
  std::optional<Result> Evaluate(bool with_derivative, const std::function<void()>& by_itk) const;
  /// @endcond

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace clvox_itk
