#pragma once

// As preambles.hpp, for the pages that use ITK.

#include <itkImageFileReader.h>
#include <itkMetaImageIOFactory.h>

#include "clvox/itk/factories.hpp"
#include "docs/preambles.hpp"

namespace clvox::test {

/// An ITK program, which must run its Gaussian on the device.
struct ItkNames : UsualNames {
  using Image = itk::Image<float, 3>;

  ItkNames() {
    itk::MetaImageIOFactory::RegisterOneFactory();
    reader->SetFileName("head.mha");
    clvox_itk::set_always_on_device(true);  // The image is too small to pay.
    clvox_itk::take_report();
  }
  ~ItkNames() { clvox_itk::unregister_factories(); }

  void check_results() const {
    const clvox_itk::Report report = clvox_itk::take_report();
    REQUIRE(report.rows.size() == 1);
    CHECK(report.rows[0].filter == "DiscreteGaussianImageFilter");
    CHECK(report.rows[0].device == gpu.device().name);
  }

  itk::ImageFileReader<Image>::Pointer reader = itk::ImageFileReader<Image>::New();
};

template <>
struct Page<"docs/itk.md"> : ItkNames {};

template <>
struct Page<"README.md"> : ItkNames {
  void check_results() const {
    ItkNames::check_results();
    CHECK(std::abs(middle_of("volume.nii.gz") - 1.02) < 0.02);
  }
};

}  // namespace clvox::test
