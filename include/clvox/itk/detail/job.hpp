#pragma once

#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "clvox/error.hpp"
#include "clvox/itk/detail/pixels.hpp"

namespace clvox_itk::detail {

using Numbers = std::vector<double>;
using Images = std::vector<clvox::AnyImage>;

/// Throws the clvox::InvalidArgument that leaves a run to ITK's own code. `reason` goes into the report.
CLVOX_ITK_API void require(bool supported, const char* reason);

template <class T, class = void>
inline constexpr bool is_range = false;
template <class T>
inline constexpr bool is_range<T, std::void_t<decltype(std::declval<const T&>().begin())>> = true;

template <class T>
double number([[maybe_unused]] const T& value) {
  require(std::is_arithmetic_v<T>, "a setting is no single number");
  if constexpr (std::is_arithmetic_v<T>) {
    const auto result = static_cast<double>(value);
    require(!std::is_integral_v<T> || std::abs(result) < 0x1p53 || value == std::numeric_limits<T>::max() ||
                value == std::numeric_limits<T>::lowest(),
            "a setting is an integer above 2^53");
    return result;
  } else {
    return 0;
  }
}

template <class T>
Numbers numbers(const T& value) {
  if constexpr (is_range<T>) {
    return Numbers(value.begin(), value.end());
  } else {
    return {number(value)};
  }
}

/// What a filter asks of the device, in clvox's terms. Any method may throw as require() does.
class CLVOX_ITK_API Job {
 public:
  struct State;
  using Function = std::function<void(const Images& inputs, const Images& outputs, const clvox::Call& call)>;

  explicit Job(std::shared_ptr<State> state) : state_(std::move(state)) {}
  State& state() const { return *state_; }

  /// The filter's primary input, if it has one, and its outputs are there from the start. `option` is as for set().
  Job& input(const Pixels& image, const char* option = nullptr);
  Job& output(const Pixels& image);

  /// The work is the operation with this subcommand, on the primary input.
  Job& run(const char* operation);
  /// Sets one of its options, by the name that it has in C++, to a number or an array of them.
  template <class T>
  Job& set(const char* option, const T& value) {
    return set_numbers(option, numbers(value));
  }
  Job& choose(const char* option, const char* enumerator);

  /// Or the work is a function of the whole images. `call.out` is the first output.
  Job& compute(Function function);
  /// Calls `publish` after a run, with the numbers that it has found beside the image.
  Job& then(std::function<void(const Numbers& found)> publish);

  /// The inputs may have several components.
  Job& vectors();
  /// Pixels are copied to the output, so its type must hold the input's: ITK wraps where clvox saturates.
  Job& copies();
  /// ITK computes in the output's type, so that must be real.
  Job& reals();
  /// ITK truncates a real result to an integer output, and the device can only come within a level of that.
  Job& truncates();
  /// The same for a mean, which is exact if the pixels are integers of up to 16 bits.
  Job& sums();
  /// The filter's output may be a part of the operation's.
  Job& cropped();

 private:
  Job& set_numbers(const char* option, const Numbers& values);

  std::shared_ptr<State> state_;
};

}  // namespace clvox_itk::detail
