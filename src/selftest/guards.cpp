#include "selftest/guards.hpp"

#include <algorithm>

namespace clvox::selftest {

// Each check compiles its programs, so a guard names the one that is most like the work that users will have asked for.
const std::vector<Guard>& guards() {
  using Names = std::vector<std::string_view>;
  static const auto* const all = [] {
    const Names objects{"objects/face-connected", "objects/fully-connected", "objects/remove-border",
                        "objects/fill-holes", "objects/regional-maxima"};
    const Names labels{"labels/relabel", "labels/relabel-64-bit", "labels/statistics"};
    const Names transforms{"fft/convolution", "fft/richardson-lucy"};
    const Names floods{"flood/h-maxima", "flood/watershed", "shapes/parts"};
    // Never destroyed, so that a static's destructor may run a filter.
    return new std::vector<Guard>{
        {"/random_lanes.cl", "", {"random/normal"}},
        {"const double", "", {"expressions/doubles"}},
        {"/walk.cl", "", {"expressions/floats"}},
        {"/statistics.cl", "", {"reductions/statistics"}},
        {"/histogram.cl", "", {"reductions/histogram"}},

        {"/separable_fused.cl", "separable_fused_any", {"gaussian/radius-3-integers"}},
        {"/separable_fused.cl", "", {"gaussian/radius-5"}},
        {"/separable_rows.cl", "", {"gaussian/radius-5"}},
        {"/separable_strips.cl", "", {"gaussian/radius-11"}},
        {"/separable_passes.cl", "", {"gaussian/passes"}},
        {"/recursive_groups.cl", "recursive_along", {"recursive/long-rows"}},
        {"/recursive_groups.cl", "recursive_across", {"recursive/long-columns"}},
        {"/recursive_groups.cl", "AXES 3", {"recursive/hessian-eigenvalues"}},
        {"/recursive_groups.cl", "", {"recursive/gaussian"}},
        {"/recursive_vectors.cl", "AXES 3", {"recursive/hessian-eigenvalues"}},
        {"/recursive_vectors.cl", "", {"recursive/gaussian"}},
        {"/tensors.cl", "", {"recursive/tensor-eigenvalues"}},
        {"/convolution.cl", "", {"convolution/direct"}},
        {"VkFFT", "fft_reals", {"preprocess/paganin"}},
        {"VkFFT", "", {"fft/vkfft-lines"}},
        {"/fft_lines.cl", "", {"fft/convolution", "fdk/fourier"}},
        {"/fft_lanes.cl", "", transforms},
        {"/fft_padding.cl", "", transforms},
        {"/fft_image_rows.cl", "", transforms},
        {"/fft_strip_product.cl", "", transforms},
        {"/fft_products.cl", "multiply_spectra", {"fft/products"}},
        {"/fft_products.cl", "", transforms},
        {"/fft_lucy_rows.cl", "", {"fft/richardson-lucy"}},

        {"/derivatives.cl", "gradient", {"derivatives/gradient"}},
        {"/derivatives.cl", "laplacian", {"derivatives/laplacian"}},
        {"/derivatives.cl", "", {"derivatives/gradient-magnitude"}},
        {"/mean_gradient.cl", "", {"denoising/gradient-diffusion"}},
        {"/diffusion.cl", "curvature_flow", {"denoising/curvature-flow"}},
        {"/diffusion.cl", "curvature_diffusion", {"denoising/curvature-diffusion"}},
        {"/diffusion.cl", "", {"denoising/gradient-diffusion"}},
        {"/total_variation.cl", "", {"denoising/total-variation"}},
        {"/bilateral.cl", "", {"denoising/bilateral"}},
        {"/bilateral_columns.cl", "", {"denoising/bilateral"}},
        {"/non_local_means.cl", "", {"contrast/non-local-means"}},
        {"/percentiles.cl", "", {"contrast/percentiles"}},
        {"/contrast.cl", "look_up", {"contrast/match-histogram"}},
        {"/contrast.cl", "", {"contrast/clahe"}},
        {"/rolling_ball.cl", "", {"contrast/rolling-ball"}},
        {"/median.cl", "median_columns", {"median/75-values"}},
        {"/median.cl", "", {"median/27-values"}},
        {"/rank_planes.cl", "", {"median/135-values"}},
        {"/rank_histograms.cl", "", {"median/bytes"}},
        {"/rank_tiles.cl", "", {"median/5041-values"}},
        {"/sliding_tiles.cl", "SUMS 0", {"morphology/small-ball"}},
        {"/sliding_tiles.cl", "", {"mean/small-box"}},
        {"/sliding_runs.cl", "", {"morphology/long-disc"}},
        {"/sliding_bands.cl", "", {"morphology/long-ball"}},
        {"/sliding_masks.cl", "", {"morphology/mask-ball"}},
        {"/sliding_rows.cl", "", {"mean/small-box"}},
        {"/sliding_chunks.cl", "", {"mean/long-box"}},

        {"/pixel_moves.cl", "move_tiles", {"rearrange/permute"}},
        {"/pixel_moves.cl", "", {"rearrange/pad"}},
        {"/components.cl", "", {"rearrange/components"}},
        {"/binning.cl", "", {"shrink/bins", "shrink/mean-projection", "shrink/maximum-projection"}},
        {"/sampling.cl", "TAPS 6", {"resample/sinc"}},
        {"/sampling.cl", "VOTES 1", {"resample/label"}},
        {"/sampling.cl", "TAPS 4", {"resample/cubic"}},
        {"/sampling.cl", "", {"resample/linear", "resample/cubic"}},
        {"/sampling_vectors.cl", "", {"resample/linear"}},
        {"/pyramid.cl", "", {"registration/linear"}},
        {"/points.cl", "", {"registration/linear"}},
        {"/deformable.cl", "count_blocks", {"registration/deformable-information"}},
        {"/deformable.cl", "weigh_bins", {"registration/deformable-information"}},
        {"/deformable.cl", "", {"registration/deformable"}},
        {"/phases.cl", "", {"registration/phase-correlation"}},
        {"/fields.cl", "", {"registration/fields"}},
        {"/n4.cl", "", {"bias/n4"}},
        {"/sharpening.cl", "", {"bias/n4"}},
        {"/demons.cl", "", {"registration/demons"}},

        {"/forest.cl", "", objects},
        {"/masks.cl", "", objects},
        {"/draw_labels.cl", "", objects},
        {"/maxima.cl", "", {"objects/regional-maxima"}},
        {"/label_slots.cl", "", labels},
        {"/label_order.cl", "", {"labels/relabel-many"}},
        {"/label_surface.cl", "", {"labels/shapes"}},
        {"/label_shapes.cl", "", {"labels/shapes"}},
        {"/label_statistics.cl", "", {"labels/statistics"}},
        {"/label_percentiles.cl", "join_copies", {"labels/large-percentiles"}},
        {"/label_percentiles.cl", "", {"labels/percentiles"}},
        {"/label_columns.cl", "", {"labels/columns"}},
        {"/surface_distances.cl", "", {"labels/compare"}},
        {"/flood_pixels.cl", "SEEDED 1", {"flood/watershed"}},
        {"/flood_pixels.cl", "", floods},
        {"/flood_basins.cl", "SEEDED 1", {"flood/watershed"}},
        {"/flood_basins.cl", "", floods},
        {"/flood_images.cl", "SEEDED 1", {"flood/watershed"}},
        {"/flood_images.cl", "", floods},
        {"/flood_trees.cl", "", floods},
        {"/marching.cl", "TILE_Z 1", {"fronts/marching-plane"}},
        {"/marching.cl", "", {"fronts/marching"}},
        {"/active_contour.cl", "", {"fronts/contour"}},
        {"/label_parts.cl", "", {"shapes/parts"}},
        {"/label_neighbours.cl", "majority", {"shapes/majority"}},
        {"/label_neighbours.cl", "", {"shapes/outlines"}},
        {"/expand_labels.cl", "", {"shapes/expand"}},
        {"/follow_marks.cl", "", {"shapes/canny"}},
        {"/split_peaks.cl", "", {"shapes/split"}},
        {"/canny.cl", "", {"shapes/canny"}},
        {"/skeleton.cl", "PLANE 1", {"shapes/skeleton-plane"}},
        {"/skeleton.cl", "", {"shapes/skeleton"}},
        {"/distance_rows.cl", "", {"distance/signed"}},
        {"/distance_lines.cl", "", {"distance/signed"}},

        {"/phantom.cl", "", {"phantom/draw", "phantom/project"}},
        {"/ramp_filter.cl", "", {"fdk/volume", "fdk/wide-rod"}},
        {"/fourier_slices.cl", "", {"fdk/fourier"}},
        {"/field_of_view.cl", "", {"fdk/masked-slices"}},
        {"/backproject_upright.cl", "", {"fdk/volume"}},
        {"/backproject_tiled.cl", "", {"fdk/turned-volume"}},
        {"/backproject_level.cl", "", {"fdk/wide-rod"}},
        {"/backproject_vectors.cl", "", {"fdk/volume"}},
        {"/backproject_direct.cl", "", {"fdk/masked-slices"}},
        {"/joseph_rays.cl", "", {"projector/forward"}},
        {"/joseph_vectors.cl", "", {"projector/forward"}},
        {"/joseph_gather.cl", "", {"projector/adjoint-steep-rays"}},
        {"/joseph_scatter.cl", "", {"projector/adjoint", "projector/adjoint-steep-rays"}},
        {"/joseph_fans.cl", "", {"projector/adjoint"}},
        {"/variation.cl", "", {"solvers/variation-step"}},
        {"/reduce_views.cl", "", {"fdk/find-axis"}},
        {"/stripes.cl", "", {"preprocess/stripes-and-hardening"}},
        {"/scatter.cl", "", {"preprocess/scatter"}},
        {"/paganin.cl", "", {"preprocess/paganin"}},
        {"/preprocess.cl",
         "",
         {"preprocess/flats-and-bins", "preprocess/blank-view-and-zinger", "preprocess/stripes-and-hardening"}},

        {"/sum_taps.cl", "", {"itk/taps-in-doubles"}},
        {"/slope_length.cl", "", {"itk/slopes-in-doubles"}},
        {"/recurse_lines.cl", "", {"itk/recursion-in-doubles"}},
        {"/sample_rows.cl", "", {"itk/sampling-in-doubles"}},
        {"/nearest_along.cl", "", {"itk/distances-in-order"}},
        {"/bits.cl", "", {"itk/bits"}},
        {"/paste.cl", "", {"itk/paste"}},
        {"/similarity.cl", "correlate_windows", {"exact/windows"}},
        {"/similarity.cl", "", {"exact/squares-under-spline", "exact/information"}},
        {"/warping.cl", "", {"exact/warping"}},
        {"/displacements.cl", "", {"exact/displacements"}},
    };
  }();
  return *all;
}

const Guard* guard_of(const detail::KernelUse& use) {
  const auto applies = [&](const Guard& guard) {
    return use.source.find(guard.source) != std::string_view::npos &&
           (guard.only == use.name || use.defines.find(guard.only) != std::string_view::npos);
  };
  const auto found = std::ranges::find_if(guards(), applies);
  return found != guards().end() ? &*found : nullptr;
}

}  // namespace clvox::selftest
