// The two pointwise steps of a Richardson-Lucy iteration, on vectors of reals. Their limits are the LucyLimits of
// src/filters/convolution/fourier.hpp.
#pragma once

// `least` holds least_blurred and least_share.
#define QUOTIENT(observed, blurred, least) ((blurred) < (least).x + (least).y * (observed) ? 0 : (observed) / (blurred))

#define CORRECTED(estimate, correction, lowest) ((estimate) * (correction) < (lowest) ? (lowest) : (estimate) * (correction))
