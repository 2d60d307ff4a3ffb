#include "io/dicom/dicom_parser.hpp"

#include <dcmtk/dcmdata/dcistrmf.h>
#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>
#include <dcmtk/dcmdata/dcuid.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#ifdef _MSC_VER
#include <intrin.h>
#endif

#include "io/dicom/dcmtk_scope.hpp"
#include "io/dicom/dicom_attributes.hpp"

namespace clvox::detail {
namespace {

constexpr int deepest_sequence = 32;

std::intptr_t stack_position() {
#ifdef _MSC_VER
  return reinterpret_cast<std::intptr_t>(_AddressOfReturnAddress());
#else
  return reinterpret_cast<std::intptr_t>(__builtin_frame_address(0));
#endif
}

[[noreturn]] void refuse_nesting() { throw FileFault("its sequences are nested more than {} deep", deepest_sequence); }

/// DCMTK recurses into sequences with no limit. This stream ends early before the stack can overflow.
class GuardedDicomStream : public DcmInputFileStream {
 public:
  explicit GuardedDicomStream(const std::filesystem::path& path)
      : DcmInputFileStream(OFFilename(path.string().c_str())) {
    if (const OFCondition opened = DcmInputFileStream::status(); opened.bad()) throw FileFault("{}", opened.text());
  }

  /// DCMTK asks this before each element.
  OFBool eos() override {
    constexpr std::intptr_t most_stack = 256 << 10;  // Several times what the deepest allowed sequence takes.
    too_deep_ = too_deep_ || std::abs(stack_position() - stack_start_) > most_stack;
    return too_deep_ || DcmInputFileStream::eos();
  }

  /// @throws FileFault unless the reading went well.
  void require(const OFCondition& read) const {
    if (too_deep_) refuse_nesting();
    if (read == EC_StreamNotifyClient || read == EC_EndOfStream)
      throw FileFault("it is cut off or damaged: it ends too early, at byte {}", tell());
    if (read.bad()) throw FileFault("it is cut off or damaged at byte {}: {}", tell(), read.text());
  }

