#include <typeinfo>

#include "registration/register.hpp"

namespace clvox {

using namespace detail;

Registration detail::register_volume(const AnyImage& reference, const AnyImage& volume, std::int64_t number,
                                     const RegisterSeriesOptions& options, const Call& call) {
  if (number == options.reference) {
    const std::vector<double> none(static_cast<std::size_t>(reference.grid().axes()));
    return {.transform = Transform::translation(none), .overlap = 1, .least_jacobian = 1};
  }
  const auto message = [&](const Error& error) { return fmt::format("{} (volume {})", error.what(), number); };
  try {
    return register_images(reference, volume, options.registration, call);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(message(error));
  } catch (const Error& error) {
    if (typeid(error) != typeid(Error)) throw;
    throw Error(message(error));
  }
}

void detail::require_reference_among(std::int64_t volumes, int reference) {
  require(volumes > 1, "register_series: the number of volumes", volumes, "at least 2");
  require(reference >= 0 && reference < volumes, "register_series: reference", reference,
          fmt::format("from 0 to {}", volumes - 1));
}

std::vector<Registration> register_series(const std::vector<AnyImage>& volumes, const RegisterSeriesOptions& options,
                                          const Call& call) {
  require_reference_among(std::ssize(volumes), options.reference);
  std::vector<Registration> all;
  all.reserve(volumes.size());
  Call each = call;
  if (call.progress) {
    each.progress = [&](double done) {
      return call.progress((static_cast<double>(all.size()) + done) / static_cast<double>(volumes.size()));
    };
  }
  const AnyImage& reference = volumes[static_cast<std::size_t>(options.reference)];
  for (const AnyImage& volume : volumes)
    all.push_back(register_volume(reference, volume, std::ssize(all), options, each));
  if (call.progress) call.progress(1);
  return all;
}

}  // namespace clvox
