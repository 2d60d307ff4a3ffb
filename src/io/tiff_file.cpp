#include "io/tiff_file.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "io/payload.hpp"
#include "runtime/files.hpp"

namespace clvox::detail {

TiffFile::TiffFile(const std::filesystem::path& path, const char* mode) : writing_(*mode == 'w') {
  if (file_.open(path, std::ios::binary | std::ios::in | (writing_ ? std::ios::out | std::ios::trunc : std::ios::in)) ==
      nullptr) {
    throw FileFault("{}", last_file_error());
  }
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), note, this);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, std::va_list) { return 1; }, nullptr);
  if (!writing_) {
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(),
                                        static_cast<tmsize_t>(std::min(most_unpacked(size(this)), 0x1p62)));
  }
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", mode, this, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr, options.get()));
  if (writing_) transfer_fault_.clear();  // libtiff has looked for a header in the empty file.
  expect(tiff_ != nullptr);
}

void TiffFile::expect(bool succeeded) const {
  if (!transfer_fault_.empty()) throw FileFault("{}", transfer_fault_);
  if (succeeded) return;
  throw FileFault("{}: {}", writing_ ? "libtiff failed" : "it is damaged, or a kind of TIFF that libtiff cannot read",
                  last_message_.empty() ? "no reason given" : last_message_);
}

void TiffFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) {
  seek(this, offset, SEEK_SET);
  expect(read(this, bytes.data(), std::ssize(bytes)) == std::ssize(bytes));
}

// libtiff hands a raw strip to write() unread, and write() knows this one by its address.
void TiffFile::reserve_strip(std::uint32_t strip, std::size_t bytes) {
  expect(TIFFWriteRawStrip(get(), strip, this, static_cast<tmsize_t>(bytes)) > 0);
}

void TiffFile::close() {
  tiff_.reset();
  if (file_.close() == nullptr && transfer_fault_.empty()) transfer_fault_ = last_file_error();
  expect(true);
}

tmsize_t TiffFile::read(thandle_t handle, void* data, tmsize_t count) {
  auto& self = *static_cast<TiffFile*>(handle);
  try {
    const tmsize_t done = self.file_.sgetn(static_cast<char*>(data), count);
    if (done != count && self.transfer_fault_.empty()) self.transfer_fault_ = "it is cut off: its data end too early";
    return done;
  } catch (const std::ios::failure&) {
    self.transfer_fault_ = last_file_error();
    return -1;
  }
}

tmsize_t TiffFile::write(thandle_t handle, void* data, tmsize_t count) {
  auto& self = *static_cast<TiffFile*>(handle);
  const bool done = data == handle ? self.file_.pubseekoff(count - 1, std::ios::cur) != -1 && self.file_.sputc(0) == 0
                                   : self.file_.sputn(static_cast<const char*>(data), count) == count;
  if (done && self.file_.pubsync() == 0) return count;
  if (self.transfer_fault_.empty()) self.transfer_fault_ = last_file_error();
  return -1;
}

toff_t TiffFile::seek(thandle_t handle, toff_t offset, int whence) {
  const auto from = whence == SEEK_SET ? std::ios::beg : whence == SEEK_CUR ? std::ios::cur : std::ios::end;
  const std::streamoff place =
      static_cast<TiffFile*>(handle)->file_.pubseekoff(static_cast<std::streamoff>(offset), from);
  return static_cast<toff_t>(place);
}

toff_t TiffFile::size(thandle_t handle) {
  const toff_t place = seek(handle, 0, SEEK_CUR);
  const toff_t end = seek(handle, 0, SEEK_END);
  seek(handle, place, SEEK_SET);
  return end;
}

int TiffFile::note(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, std::va_list values) {
  std::array<char, 256> text{};
  static_cast<void>(std::vsnprintf(text.data(), text.size(), format, values));
  std::replace(text.begin(), text.end(), '\n', ' ');
  static_cast<TiffFile*>(handle)->last_message_ = text.data();
  return 1;  // Handled: nothing is printed.
}

}  // namespace clvox::detail
