#pragma once

// Pixels that lie in one run of bytes, plain or compressed.

#include <bit>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <span>
#include <string>

#include "io/formats.hpp"

namespace clvox::detail {

struct Payload {
  std::filesystem::path file{};
  std::string subject{"it"};  ///< What errors call the file.
  std::uint64_t offset{};
  bool compressed{};  ///< As a zlib or gzip stream.
  std::endian order{std::endian::native};
};

/// Reverses the bytes of each value.
void swap_bytes(std::span<std::byte> values, std::size_t width);

/// From up to 4 bytes, and to up to 8, the lowest first.
std::uint32_t little_endian_number(std::string_view bytes);
std::string little_endian(std::uint64_t value, std::size_t length);

/// The start of the file that a header names, relative to the header's folder. @throws FileFault if there is none.
Payload data_file_of(const std::filesystem::path& header, std::string_view name);

/// Throws FileFault if the file is too short to yield that many bytes.
void require_room(const Payload& payload, std::uint64_t bytes);
/// The same for several files together.
void require_room(std::span<const Payload> parts, std::uint64_t bytes);

/// For compression that has no best ratio: the most that a file of this length is believed to unpack to.
double most_unpacked(std::uint64_t length);
/// Throws FileFault if `bytes` is more than that.
void require_plausible(double bytes, std::uint64_t length);

/// Reads a payload from its start. Every function throws FileFault if it is cut off or damaged.
class PayloadReader {
 public:
  explicit PayloadReader(const Payload& payload);
  PayloadReader(const PayloadReader&) = delete;
  PayloadReader& operator=(const PayloadReader&) = delete;
  ~PayloadReader();

  /// Fills `bytes` with values of `width` bytes each, in the host's byte order.
  void read(std::span<std::byte> bytes, std::size_t width = 1);
  void skip(std::uint64_t bytes);
  /// Follows a compressed stream to its end, where the checksum is, unless far more is left than was read.
  void finish();

 private:
  struct Inflater;
  std::size_t read_file(std::span<std::byte> bytes);
  std::size_t inflate_some(std::span<std::byte> bytes);
  [[noreturn]] void cut_off() const;

  Payload payload_;
  std::ifstream file_;
  std::unique_ptr<Inflater> inflater_;
  std::uint64_t delivered_{};
};

/// An image whose pixels are the payload, in clvox's own order. @throws FileFault as require_room() does.
StoredImage stored_in(const Payload& payload, const ImageInfo& info);

}  // namespace clvox::detail
