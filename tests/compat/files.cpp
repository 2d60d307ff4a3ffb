// clvox::io, in the formats that every build has.

#include <clvox/io/image_file.hpp>
#include <clvox/io/scan_file.hpp>
#include <clvox/io/transform_file.hpp>
#include <fstream>

#include "expect.hpp"

using namespace clvox;

int main() {
  return status_of([] {
    const Context gpu({.cache_directory = ""});
    const AnyImage fives = filled(gpu, Grid({4, 3, 2}, {.spacing = 0.5}), 5);
    check_writable(fives.info(), "fives.mha");
    write_image(fives, "fives.mha");
    const ImageReadOptions options{.channel = 0, .time = {}, .series = "", .spacing = 2.0, .notify = {}};
    EXPECT(all_near(read_image(gpu, "fives.mha", options), 5));
    EXPECT(read_image_info("fives.mha").grid.spacing(2) == 0.5 &&
           read_image_info("fives.mha", options).grid.spacing(2) == 2);
    EXPECT(throws<IoError>([&] { read_image(gpu, "missing.mha"); }));

    ImageWriter writer(gpu, fives.info(), "sixes.mha",
                       ImageWriterOptions{.comment = "six", .job = "add", .resume = true, .notify = {}});
    evaluate(open_image(gpu, "fives.mha") + 1, {.out = writer.image()});
    EXPECT(writer.resumed_tiles() == 0);
    writer.commit();
    EXPECT(all_near(read_frames(gpu, "sixes.mha"), 6));

    std::ofstream("frames.raw") << "..AAAAAAAA";
    const RawLayout layout{.size = {2, 2}, .type = PixelType::uint8, .header_bytes = 2, .big_endian = false};
    const ScanFiles scan = open_scan(gpu, "frames.raw", ScanFileOptions{.raw = layout, .views = 2, .notify = {}});
    EXPECT(all_near(scan.projections, 65) && !scan.flats && !scan.darks && !scan.flat_level && scan.angles.empty());
    EXPECT(!scan.geometry && scan.files.size() == 1 && !scan.has_detector);

    std::ofstream("shift.tfm")
        << "#Insight Transform File V1.0\n#Transform 0\nTransform: TranslationTransform_double_3_3\n"
           "Parameters: 1 2 3\nFixedParameters:\n";
    EXPECT(read_transform(gpu, "shift.tfm").axes() == 3);
  });
}
