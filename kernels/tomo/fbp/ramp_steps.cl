// The steps around the transforms of FDK's ramp filter, for lines that are too long for ramp_fused.cl.
//
// Macros: those of ramp_lines.cl.
#include "tomo/fbp/ramp_lines.cl"

// Fills `capacity` lines.
kernel void weigh_rows(KERNEL_SOURCE, global float2* restrict lines, int capacity) {
  const int i = get_global_id(0), line = get_global_id(1), column = i - columns.zeros_before;
  if (i >= part.length || line >= capacity) return;
  const RowPair rows = rows_of(part, line);
  lines[(long)line * part.length + i] = line >= part.lines                   ? (float2)0
                                        : column < 0 || column >= from.width ? padded_value(SAME_SOURCE, rows, line, i)
                                        : measured_value(SAME_SOURCE, rows, column, rays_of(SAME_SOURCE, rows, column));
}

// Lines have an even length, so a work-item takes two bins. With `per_view` each view of the batch has its own response.
kernel void multiply_spectra(global float4* restrict lines, RampLines part, global const float2* restrict response,
                             int per_view) {
  const int i = get_global_id(0), line = get_global_id(1);
  if (2 * i >= part.length || line >= part.lines) return;
  if (per_view) response += (long)rows_of(part, line).view * (part.length / 2);
  lines[(long)line * (part.length / 2) + i] *= response[i].xxyy;
}

kernel void unpack_rows(global const float2* restrict lines, RampLines part, global float* restrict views, int width,
                        int pitch) {
  const int i = get_global_id(0), line = get_global_id(1);
  if (i >= pitch || line >= part.lines) return;
  unpack(views, pitch, part, rows_of(part, line), i, i < width ? lines[(long)line * part.length + i] : (float2)0);
}
