#pragma once

#include <itkRelabelComponentImageFilter.h>

#include "clvox/image/call.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

/// ITK's getters of the sizes are not virtual: call them on this class, not through a pointer to ITK's. No factory
/// makes it.
template <class... T>
class RelabelComponentImageFilter
    : public detail::Filter<RelabelComponentImageFilter<T...>, itk::RelabelComponentImageFilter<T...>> {
  using Stock = itk::RelabelComponentImageFilter<T...>;

 public:
  using Sizes = typename Stock::ObjectSizeInPixelsContainerType;
  using PhysicalSizes = typename Stock::ObjectSizeInPhysicalUnitsContainerType;

  itk::SizeValueType GetNumberOfObjects() const override {
    return this->RanOnDevice() ? pixels_.size() : Stock::GetNumberOfObjects();
  }
  itk::SizeValueType GetOriginalNumberOfObjects() const override {
    return this->RanOnDevice() ? original_count_ : Stock::GetOriginalNumberOfObjects();
  }
  const Sizes& GetSizeOfObjectsInPixels() const {
    return this->RanOnDevice() ? pixels_ : Stock::GetSizeOfObjectsInPixels();
  }
  const PhysicalSizes& GetSizeOfObjectsInPhysicalUnits() const {
    return this->RanOnDevice() ? physical_ : Stock::GetSizeOfObjectsInPhysicalUnits();
  }
  typename Stock::ObjectSizeType GetSizeOfObjectInPixels(typename Stock::LabelType label) const {
    return label > 0 && label <= GetNumberOfObjects() ? GetSizeOfObjectsInPixels()[label - 1] : 0;
  }
  float GetSizeOfObjectInPhysicalUnits(typename Stock::LabelType label) const {
    return label > 0 && label <= GetNumberOfObjects() ? GetSizeOfObjectsInPhysicalUnits()[label - 1] : 0;
  }

 protected:
  void Describe(detail::Job& job) override {
    job.compute([this](const detail::Images& inputs, const detail::Images&, const clvox::Call& call) {
      const detail::Relabelling found =
          detail::relabel(inputs[0], detail::number(this->GetMinimumObjectSize()), this->GetSortByObjectSize(), call);
      float pixel_size = 1;
      for (const double spacing : this->GetInput()->GetSpacing()) pixel_size *= spacing;
      original_count_ = found.original_count;
      pixels_.assign(found.sizes.begin(), found.sizes.end());
      physical_.clear();
      for (const auto pixels : pixels_) physical_.push_back(pixels * pixel_size);
    });
  }

 private:
  itk::SizeValueType original_count_{};
  Sizes pixels_;
  PhysicalSizes physical_;
};

}  // namespace clvox_itk
