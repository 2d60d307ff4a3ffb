#include "io/io_support.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace clvox::test {

namespace fs = std::filesystem;

Grid oblique_grid(const std::vector<std::int64_t>& size) {
  return Grid(size, {.spacing = {0.5, 1.25, 3.1},
                     .origin = {-341.66461, 12.5, 7.125},
                     .direction = {2. / 3, -1. / 3, 2. / 3, 2. / 3, 2. / 3, -1. / 3, -1. / 3, 2. / 3, 2. / 3}});
}

std::vector<double> geometry_of(const Grid& grid) {
  std::vector<double> numbers;
  for (int axis = 0; axis < 3; ++axis) {
    numbers.insert(numbers.end(), {grid.spacing(axis), grid.origin(axis)});
    for (int row = 0; row < 3; ++row) numbers.push_back(grid.direction(row, axis));
  }
  return numbers;
}

AnyImage load(const fs::path& path) { return read_image(test_context(), path); }

std::vector<std::string> names_in(const ScratchFolder& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder.path())) names.push_back(entry.path().filename().string());
  std::sort(names.begin(), names.end());
  return names;
}

std::string printed_by(const std::function<void()>& action) {
  const ScratchFolder folder;
  std::FILE* const log = std::fopen((folder / "log").c_str(), "w");
  REQUIRE(log != nullptr);
  const int original = dup(STDERR_FILENO);
  dup2(fileno(log), STDERR_FILENO);
  CHECK_NOTHROW(action());
  dup2(original, STDERR_FILENO);
  close(original);
  REQUIRE(std::fclose(log) == 0);
  return read_file(folder / "log");
}

void check_unreadable(const fs::path& path, const std::string& cause) {
  std::string message;
  CHECK(printed_by([&] { message = thrown<IoError>([&] { load(path); }); }).empty());
  CAPTURE(message);
  CHECK(message.find(path.string()) != std::string::npos);
  CHECK_MESSAGE(message.find(cause) != std::string::npos, cause);
  CHECK(message.find('\n') == std::string::npos);
}

void check_round_trips(const std::string& name, double geometry_tolerance) {
  const Grid turned({6, 4}, {.spacing = {0.25, 2.0}, .origin = {3.0, -4.0}, .direction = {0.6, -0.8, 0.8, 0.6}});
  std::vector<ImageInfo> infos{{turned, PixelType::uint8},
                               {Grid({9}, {.spacing = 0.3, .origin = 2.0}), PixelType::int16},
                               {oblique_grid({4, 3, 1}), PixelType::float32},
                               {oblique_grid(), PixelType::uint8, 3},
                               {oblique_grid(), PixelType::float32, 2},
                               {turned, PixelType::int16, 5}};
  for (int type = 0; type <= static_cast<int>(PixelType::float64); ++type) {
    infos.push_back({oblique_grid(), static_cast<PixelType>(type)});
  }
  const ScratchFolder folder;
  for (const ImageInfo& info : infos) {
    INFO(name, ": ", info.grid.axes(), " axes, ", info.components, " x ", std::string(name_of(info.type)));
    const AnyImage image = noise(test_context(), info, 1);
    write_image(image, folder / name);
    const AnyImage back = load(folder / name);
    CHECK(back.type() == info.type);
    CHECK(back.components() == info.components);
    CHECK(back.grid().sizes() == info.grid.sizes());
    CHECK(largest_difference(geometry_of(back.grid()), geometry_of(info.grid)) <= geometry_tolerance);
    CHECK(values_of(back) == values_of(image));
    CHECK(read_image_info(folder / name).bytes() == info.bytes());
  }
  for (const std::string& left : names_in(folder)) CHECK_FALSE(left.starts_with("."));
}

void check_cuts(const fs::path& file, const fs::path& header) {
  const std::string whole = read_file(file);
  CHECK_NOTHROW(load(header));
  std::vector<std::size_t> lengths{1, 20, whole.size() - 9, whole.size() - 4, whole.size() - 1};
  for (std::size_t part = 1; part < 20; ++part) lengths.push_back(whole.size() * part / 20);
  for (const std::size_t length : lengths) {
    INFO(file.filename().string(), " cut to ", length, " of ", whole.size());
    write_file(file, whole.substr(0, length));
    check_unreadable(header, length > whole.size() / 2 ? "cut off" : "");
  }
}

void check_full_disk(const std::string& name) {
  CAPTURE(name);
  const ScratchFolder folder;
  const AnyImage old = noise(test_context(), {Grid({3, 2}), PixelType::uint16}, 1);
  const AnyImage image = noise(test_context(), {Grid({300, 200}), PixelType::uint16}, 2);
  write_image(image, folder / name);
  std::uintmax_t needed = 0;
  for (const std::string& part : names_in(folder)) needed = std::max(needed, fs::file_size(folder / part));
  write_image(old, folder / name);
  const auto before = names_in(folder);

  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const std::uintmax_t room : {std::uintmax_t{100}, needed / 2, needed - 1}) {
    CAPTURE(room);
    std::string message;
    CHECK(printed_by([&] {
            const rlimit tight{room, usual.rlim_max};
            setrlimit(RLIMIT_FSIZE, &tight);
            message = thrown<IoError>([&] { write_image(image, folder / name); });
            setrlimit(RLIMIT_FSIZE, &usual);
          }).empty());
    CHECK(message == "cannot write " + (folder / name).string() + ": File too large");
    CHECK(names_in(folder) == before);
    CHECK(values_of(load(folder / name)) == values_of(old));
  }
  static_cast<void>(std::signal(SIGXFSZ, handler));
}

}  // namespace clvox::test
