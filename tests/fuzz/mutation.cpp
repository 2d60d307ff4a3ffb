// libFuzzer seldom turns one valid number into another that is extreme, so half of the mutations do that. Most of
// them start from a seed, since most of the corpus is refused before its numbers matter.

#include <array>
#include <cstdint>
#include <random>

#include "fuzz/fuzz.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace {

constexpr std::array edge_numbers{"0",
                                  "-1",
                                  "2",
                                  "0.5",
                                  "nan",
                                  "inf",
                                  "1e308",
                                  "-1e308",
                                  "1e155",
                                  "1e-155",
                                  "1e-320",
                                  "1e19",
                                  "65536",
                                  "1e9",
                                  "1e15",
                                  "2147483648",
                                  "4294967295",
                                  "9223372036854775807",
                                  "-9223372036854775808"};
constexpr std::array edge_words{0U, 1U, 3U, 0x7FFFU, 0xFFFFU, 0x10000U, 0x7F80'0000U, 0x7FFF'FFFFU, 0xFFFF'FFFFU};

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  std::ranlux24_base random(seed);
  const clvox::fuzz::Texts& seeds = clvox::fuzz::chosen_target().seeds;
  std::string text =
      random() % 3 != 0 ? seeds.at(random() % seeds.size()) : std::string(reinterpret_cast<const char*>(data), size);
  if (text.size() < 4 || random() % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  const std::size_t place = random() % (text.size() - 3);
  const std::size_t digit = text.find_first_of("0123456789", place);
  if (digit != std::string::npos && text.find('\0') == std::string::npos) {
    const std::size_t start = text.find_last_not_of("0123456789.-", digit) + 1;
    text.replace(start, text.find_first_not_of("0123456789.e", digit) - start,
                 edge_numbers.at(random() % edge_numbers.size()));
  } else {
    const std::uint32_t word = edge_words.at(random() % edge_words.size());
    const std::size_t width = random() % 2 == 0 ? 2 : 4;
    text.replace(place / 2 * 2, width, reinterpret_cast<const char*>(&word), width);
  }
  return text.copy(reinterpret_cast<char*>(data), most);
}
