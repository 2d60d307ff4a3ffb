// clvox and ITK read the same from real files, and from each other's.

#include <itkImageFileReader.h>
#include <itkImageFileWriter.h>
#include <itkMetaImageIO.h>
#include <itkNiftiImageIO.h>
#include <itkNrrdImageIO.h>
#include <itkPNGImageIO.h>
#include <itkTIFFImageIO.h>
#include <itkVectorImage.h>

#include "io/formats.hpp"
#include "io/io_support.hpp"

using namespace clvox;
using namespace clvox::test;
namespace fs = std::filesystem;

namespace {

itk::ImageIOBase::Pointer io_for(const fs::path& path) {
  const std::string extension = detail::extension_of(path);
  if (extension.starts_with(".mh")) return itk::MetaImageIO::New().GetPointer();
  if (extension.starts_with(".nii")) return itk::NiftiImageIO::New().GetPointer();
  if (extension == ".tif") return itk::TIFFImageIO::New().GetPointer();
  if (extension == ".png") return itk::PNGImageIO::New().GetPointer();
  return itk::NrrdImageIO::New().GetPointer();
}

AnyImage read_by_itk(const fs::path& path) {
  const auto reader = itk::ImageFileReader<itk::VectorImage<double, 3>>::New();
  reader->SetImageIO(io_for(path));
  reader->SetFileName(path.string());
  reader->Update();
  const auto& image = *reader->GetOutput();
  const auto size = image.GetLargestPossibleRegion().GetSize();
  const auto& direction = image.GetDirection().GetVnlMatrix();
  const Grid grid({size.begin(), size.end()},
                  {.spacing = std::vector(image.GetSpacing().Begin(), image.GetSpacing().End()),
                   .origin = std::vector(image.GetOrigin().Begin(), image.GetOrigin().End()),
                   .direction = {direction.begin(), direction.end()}});
  const ImageInfo info{grid, PixelType::float64, static_cast<int>(image.GetNumberOfComponentsPerPixel())};
  return image_of(test_context(), info, {image.GetBufferPointer(), image.GetBufferPointer() + info.values()});
}

void write_by_itk(const Image<std::uint16_t>& image, const fs::path& path, bool compressed) {
  using ItkImage = itk::Image<std::uint16_t, 3>;
  const Grid& grid = image.grid();
  ItkImage::SizeType size;
  ItkImage::DirectionType direction;
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = grid.size(axis);
    for (int row = 0; row < 3; ++row) direction(row, axis) = grid.direction(row, axis);
  }
  const auto copy = ItkImage::New();
  copy->SetRegions(size);
  copy->SetSpacing(grid.options().spacing.values().data());
  copy->SetOrigin(grid.options().origin.values().data());
  copy->SetDirection(direction);
  copy->Allocate();
  const auto pixels = image.read();
  std::copy(pixels.begin(), pixels.end(), copy->GetBufferPointer());

  const auto writer = itk::ImageFileWriter<ItkImage>::New();
  writer->SetImageIO(io_for(path));
  writer->SetFileName(path.string());
  writer->SetUseCompression(compressed);
  writer->SetInput(copy);
  writer->Update();
}

void check_same(const AnyImage& actual, const AnyImage& expected, double geometry_tolerance) {
  for (int axis = 0; axis < 3; ++axis) CHECK(actual.grid().size(axis) == expected.grid().size(axis));
  CHECK(largest_difference(geometry_of(actual.grid()), geometry_of(expected.grid())) <= geometry_tolerance);
  CHECK(largest_difference(values_of(actual), values_of(expected)) == 0);
}

}  // namespace

TEST_CASE("real files read as they do in ITK" * doctest::skip(!has_data())) {
  for (const std::string name :
       {"volumes/ct-head-phantom.mha", "volumes/ct-head-small.mha", "volumes/ct-oblique.nii.gz",
        "volumes/mr-oblique.nii.gz", "volumes/mr-coronal.nrrd", "volumes/fluorescence-neurons.tif",
        "volumes/fluorescence-psf.tif", "scans/neutron-sinogram-360.tif", "scans/cylinder/frames/Projection3.tif",
        "scans/cylinder/projections.mha", "scans/cylinder/fdk-preview.png"}) {
    CAPTURE(name);
    check_same(load(data_file(name)), read_by_itk(data_file(name)), 0);
  }
}

