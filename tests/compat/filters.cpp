// Every filter with every option, on a plane of fives and on a square of 4 × 4 ones.

#include "expect.hpp"

using namespace clvox;

namespace {

void smoothing(const AnyImage& fives) {
  EXPECT(all_near(gaussian(fives, {.sigma = {1.0, 1.0}, .max_error = 0.01, .use_spacing = true, .max_radius = 8}), 5));
  EXPECT(all_near(recursive_gaussian(fives, {.axis = 0, .sigma = 1, .order = 0, .normalize_across_scale = false}), 5));
  EXPECT(all_near(smoothing_recursive_gaussian(fives, SmoothingRecursiveGaussianOptions{.sigma = 1.0}), 5));
  EXPECT(all_near(unsharp_mask(fives, UnsharpMaskOptions{.sigma = 1.0, .amount = 0.5, .threshold = 0}), 5));
  EXPECT(all_near(mean_filter(fives, MeanOptions{.radius = 1}), 5) && all_near(box_mean(fives), 5));
  EXPECT(all_near(median_filter(fives, MedianOptions{.radius = 1}), 5));
  const BilateralOptions bilateral{.domain_sigma = 1.0, .range_sigma = 9, .radius = 1, .range_samples = 100};
  EXPECT(all_near(bilateral_filter(fives, bilateral), 5));
  const DiffusionOptions diffusion{
      .iterations = 1, .conductance = 1, .time_step = 0.1, .use_spacing = true, .fixed_gradient = 1};
  EXPECT(all_near(gradient_diffusion(fives, diffusion), 5) && all_near(curvature_diffusion(fives, diffusion), 5));
  EXPECT(all_near(curvature_flow(fives, CurvatureFlowOptions{.iterations = 1, .time_step = 0.05, .use_spacing = true}),
                  5));
  EXPECT(all_near(
      total_variation_denoise(fives, TotalVariationOptions{.weight = 0.1, .iterations = 2, .use_spacing = true}), 5));
  static_assert(std::is_aggregate_v<GaussianOptions> && std::is_aggregate_v<RecursiveGaussianOptions>);
}

void derivatives(const AnyImage& fives) {
  EXPECT(all_near(gradient(fives, GradientOptions{.use_spacing = true, .use_direction = true}), 0));
  EXPECT(all_near(gradient_magnitude(fives, DerivativeOptions{.use_spacing = true}), 0) &&
         all_near(laplacian(fives), 0));
  EXPECT(all_near(gaussian_derivative(fives, GaussianDerivativeOptions{.sigma = 1.0,
                                                                       .order = {1, 0},
                                                                       .normalize_across_scale = false,
                                                                       .max_error = 0.01,
                                                                       .use_spacing = true,
                                                                       .max_radius = 8}),
                  0));
  EXPECT(all_near(
      gaussian_gradient(fives,
                        GaussianGradientOptions{.sigma = 1.0, .normalize_across_scale = false, .use_direction = true}),
      0));
  const GaussianScaleOptions scale{.sigma = 1.0, .normalize_across_scale = false};
  EXPECT(all_near(gaussian_gradient_magnitude(fives, scale), 0) && all_near(laplacian_of_gaussian(fives, scale), 0));
  EXPECT(hessian(fives, scale).components() == 3);
  EXPECT(all_near(difference_of_gaussians(fives, DifferenceOfGaussiansOptions{.sigma = 1.0, .wide_sigma = 2.0}), 0));
  EXPECT(all_near(hessian_eigenvalues(fives, HessianEigenvaluesOptions{.sigma = 1.0,
                                                                       .normalize_across_scale = false,
                                                                       .order = EigenvalueOrder::magnitude}),
                  0));
  EXPECT(all_near(objectness(fives, ObjectnessOptions{.sigma = 1.0,
                                                      .normalize_across_scale = false,
                                                      .object_dimension = 1,
                                                      .bright_object = true,
                                                      .alpha = 0.5,
                                                      .beta = 0.5,
                                                      .gamma = 5,
                                                      .scale_by_eigenvalue = true}),
                  0));
}

void convolutions(const AnyImage& fives) {
  const AnyImage box = filled(fives.context(), Grid({3, 3}), 1);
  EXPECT(all_near(
      convolve(fives, box, ConvolveOptions{.boundary = Boundary::zero_flux, .constant = 0, .normalize = false}), 45));
  EXPECT(
      all_near(separable_convolve(
                   fives,
                   SeparableOptions{
                       .x = {1, 1}, .y = {3}, .z = {}, .order = {0, 1}, .boundary = Boundary::mirror, .constant = 0}),
               30));
  EXPECT(all_near(
      fft_convolve(fives, box, FftConvolveOptions{.boundary = Boundary::periodic, .constant = 0, .normalize = true}),
      5));
  EXPECT(all_near(richardson_lucy(fives, box,
                                  RichardsonLucyOptions{.iterations = 1,
                                                        .boundary = Boundary::zero_flux,
                                                        .constant = 0,
                                                        .normalize = true,
                                                        .greatest_prime_factor = 5}),
                  5));
}

void intensities(const AnyImage& fives, const AnyImage& square) {
  EXPECT(all_near(shift_scale(fives, ShiftScaleOptions{.shift = 1, .scale = 2}), 12));
  EXPECT(all_near(
      intensity_window(
          fives,
          IntensityWindowOptions{.window_minimum = 0, .window_maximum = 10, .output_minimum = 0, .output_maximum = 4}),
      2));
  EXPECT(near(sum_of(rescale_intensity(square, RescaleOptions{.output_minimum = 0, .output_maximum = 3})), 48));
  EXPECT(all_near(clamp_filter(fives, ClampOptions{.lower = 0, .upper = 4}), 4));
  EXPECT(all_near(threshold(fives, ThresholdOptions{.lower = 6, .upper = 7, .outside_value = 1}), 1));
  EXPECT(all_near(
      binary_threshold(fives, BinaryThresholdOptions{.lower = 4, .upper = 6, .inside_value = {}, .outside_value = 0}),
      255));
  const OtsuResult otsu = otsu_threshold(square, OtsuOptions{.bins = 256, .inside_value = 0, .outside_value = 1});
  EXPECT(sum_of(otsu.image) == 16 && otsu.threshold < 1);
  EXPECT(sum_of(mask_filter(fives, square, MaskOptions{.masking_value = 0, .outside_value = 0})) == 80);
  EXPECT(all_near(select_component(compose({fives, fives}), 1), 5));
  const Statistics found = statistics(square);
  EXPECT(found.count == 144 && found.minimum == 0 && found.maximum == 1 && found.sum == 16);
  EXPECT(near(found.mean, 1.0 / 9) && near(found.variance, 128.0 / 9 / 143));
  const Histogram counted = histogram(square, HistogramOptions{.bins = 2, .lower = 0, .upper = 2});
  EXPECT(counted.edges.at(1) == 1 && counted.counts.at(1) == 16);
}

void morphology(const AnyImage& square) {
  const MorphologyOptions box{.radius = 1, .element = StructuringElement::box};
  EXPECT(sum_of(dilate(square, box)) == 36 && sum_of(erode(square, box)) == 4);
  EXPECT(sum_of(dilate(square, {.element = StructuringElement::cross})) == 32);
  EXPECT(sum_of(erode(square, {.element = StructuringElement::ball})) == 4);
  EXPECT(sum_of(opening(square)) == 16 && sum_of(closing(square)) == 16);
  EXPECT(sum_of(white_top_hat(square)) == 0 && sum_of(black_top_hat(square)) == 0);
  const BinaryMorphologyOptions ones{
      .radius = 1, .element = StructuringElement::box, .foreground_value = 1, .background_value = 0};
  EXPECT(sum_of(binary_dilate(square, ones)) == 36 && sum_of(binary_erode(square, ones)) == 4);
  EXPECT(sum_of(binary_opening(square, ones)) == 16 && sum_of(binary_closing(square, ones)) == 16);
  EXPECT(sum_of(binary_white_top_hat(square, ones)) == 0 && sum_of(binary_black_top_hat(square, ones)) == 0);
}

void segmentation(const AnyImage& fives, const AnyImage& square) {
  const Image<std::uint32_t> labels =
      connected_components(square, ConnectedComponentsOptions{.fully_connected = false});
  EXPECT(sum_of(labels) == 16 &&
         sum_of(relabel(labels, RelabelOptions{.minimum_size = 17, .sort_by_size = true})) == 0);
  EXPECT(sum_of(remove_small_objects(
             square, RemoveSmallObjectsOptions{.minimum_size = 16, .fully_connected = false, .labeled = false})) == 16);
  EXPECT(sum_of(remove_border_objects(square,
                                      RemoveBorderObjectsOptions{.fully_connected = false, .labeled = false})) == 16);
  EXPECT(sum_of(fill_holes(square, FillHolesOptions{.foreground_value = 1, .fully_connected = false})) == 16);
  EXPECT(sum_of(regional_maxima(square, RegionalMaximaOptions{.fully_connected = false,
                                                              .flat_is_maximum = true,
                                                              .foreground_value = 2,
                                                              .background_value = 0})) == 32);
  EXPECT(distance_map(square,
                      DistanceMapOptions{
                          .background_value = 0, .inside_is_positive = false, .use_spacing = true, .squared = true})
             .read<float>()[0] == 32);
  const LabelTable table = label_statistics(labels, LabelStatisticsOptions{.intensity = fives});
  const LabelRow& row = table.rows.at(0);
  EXPECT(table.axes == 2 && table.has_intensity && row.label == 1 && row.size == 16 && row.physical_size == 16);
  EXPECT(row.centroid[0] == 5.5 && row.first[1] == 4 && row.last[1] == 7 && row.intensity.mean == 5);
  EXPECT(to_csv(table).rfind("label,", 0) == 0);
}

void geometry(const AnyImage& fives, const AnyImage& square) {
  EXPECT(sum_of(pad(fives, PadOptions{.lower = {1, 0}, .upper = 0, .boundary = Boundary::constant, .constant = 1})) ==
         732);
  EXPECT(all_near(crop(square, CropOptions{.lower = 4, .upper = 4}), 1));
  EXPECT(flip(fives, FlipOptions{.axes = {0}, .about_origin = false}).grid().direction(0, 0) == -1);
  EXPECT(permute_axes(fives, PermuteOptions{.order = {1, 0}}).grid().direction(0, 1) == 1);
  EXPECT(sum_of(shrink(fives, ShrinkOptions{.factor = 2})) == 180 && sum_of(bin_shrink(fives, {.factor = 2})) == 180);
  EXPECT(all_near(pyramid_level(fives, PyramidLevelOptions{.factor = 2, .max_error = 0.1}), 5));
  EXPECT(gaussian_pyramid(fives, PyramidOptions{.levels = 2, .max_error = 0.1}).at(0).grid().size(0) == 6);
  EXPECT(sum_of(maximum_projection(fives, AxisProjectionOptions{.axis = 0})) == 60 &&
         all_near(mean_projection(fives), 5));

  const AnyImage field = demons(fives, fives,
                                DemonsOptions{.iterations = 1,
                                              .sigma = 1.0,
                                              .update_sigma = 0.0,
                                              .max_error = 0.1,
                                              .max_radius = 30,
                                              .intensity_threshold = 0.001,
                                              .max_rms_error = 0,
                                              .use_moving_gradient = false,
                                              .initial_field = {}});
  EXPECT(all_near(field, 0) && Transform::bspline(field).axes() == 2 &&
         Transform::displacement_field(field).axes() == 2);
  const Transform shift = Transform::translation({1, 0}).then(Transform::affine({1, 0, 0, 1}, {1, 0}, {0, 0}));
  for (const Interpolation how : {Interpolation::nearest, Interpolation::linear, Interpolation::cubic}) {
    const ResampleOptions options{.transform = shift,
                                  .like = fives.grid(),
                                  .size = 12,
                                  .spacing = 1.0,
                                  .origin = 0.0,
                                  .interpolation = how,
                                  .default_value = 1};
    EXPECT(near(sum_of(resample(fives, options)), 624, 0.01));
  }
}

}  // namespace

int main() {
  return status_of([] {
    const Context gpu({.cache_directory = ""});
    const AnyImage fives = filled(gpu, Grid({12, 12}), 5);
    const Image<std::uint8_t> square(gpu, fives.grid());
    int i = 0;
    for (std::uint8_t& pixel : square.overwrite()) {
      pixel = i % 12 / 4 == 1 && i / 12 / 4 == 1 ? 1 : 0;
      ++i;
    }
    smoothing(fives);
    derivatives(fives);
    convolutions(fives);
    intensities(fives, square);
    morphology(square);
    segmentation(fives, square);
    geometry(fives, square);
  });
}
