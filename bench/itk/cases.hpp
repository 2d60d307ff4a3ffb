#pragma once

// The benchmark of ITK's filters with clvox's overrides and without them. A case knows nothing of clvox.

#include <itkImage.h>
#include <itkProcessObject.h>

#include <functional>
#include <string>
#include <vector>

namespace bench {

using Floats = itk::Image<float, 3>;
using Mask = itk::Image<unsigned char, 3>;

struct Inputs {
  Floats::Pointer image;    ///< Blobs and noise, from 0 to 1.
  Mask::Pointer mask;       ///< The blobs, as 255.
  Floats::Pointer lowered;  ///< The image less 0.1.
  Mask::Pointer cores;      ///< The middles of the blobs, as 255.
  Floats::Pointer kernel;
  itk::SizeValueType side;
};

/// Makes a filter that is ready to update.
using Make = std::function<itk::ProcessObject::Pointer(const Inputs&)>;
using Cases = std::vector<Make>;

/// `setup` takes the filter, which has its first input, and the inputs.
template <class Filter, class Setup>
Make with(const Setup& setup) {
  return [setup](const Inputs& inputs) -> itk::ProcessObject::Pointer {
    const typename Filter::Pointer filter = Filter::New();
    if constexpr (std::is_same_v<typename Filter::InputImageType, Mask>) {
      filter->SetInput(inputs.mask);
    } else if constexpr (std::is_same_v<typename Filter::InputImageType, Floats>) {
      filter->SetInput(inputs.image);
    }
    if constexpr (requires { filter->InPlaceOff(); }) filter->InPlaceOff();
    setup(*filter, inputs);
    return filter.GetPointer();
  };
}

template <class Filter>
Make plain() {
  return with<Filter>([](Filter&, const Inputs&) {});
}

Cases smoothing_cases();
Cases shape_cases();
Cases object_cases();
Cases cheap_cases();
Cases registration_cases();

}  // namespace bench

/// A case whose statements set up `f`, given the inputs `in`.
#define SETUP(...) ([](auto& f, [[maybe_unused]] const Inputs& in) { __VA_ARGS__; })
