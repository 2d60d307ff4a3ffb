// The options of tomography.

#include "tomo/family.hpp"

namespace clvox::detail {
namespace {

constexpr ValueRange no_range{};

constexpr Flag flag(std::string_view name, std::string_view value = {}) { return {name, value}; }

}  // namespace

std::vector<Option> fdk_options(FdkOptions& options) {
  constexpr ValueRange cutoffs{.words = "above 0 and at most 1", .lowest = 0, .highest = 1, .without_lowest = true};
  constexpr ValueRange paddings{"0 to 1", 0, 1};
  return {{"window", Choice(&options.window, {"ram_lak", "shepp_logan", "cosine", "hamming", "hann"}),
           "The window that the ramp is multiplied by", false, no_range, flag("filter")},
          {"cutoff", &options.cutoff, "Where the window ends, as a part of the highest frequency", false, cutoffs,
           flag("", "PART")},
          {"truncation_padding", &options.truncation_padding,
           "Fade each row out over this part of its width, as RTK does [rows that do not end in air are continued]",
           false, paddings, flag("pad", "PART")},
          {"mask", &options.mask, "Set voxels whose rays were not measured from all sides to no attenuation [on]"},
          {"plain", &options.plain,
           "Give RTK's numbers: its weights, voxels that are points, a volume about the isocentre, and no padding or "
           "mask unless they are given",
           false, no_range, only_on},
          {"short_scan_weights", &options.short_scan_weights, "Weight a scan of less than a full turn", false, no_range,
           only_off},
          {"displaced_detector_weights", &options.displaced_detector_weights, "Weight a detector that is off the axis",
           false, no_range, only_off},
          {"line_integrals", &options.line_integrals,
           "The views are line integrals, even if they are integers or look like counts", false, no_range, no_flag},
          {"method", Choice(&options.method, {"automatic", "direct", "fourier"}),
           "How the views are summed; `fourier` is for parallel rays, and `automatic` takes the faster"}};
}

std::vector<Option> solver_options(SolverOptions& options) {
  constexpr ValueRange relaxations{"above 0 and below 2", 0, 2, true, true};
  return {{"iterations", &options.iterations,
           "How many to run [20 for CGLS, 100 for SIRT, 10 for OS-SART, 60 for TV; five times that with a tolerance]",
           false, at_least_1},
          {"nonnegative", &options.nonnegative, "Allow no negative values", false, no_range, only_on},
          {"start", &options.start,
           "The volume to start from, on the same grid [zeros, or a guess for an object that the scan does not cover]"},
          {"mask", &options.mask, "A volume that is 0 where voxels keep their start", false, no_range, flag("support")},
          {"weights", &options.weights, "How much each value of the data counts; 0 leaves it out, even if it is NaN"},
          {"relaxation", &options.relaxation, "For SIRT and OS-SART: the share of each correction that is made", false,
           relaxations},
          {"subsets", &options.subsets, "For OS-SART: how many subsets of the views [one for each ten views]"},
          {"smoothing", &options.smoothing, "For TV: the weight of the total variation, whatever the units", false,
           finite_from_0},
          {"plain", &options.plain, "Solve for the volume alone, although matter outside it then piles up at its faces",
           false, no_range, only_on},
          {"line_integrals", &options.line_integrals,
           "A projector's data are line integrals, even if they are integers or look like counts", false, no_range,
           no_flag},
          {"tolerance", &options.tolerance,
           "Stop once three iterations in a row have each changed the residual by less than this share; 0 for never",
           false, finite_from_0, flag("", "SHARE")}};
}

std::vector<Option> preprocess_options(PreprocessOptions& options) {
  constexpr std::string_view box = "U,V,WIDTH,HEIGHT";
  constexpr ValueRange stripe_widths = length_in(BareUnit::pixels, {"0 to 255", 0, 255});
  return {
      {"flats", &options.flats, "Frames of the open beam, which are averaged, but for failed ones", false, no_range,
       no_flag},
      {"darks", &options.darks, "Frames without the beam", false, no_range, no_flag},
      {"flat_level", &options.flat_level, "The counts of the open beam, where there are no flats", false, no_range,
       no_flag},
      {"dark_level", &options.dark_level, "The counts without the beam, where there are no darks", false, no_range,
       no_flag},
      {"air", &options.air, "Divide each view by its mean over this box, which has nothing ever in front of it", false,
       no_range, flag("", box)},
      {"bad_pixels", &options.bad_pixels, "A frame that is not 0 at pixels to replace by their neighbours' median"},
      {"outlier_threshold", &options.outlier_threshold,
       "Replace pixels whose transmission is this far from their neighbours' median; 0 for none [only zingers]", false,
       at_least_0, flag("outliers", "DIFFERENCE")},
      {"crop", &options.crop, "Keep only this box", false, no_range, flag("", box)},
      {"bin", &options.bin, "Average this many columns and rows", false, at_least_1, flag("", "U[,V]")},
      {"paganin", &options.paganin, "Retrieve the phase", false, no_range, no_flag},
      {"stripe_width", &options.stripe_width, "Remove stripes up to this many pixels wide, which would become rings",
       false, stripe_widths, flag("stripes", "PIXELS")},
      {"hardening", &options.hardening,
       "Replace each line integral p by C0 + C1 p + C2 p^2 + ... [none, or in the command the scanner's]", false,
       no_range, flag("", "C0,C1,C2...")},
      {"line_integrals", &options.line_integrals, "The scan holds line integrals, whatever its type or values suggest",
       false, no_range, only_on},
      {"remove_zingers", &options.remove_zingers,
       "Replace counts far above those around them, in their view and in the next", false, no_range, no_flag},
      {"as_is", &options.as_is, "Check nothing against the data, and keep failed frames, erratic columns and zingers",
       false, no_range, only_on},
      {"flat_times", &options.flat_times,
       "When each flat was taken, counted in views; each view's flat is interpolated [none, or in the command the "
       "scan's]",
       false, no_range, flag("", "VIEW,...")},
      {"flat_angles", &options.flat_angles,
       "Instead, the gantry angle of each flat of an air scan [none, or in the command the scan's]", false, no_range,
       flag("", "DEGREES,...")},
      {"exposures", &options.exposures, "Each view's open beam as a multiple of the flat", false, no_range, no_flag},
      {"scatter", &options.scatter, "Subtract scatter: the amplitude of each Gaussian of its kernel", false,
       finite_from_0, flag("", "A,...")},
      {"scatter_widths", &options.scatter_widths, "Their sigmas on the detector, in the geometry's lengths", false,
       finite_above_0, flag("", "SIGMA,...")},
      {"scatter_exponents", &options.scatter_exponents,
       "A ray scatters its counts times its transmission to the first of these, and its line integral to the second",
       false, no_range, flag("", "ALPHA,BETA")}};
}

std::vector<Option> drr_options(DrrOptions& options) {
  constexpr ValueRange numbers{"a number"};
  return {{"water", &options.water, "Water's attenuation per unit length", false, finite_above_0, flag("", "MU")},
          {"threshold", &options.threshold, "Leave out voxels below this", false, numbers, flag("", "HU")}};
}

}  // namespace clvox::detail
