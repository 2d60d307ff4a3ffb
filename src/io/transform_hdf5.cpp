#include <itkHDF5TransformIO.h>

#include "io/formats.hpp"
#include "io/itk_image_io.hpp"
#include "io/stored_transform.hpp"
#include "runtime/platform.hpp"

namespace clvox::detail {

std::vector<StoredTransform> read_hdf5_transforms(const std::filesystem::path& path) {
  const auto io = itk::HDF5TransformIO::New();
  io->SetFileName(path.string());
  // HDF5 prints its errors, and ITK's words for them are only the name of a function.
  without_standard_error([&] {
    try {
      call_itk([&] { io->Read(); });
    } catch (const FileFault& fault) {
      throw FileFault("it is cut off, damaged or no HDF5 file of ITK's transforms ({})", fault.what());
    }
  });
  std::vector<StoredTransform> all;
  for (const auto& transform : io->GetReadTransformList()) {
    StoredTransform& stored = all.emplace_back(StoredTransform{transform->GetTransformTypeAsString()});
    if (is_composite(stored)) continue;
    const auto& parameters = transform->GetParameters();
    const auto& fixed = transform->GetFixedParameters();
    stored.parameters.assign(parameters.begin(), parameters.end());
    stored.fixed.assign(fixed.begin(), fixed.end());
  }
  return all;
}

}  // namespace clvox::detail