TEST_CASE("what ITK writes reads as it does in ITK, and is refused when cut off") {
  const ScratchFolder folder;
  for (const bool compressed : {false, true}) {
    for (const std::string name : {"a.mha", "b.mhd", "c.nrrd", "d.nhdr", "e.nii", "f.nii.gz", "g.tif", "h.png"}) {
      INFO(name, compressed ? " compressed" : "");
      const AnyImage image =
          noise(test_context(), {oblique_grid({31, 17, name == "h.png" ? 1 : 5}), PixelType::uint16}, 3);
      write_by_itk(image, folder / name, compressed);
      CHECK(values_of(load(folder / name)) == values_of(image));
      check_same(load(folder / name), read_by_itk(folder / name), 0);
      const std::string data = name == "b.mhd"    ? (compressed ? "b.zraw" : "b.raw")
                               : name == "d.nhdr" ? (compressed ? "d.raw.gz" : "d.raw")
                                                  : name;
      check_cuts(folder / data, folder / name);
    }
  }
}

TEST_CASE("ITK reads what clvox writes") {
  const ScratchFolder folder;
  for (const int components : {1, 3}) {
    for (const PixelType type : {PixelType::uint8, PixelType::int16, PixelType::float32, PixelType::int64}) {
      const AnyImage image = noise(test_context(), {oblique_grid(), type, components}, 4);
      for (const std::string name : {"a.mha", "b.mhd", "LIST.mhd", " c.mhd", "d.nrrd", "e.nhdr", "f.nii", "g.nii.gz"}) {
        INFO(name, ": ", components, " x ", std::string(name_of(type)));
        write_image(image, folder / name);
        check_same(read_by_itk(folder / name), image, name.find(".nii") != std::string::npos ? 2e-5 : 1e-14);
      }
    }
    for (const PixelType type : {PixelType::uint8, PixelType::uint16}) {
      const AnyImage flat = noise(test_context(), {Grid({9, 4}, {.spacing = {0.5, 2.0}}), type, components}, 5);
      const AnyImage stack =
          noise(test_context(), {Grid({9, 4, 3}, {.spacing = {0.5, 2.0, 1.0}}), type, components}, 6);
      write_image(flat, folder / "a.png");
      check_same(read_by_itk(folder / "a.png"), flat, 0);
      write_image(stack, folder / "a.tif");
      check_same(read_by_itk(folder / "a.tif"), stack, 0);
    }
  }
}

TEST_CASE("MetaImage's synonyms rank as in ITK") {
  const ScratchFolder folder;
  for (const std::string lines :
       {"Position = 1 2\nOffset = 3 4\n", "Origin = 1 2\nOffset = 3 4\n", "ElementSize = 2 3\n",
        "ElementSpacing = 0.1 0.7\nElementSize = 2 3\n", "ElementSpacing = -2 3\nRotation = 0.6 0.8 -0.8 0.6\n",
        "Orientation = 0 1 -1 0\n", "TransformMatrix = 0 1 -1 0\nOrientation = 0 -1 1 0\n",
        "AnatomicalOrientation = LP\n", "BinaryDataByteOrderMSB = True\nElementByteOrderMSB = False\n",
        "HeaderSize = -1\n", "HeaderSize = 3\n"}) {
    CAPTURE(lines);
    write_file(folder / "a.mha", "NDims = 2\nDimSize = 2 2\n" + lines +
                                     "ElementType = MET_LONG\nElementDataFile = LOCAL\nabcdefghijklmnopqr");
    check_same(load(folder / "a.mha"), read_by_itk(folder / "a.mha"), 0);
  }
}
