// Counts the cells in a fluorescence stack, from file to CSV: count_cells STACK.tif CELLS.csv [LABELS.mha]

#include <clvox/clvox.hpp>
#include <clvox/io/image_file.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc < 3 || argc > 4) {
    std::cerr << "usage: count_cells STACK CELLS.csv [LABELS]\n";
    return 2;
  }
  if (!std::filesystem::exists(argv[1])) {
    std::cerr << "there is no stack at " << argv[1] << '\n';
    return 1;
  }
  const clvox::Context gpu;
  const clvox::AnyImage file = clvox::read_image(gpu, argv[1]);

  // The file does not hold its spacing. These are the same pixels on a grid in micrometres.
  const clvox::AnyImage stack(file.buffer(), {clvox::Grid(file.grid().sizes(), {.spacing = {2, 2, 5}}), file.type()});

  // The difference of two blurs keeps what is about as large as a cell's body, and drops noise and uneven background.
  const clvox::Call as_float{.type = clvox::PixelType::float32};
  const clvox::AnyImage bodies =
      clvox::gaussian(stack, {.sigma = 3.0}, as_float) - clvox::gaussian(stack, {.sigma = 12.0}, as_float);
  const auto bright = clvox::otsu_threshold(bodies).image;

  // Cells that touch are cut apart at their necks. A pixel is 20 cubic micrometres, so this then drops what is smaller
  // than a ball 9 micrometres across.
  const auto cells = clvox::relabel(clvox::split_objects(bright), {.minimum_size = 20});
  const clvox::LabelTable table = clvox::label_statistics(cells, {.intensity = stack});

  std::ofstream csv(argv[2]);
  csv << clvox::to_csv(table);
  csv.close();
  if (!csv) throw clvox::IoError(std::string("cannot write ") + argv[2]);
  if (argc == 4) clvox::write_image(cells, argv[3]);
  std::cout << "Found " << table.rows.size() << " cells on " << gpu.device().name << '\n';
  const auto uploaded = static_cast<double>(gpu.buffers().stats().uploaded_bytes);
  std::cout << "Uploaded " << uploaded / static_cast<double>(stack.info().bytes()) << " times the stack's size\n";
  return 0;
} catch (const clvox::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
