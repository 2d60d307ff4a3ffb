// Displacement fields, the interpolators that weigh a box, and N4. The metrics are timed by registration.cpp.

#include <itkBSplineTransform.h>
#include <itkComposeDisplacementFieldsImageFilter.h>
#include <itkDisplacementFieldJacobianDeterminantFilter.h>
#include <itkInvertDisplacementFieldImageFilter.h>
#include <itkLabelImageGaussianInterpolateImageFunction.h>
#include <itkN4BiasFieldCorrectionImageFilter.h>
#include <itkResampleImageFilter.h>
#include <itkTransformToDisplacementFieldFilter.h>
#include <itkWarpImageFilter.h>
#include <itkWindowedSincInterpolateImageFunction.h>

#include <cmath>

#include "cases.hpp"

namespace bench {
namespace {

using Field = itk::Image<itk::Vector<float, 3>, 3>;

/// Smooth displacements of up to two pixels. It is made once for each size.
const Field* field_for(const Inputs& inputs) {
  static Field::Pointer field;
  if (field && field->GetBufferedRegion() == inputs.image->GetBufferedRegion()) return field;
  field = Field::New();
  field->SetRegions(inputs.image->GetBufferedRegion());
  field->Allocate();
  for (itk::ImageRegionIteratorWithIndex<Field> pixel(field, field->GetBufferedRegion()); !pixel.IsAtEnd(); ++pixel) {
    for (unsigned axis = 0; axis < 3; ++axis)
      pixel.Value()[axis] = 2 * std::sin(0.1F * static_cast<float>(pixel.GetIndex()[(axis + 1) % 3]));
  }
  return field;
}

itk::ProcessObject::Pointer spline_field(const Inputs& inputs) {
  const auto spline = itk::BSplineTransform<double, 3, 3>::New();
  spline->SetTransformDomainPhysicalDimensions(itk::Vector<double, 3>(static_cast<double>(inputs.side)));
  spline->SetIdentity();
  const auto filter = itk::TransformToDisplacementFieldFilter<Field>::New();
  filter->SetTransform(spline);
  filter->SetSize(inputs.image->GetBufferedRegion().GetSize());
  return filter.GetPointer();
}

/// To an eighth of the pixels.
template <class Image, class Interpolator>
Make coarser() {
  return with<itk::ResampleImageFilter<Image, Image>> SETUP(f.SetInterpolator(Interpolator::New());
                                                            f.SetSize(Image::SizeType::Filled(in.side / 2));
                                                            f.SetOutputSpacing(typename Image::SpacingType(1.93)));
}

}  // namespace

Cases registration_cases() {
  return {
    with<itk::WarpImageFilter<Floats, Floats, Field>> SETUP(f.SetDisplacementField(field_for(in))),
        with<itk::DisplacementFieldJacobianDeterminantFilter<Field>> SETUP(f.SetInput(field_for(in))),
        with<itk::ComposeDisplacementFieldsImageFilter<Field>> SETUP(f.SetDisplacementField(field_for(in));
                                                                     f.SetWarpingField(field_for(in))),
        with<itk::InvertDisplacementFieldImageFilter<Field>> SETUP(f.SetInput(field_for(in));
                                                                   f.SetMaximumNumberOfIterations(3)),
        spline_field, coarser<Floats, itk::WindowedSincInterpolateImageFunction<Floats, 3>>(),
        coarser<Mask, itk::LabelImageGaussianInterpolateImageFunction<Mask>>(),
        with<itk::N4BiasFieldCorrectionImageFilter<Floats>> SETUP(
            f.SetMaskImage(in.mask); f.SetConvergenceThreshold(0);
            f.SetMaximumNumberOfIterations(itk::Array<unsigned>(1, 2)))
  };
}

}  // namespace bench