 private:
  std::intptr_t stack_start_ = stack_position();
  bool too_deep_{};
};

/// Refuses sequences that are nested too deeply. Tells whether an attribute that clvox knows has lost its type.
bool check_nesting(DcmObject& container, int levels = 0) {
  if (levels > 2 * deepest_sequence) refuse_nesting();  // A sequence and its item are two levels.
  bool untyped = false;
  for (DcmObject* child : dicom_children<DcmObject>(container)) {
    untyped |= child->isLeaf() ? child->getVR() == EVR_UN && dicom_attribute(child->getTag()) != nullptr
                               : check_nesting(*child, levels + 1);
  }
  return untyped;
}

/// Reads up to the pixels, and leaves the stream at their tag.
void parse_dicom_header(GuardedDicomStream& stream, ParsedDicom& parsed) {
  parsed.meta.transferInit();
  stream.require(parsed.meta.read(stream));
  OFString uid;
  parsed.meta.findAndGetOFString(DCM_TransferSyntaxUID, uid);
  const DcmXfer stated(uid.empty() ? UID_LittleEndianImplicitTransferSyntax : uid.c_str());
  parsed.deflated = stated.getStreamCompression() != ESC_none;
  parsed.big_endian = stated.getPixelDataByteOrder() == EBO_BigEndian;
  // Files misstate whether their elements have types, so DCMTK is left to detect that.
  const E_TransferSyntax syntax = parsed.deflated || parsed.big_endian ? stated.getXfer() : EXS_Unknown;
  parsed.header.transferInit();
  stream.require(parsed.header.readUntilTag(stream, syntax, EGL_noChange, DCM_MaxReadLength, DCM_FloatPixelData));
  parsed.big_endian |= DcmXfer(parsed.header.getOriginalXfer()).getByteOrder() == EBO_BigEndian;
  if (!stream.eos()) stream.putback();
}

/// Whether a few zeros or blanks are all that is left, as some transfers append them.
bool only_filler_left(DcmInputStream& stream) {
  std::array<unsigned char, 12> rest{};
  const auto count = stream.read(rest.data(), rest.size());
  return count > 0 && stream.eos() && std::all_of(rest.begin(), rest.end(), [](auto byte) { return byte <= ' '; });
}

/// Parses the pixels and all that follows into `tail`. Their values stay in the file, unless that is deflated.
DcmElement* parse_dicom_tail(GuardedDicomStream& stream, const ParsedDicom& parsed, DcmDataset& tail) {
  const E_TransferSyntax syntax = parsed.deflated ? EXS_LittleEndianExplicit : parsed.header.getOriginalXfer();
  tail.transferInit();
  const OFCondition read = tail.read(stream, syntax, EGL_noChange, 0);
  DcmElement* pixels = nullptr;
  for (const DcmTagKey& tag : {DCM_PixelData, DCM_FloatPixelData, DCM_DoubleFloatPixelData}) {
    if (pixels == nullptr) tail.findAndGetElement(tag, pixels);
  }
  const bool complete = pixels != nullptr && pixels->transferState() == ERW_ready;
  stream.require(read.bad() && complete && only_filler_left(stream) ? EC_Normal : read);
  check_nesting(tail);
  return pixels;
}

FileRange range_of_value(const DcmElement& element) {
  const auto* const place = dynamic_cast<const DcmInputFileStreamFactory*>(element.getInputStream());
  return place != nullptr ? FileRange{static_cast<std::uint64_t>(place->getOffset()), element.getLengthField()}
                          : FileRange{};
}

void locate_dicom_pixels(DcmElement& element, ParsedDicom& parsed) {
  parsed.pixel_tag = element.getTag();
  parsed.in_words = element.getTag().getEVR() == EVR_OW;
  auto* const data = dynamic_cast<DcmPixelData*>(&element);
  parsed.encapsulated = data != nullptr && data->getLengthField() == DCM_UndefinedLength;
  if (!parsed.encapsulated) return parsed.pixels.push_back(range_of_value(element));

  E_TransferSyntax syntax{};
  const DcmRepresentationParameter* parameters = nullptr;
  DcmPixelSequence* sequence = nullptr;
  data->getOriginalRepresentationKey(syntax, parameters);
  if (data->getEncapsulatedRepresentation(syntax, parameters, sequence).bad()) return;
  const auto items = dicom_children<DcmPixelItem>(*sequence);
  for (std::size_t i = 1; i < items.size(); ++i) {  // The first is a table of offsets.
    if (const FileRange range = range_of_value(*items[i]); range.length != 0) parsed.pixels.push_back(range);
  }
}

std::unique_ptr<ParsedDicom> parse_dicom_once(const std::filesystem::path& path) {
  auto parsed = std::make_unique<ParsedDicom>();
  GuardedDicomStream stream(path);
  parse_dicom_header(stream, *parsed);
  if (stream.eos()) return parsed;
  if (parsed->deflated) {
    // To go further would inflate the pixels.
    std::array<Uint8, 4> tag{};
    stream.read(tag.data(), tag.size());
    parsed->pixel_tag.set(tag[1] << 8U | tag[0], tag[3] << 8U | tag[2]);
  } else if (DcmDataset tail; DcmElement* const pixels = parse_dicom_tail(stream, *parsed, tail)) {
    locate_dicom_pixels(*pixels, *parsed);
  }
  return parsed;
}

/// While it lives, DCMTK accepts elements without a type among those that have one, and gives elements of unknown type
/// that of its dictionary. These settings are global, so they are changed only for the files that need them.
class LenientDcmtk {
 public:
  LenientDcmtk() {
    dcmAcceptUnexpectedImplicitEncoding.set(OFTrue);
    dcmEnableUnknownVRConversion.set(OFTrue);
  }
  LenientDcmtk(const LenientDcmtk&) = delete;
  LenientDcmtk& operator=(const LenientDcmtk&) = delete;
  ~LenientDcmtk() {
    dcmAcceptUnexpectedImplicitEncoding.set(accepted_);
    dcmEnableUnknownVRConversion.set(converted_);
  }

 private:
  static inline std::mutex turn;
  std::scoped_lock<std::mutex> lock_{turn};
  OFBool accepted_ = dcmAcceptUnexpectedImplicitEncoding.get();
  OFBool converted_ = dcmEnableUnknownVRConversion.get();
};

}  // namespace

std::unique_ptr<ParsedDicom> parse_dicom(const std::filesystem::path& path) {
  try {
    auto parsed = parse_dicom_once(path);
    if (!check_nesting(parsed->header)) return parsed;
  } catch (const FileFault&) {
    // If the file is damaged, the second attempt says so.
  }
  const LenientDcmtk lenient;
  auto parsed = parse_dicom_once(path);
  check_nesting(parsed->header);
  return parsed;
}

void inflate_dicom_pixels(const DicomFile& file, std::span<std::byte> pixels) {
  const DcmtkScope scope;
  ParsedDicom parsed;
  DcmDataset tail;
  GuardedDicomStream stream(file.path);
  parse_dicom_header(stream, parsed);
  DcmElement* const element = parse_dicom_tail(stream, parsed, tail);
  const std::uint64_t held = element != nullptr ? element->getLengthField() : 0;
  if (held < pixels.size() || held - pixels.size() >= std::max<std::uint64_t>(file.layout.frame_bits() / 16, 2) ||
      held == DCM_UndefinedLength)
    throw FileFault("it is cut off or damaged: the header asks for {} bytes of pixels, and there are {}", pixels.size(),
                    held);
  stream.require(
      element->getPartialValue(pixels.data(), 0, static_cast<Uint32>(pixels.size()), nullptr, EBO_LittleEndian));
}

}  // namespace clvox::detail
