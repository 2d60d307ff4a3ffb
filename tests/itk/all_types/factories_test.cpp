#include <itkBinaryThresholdImageFilter.h>

#include "clvox/itk/device_filter.hpp"
#include "itk/support.hpp"

namespace clvox::test {
namespace {

template <class Pixel, unsigned Axes>
void check_type() {
  using Image = itk::Image<Pixel, Axes>;
  using Filter = itk::BinaryThresholdImageFilter<Image, itk::Image<unsigned char, Axes>>;
  const Session session;
  const auto program = [] {
    const auto filter = after<Filter>(sample<Image>());
    filter->SetLowerThreshold(120);
    return updated(filter);
  };
  const auto expected = program();
  clvox_itk::register_factories();
  CHECK(program() == expected);
  CHECK(clvox_itk::take_report().rows.at(0).device == test_context().device().name);
}

}  // namespace

TEST_CASE_TEMPLATE("register_factories covers the documented types", Pixel, float, short, unsigned short,
                   unsigned char) {
  check_type<Pixel, 2>();
  check_type<Pixel, 3>();
}

TEST_CASE("every override makes a clvox filter") {
  const Session session;
  clvox_itk::register_factories();
  int overrides = 0;
  for (itk::ObjectFactoryBase* factory : itk::ObjectFactoryBase::GetRegisteredFactories()) {
    if (std::string_view(factory->GetNameOfClass()) != "ClvoxFactory") continue;
    for (const std::string& name : factory->GetClassOverrideNames()) {
      const auto filter = itk::ObjectFactoryBase::CreateInstance(name.c_str());
      filter->UnRegister();  // As New() does.
      CHECK_MESSAGE(dynamic_cast<clvox_itk::DeviceFilter*>(filter.GetPointer()) != nullptr, name);
      ++overrides;
    }
  }
  CHECK(overrides > 600);
}

}  // namespace clvox::test
