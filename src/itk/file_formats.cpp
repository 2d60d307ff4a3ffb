#include <itkGDCMImageIOFactory.h>
#include <itkMetaImageIOFactory.h>
#include <itkNiftiImageIOFactory.h>
#include <itkNrrdImageIOFactory.h>
#include <itkPNGImageIOFactory.h>
#include <itkTIFFImageIOFactory.h>

#include <mutex>

#include "clvox/itk/factories.hpp"
#include "itk/factory.hpp"

namespace clvox_itk {
namespace {

// A project that finds ITK only through clvox lacks the code that ITK_USE_FILE generates, and so could open no file.
void register_file_formats() {
  if (!itk::ObjectFactoryBase::CreateAllInstance("itkImageIOBase").empty()) return;
  itk::MetaImageIOFactory::RegisterOneFactory();
  itk::NrrdImageIOFactory::RegisterOneFactory();
  itk::NiftiImageIOFactory::RegisterOneFactory();
  itk::TIFFImageIOFactory::RegisterOneFactory();
  itk::PNGImageIOFactory::RegisterOneFactory();
  itk::GDCMImageIOFactory::RegisterOneFactory();
}

}  // namespace

void register_factories() {
  static std::once_flag once;
  std::call_once(once, register_file_formats);
  detail::register_offers();
}

}  // namespace clvox_itk
