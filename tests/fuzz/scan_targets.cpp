// What scanners write: the frames of flat panels, and the logs and lists beside them.

#include <bit>
#include <filesystem>

#include "fuzz/fuzz.hpp"
#include "io/file_samples.hpp"
#include "io/scans/stored_scan.hpp"

namespace clvox::fuzz {
namespace {

using test::little_endian_bytes;

std::string fields_of(int width, std::initializer_list<std::uint64_t> values) {
  std::string bytes;
  for (const std::uint64_t value : values) bytes += little_endian_bytes(value, width);
  return bytes;
}

std::string real_field(double value) { return little_endian_bytes(std::bit_cast<std::uint64_t>(value), 8); }

std::string his_frame() {
  return (fields_of(2, {0x7000, 68, 100, 0, 0, 0, 1, 1, 2, 2, 1}) + std::string(68, '\0')).substr(0, 68) + "aabbccdd";
}

// These two have 4 x 2 pixels, of which the last three are differences of 1, 2 and 1 bytes.
std::string panel_pixels() { return fields_of(4, {9, 8, 7, 6, 5}) + "abcd"; }

std::string hnd_frame() {
  return std::string(1024, '\0').replace(120, 8, fields_of(4, {4, 2})).replace(352, 16, real_field(1) + real_field(1)) +
         '\4' + panel_pixels();
}

std::string xim_frame() {
  return std::string("VMS.XI\0\0", 8) + fields_of(4, {3, 4, 2, 32, 4, 1, 1}) + '\4' + fields_of(4, {24}) +
         panel_pixels() + fields_of(4, {32, 0, 2, 11}) + "KVSourceRtn" + fields_of(4, {1}) + real_field(90) +
         fields_of(4, {1}) + "a" + fields_of(4, {2, 1}) + "b";
}

void read_all_of(const detail::StoredImage& stored) {
  if (stored.info.bytes() > 1 << 14) return;
  std::vector<std::byte> pixels(stored.info.bytes());
  detail::naming_file("read", "it", [&] { stored.read(0, pixels); });
}

/// Opens a folder that holds these files, by name and contents.
void open_folder_of(std::initializer_list<std::pair<std::string, std::string>> files) {
  std::filesystem::remove_all("scanner");
  std::filesystem::create_directory("scanner");
  for (const auto& [name, bytes] : files) put("scanner/" + name, bytes);
  const detail::StoredScan scan = detail::find_scan("scanner", {.notify = [](const Notice&) {}});
  expect(!scan.info.geometry || scan.info.geometry->size() == scan.info.picked.size(), "a view for each frame");
  read_all_of(scan.views);
}

void his(const std::string& input) { read_all_of(detail::open_file(put("a.his", input))); }

void hnd(const std::string& input) { read_all_of(detail::open_file(put("a.hnd", input))); }

void xim(const std::string& input) { read_all_of(detail::open_file(put("a.xim", input))); }

void elekta(const std::string& input) {
  open_folder_of({{"_Frames.xml", input}, {"1.his", his_frame()}, {"2.his", his_frame()}});
}

void varian(const std::string& input) {
  open_folder_of({{"Scan.xml", input}, {"Proj_0.xim", xim_frame()}, {"Proj_1.xim", xim_frame()}});
}

void bruker(const std::string& input) {
  const Texts parts = parts_of(input, 2);
  const std::string frame = "NDims=2\nDimSize=2 1\nElementType=MET_UCHAR\nElementDataFile=LOCAL\nab";
  open_folder_of({{"a.log", parts[0]}, {"a_TS.csv", parts[1]}, {"a0000.mha", frame}, {"a0001.mha", frame}});
}

}  // namespace

std::vector<Target> scan_targets() {
  const std::string frame = "<Frame><GantryAngle>1</GantryAngle><UCentre>2</UCentre><VCentre>3</VCentre></Frame>";
  return {{"his", his, {his_frame()}},
          {"hnd", hnd, {hnd_frame()}},
          {"xim", xim, {xim_frame()}},
          {"elekta", elekta, {"<a><kV>120</kV>" + frame + frame + "</a>"}},
          {"varian", varian, {"<a><SAD>1</SAD><SID>2</SID><ImagerResX>1</ImagerResX><ImagerResY>1</ImagerResY></a>"}},
          {"bruker",
           bruker,
           {"[Acquisition]\nFilename Prefix=a\nNumber of Files=2\nImage Pixel Size (um)=5\nObject to Source (mm)=1\n"
            "Camera to Source (mm)=2\nRotation Step (deg)=90\nOptical Axis (line)=1\n\f ,Y1,Y2\n0,1,2\n1,0.5,-1\n"}}};
}

}  // namespace clvox::fuzz
