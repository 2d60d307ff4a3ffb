#pragma once

// Filters that move pixels, or make fewer of them.

#include "clvox/itk/detail/boundary.hpp"
#include "clvox/itk/detail/filter.hpp"
#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk {

namespace detail {

template <class Pad>
Job& describe_pad(Job& job, const Pad& filter) {
  return job.run("pad")
      .vectors()
      .copies()
      .set("lower", filter.GetPadLowerBound())
      .set("upper", filter.GetPadUpperBound());
}

}  // namespace detail

template <class... T>
class ConstantPadImageFilter : public detail::Filter<ConstantPadImageFilter<T...>, itk::ConstantPadImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::set_boundary(detail::describe_pad(job, *this), this->GetBoundaryCondition());
  }
};

template <class... T>
class ZeroFluxNeumannPadImageFilter
    : public detail::Filter<ZeroFluxNeumannPadImageFilter<T...>, itk::ZeroFluxNeumannPadImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::set_boundary(detail::describe_pad(job, *this), this->GetBoundaryCondition());
  }
};

template <class... T>
class WrapPadImageFilter : public detail::Filter<WrapPadImageFilter<T...>, itk::WrapPadImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::set_boundary(detail::describe_pad(job, *this), this->GetBoundaryCondition());
  }
};

template <class... T>
class MirrorPadImageFilter : public detail::Filter<MirrorPadImageFilter<T...>, itk::MirrorPadImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::require(this->GetDecayBase() == 1, "its mirror images decay");
    detail::describe_pad(job, *this).choose("boundary", "mirror");
  }
};

template <class... T>
class CropImageFilter : public detail::Filter<CropImageFilter<T...>, itk::CropImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("crop")
        .vectors()
        .copies()
        .set("lower", this->GetLowerBoundaryCropSize())
        .set("upper", this->GetUpperBoundaryCropSize());
  }
};

template <class... T>
class FlipImageFilter : public detail::Filter<FlipImageFilter<T...>, itk::FlipImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::Numbers axes;
    for (unsigned axis = 0; axis < this->ImageDimension; ++axis) {
      if (this->GetFlipAxes()[axis]) axes.push_back(axis);
    }
    job.run("flip").vectors().set("axes", axes);
  }
};

template <class... T>
class PermuteAxesImageFilter : public detail::Filter<PermuteAxesImageFilter<T...>, itk::PermuteAxesImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override { job.run("permute").vectors().set("order", this->GetOrder()); }
};

template <class... T>
class ShrinkImageFilter : public detail::Filter<ShrinkImageFilter<T...>, itk::ShrinkImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    // ITK goes by physical points, so rounding errors decide its ties.
    const auto& output = *this->GetOutput();
    typename itk::ShrinkImageFilter<T...>::OutputImageType::PointType point;
    output.TransformIndexToPhysicalPoint(output.GetLargestPossibleRegion().GetIndex(), point);
    detail::describe_shrink(job, detail::numbers(this->GetShrinkFactors()),
                            detail::numbers(this->GetInput()->TransformPhysicalPointToIndex(point)));
  }
};

template <class... T>
class BinShrinkImageFilter : public detail::Filter<BinShrinkImageFilter<T...>, itk::BinShrinkImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_bin_shrink(job, detail::numbers(this->GetShrinkFactors()));
  }
};

template <class... T>
class MaximumProjectionImageFilter
    : public detail::Filter<MaximumProjectionImageFilter<T...>, itk::MaximumProjectionImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("maximum-projection").copies().set("axis", this->GetProjectionDimension());
  }
};

template <class... T>
class MeanProjectionImageFilter
    : public detail::Filter<MeanProjectionImageFilter<T...>, itk::MeanProjectionImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    job.run("mean-projection").sums().choose("rounding", "toward-zero").set("axis", this->GetProjectionDimension());
  }
};

template <class... T>
class ExtractImageFilter : public detail::Filter<ExtractImageFilter<T...>, itk::ExtractImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    const auto region = this->GetExtractionRegion();
    detail::describe_extract(job, detail::numbers(region.GetIndex()), detail::numbers(region.GetSize()));
  }
};

template <class... T>
class RegionOfInterestImageFilter
    : public detail::Filter<RegionOfInterestImageFilter<T...>, itk::RegionOfInterestImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    const auto region = this->GetRegionOfInterest();
    detail::require(region.GetNumberOfPixels() > 0, "its region is empty");
    detail::describe_extract(job, detail::numbers(region.GetIndex()), detail::numbers(region.GetSize()));
  }
};

template <class... T>
class PasteImageFilter : public detail::Filter<PasteImageFilter<T...>, itk::PasteImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    const auto region = this->GetSourceRegion();
    job.input(detail::pixels_of(this->GetSourceImage()));
    detail::describe_paste(job, detail::numbers(region.GetIndex()), detail::numbers(region.GetSize()),
                           detail::numbers(this->GetDestinationIndex()));
  }
};

template <class... T>
class OrientImageFilter : public detail::Filter<OrientImageFilter<T...>, itk::OrientImageFilter<T...>> {
 protected:
  void Describe(detail::Job& job) override {
    detail::describe_orient(job, detail::numbers(this->GetPermuteOrder()), detail::numbers(this->GetFlipAxes()));
    job.then([this](const detail::Numbers&) {
      this->GetOutput()->SetMetaDataDictionary(this->GetInput()->GetMetaDataDictionary());
      // If nothing is flipped, ITK's run replaces the origin that it has announced.
      if (!this->NeedToFlip()) this->GetOutput()->SetOrigin(this->GetInput()->GetOrigin());
    });
  }
};

template <class... T>
class ChangeInformationImageFilter
    : public detail::Filter<ChangeInformationImageFilter<T...>, itk::ChangeInformationImageFilter<T...>> {
 public:
  // After a run by ITK the output has the input's own memory, which the device must not write.
  void GenerateData() override {
    using Image = typename itk::ChangeInformationImageFilter<T...>::OutputImageType;
    this->GetOutput()->SetPixelContainer(Image::PixelContainer::New());
    this->generate_outputs();
  }

 protected:
  void Describe(detail::Job& job) override { detail::describe_cast(job); }
};

}  // namespace clvox_itk
