#include "itk/registration/spaces.hpp"

namespace clvox_itk::detail {
namespace {

/// An image shows its two matrices only to a subclass.
template <unsigned Axes>
struct Matrices : itk::ImageBase<Axes> {
  static exact::Space of(const itk::ImageBase<Axes>& image) {
    exact::Space space{.to_point = map_from<Axes>(image.*&Matrices::m_IndexToPhysicalPoint, image.GetOrigin()),
                       .to_index = map_from<Axes>(image.*&Matrices::m_PhysicalPointToIndex, image.GetOrigin()).matrix,
                       .axes = Axes};
    for (unsigned axis = 0; axis < Axes; ++axis) {
      space.region.start.at(axis) = image.GetBufferedRegion().GetIndex(axis);
      space.region.size.at(axis) = static_cast<std::int64_t>(image.GetBufferedRegion().GetSize(axis));
      space.spacing.at(axis) = image.GetSpacing()[axis];
    }
    return space;
  }
};

}  // namespace

exact::Space buffered_space(const itk::DataObject& image) {
  if (const auto* plane = dynamic_cast<const itk::ImageBase<2>*>(&image)) return Matrices<2>::of(*plane);
  const auto* volume = dynamic_cast<const itk::ImageBase<3>*>(&image);
  require(volume != nullptr, "an image has neither two nor three axes");
  return Matrices<3>::of(*volume);
}

exact::Space whole_space(const Operand& image) {
  exact::Space space = buffered_space(image.image());
  const clvox::Grid& grid = image.info.grid;
  space.region = {{grid.start(0), grid.start(1), grid.start(2)}, image.whole().size};
  return space;
}

}  // namespace clvox_itk::detail
