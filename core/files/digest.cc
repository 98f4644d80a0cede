#include "core/files/digest.h"

#include <cstring>

#include "core/files/attrs_json.h"
#include "core/hash.h"

namespace tiebreak {
namespace {

uint64_t Absorb(uint64_t digest, std::span<const std::byte> bytes) {
  for (size_t at = 0; at < bytes.size(); at += sizeof digest) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[at], std::min(sizeof word, bytes.size() - at));
    digest = std::rotl((digest ^ word) * 0x9e3779b97f4a7c15, 29);
  }
  return Hash(digest, bytes.size());
}

}  // namespace

uint64_t DigestOf(const Case& c) {
  const std::string attrs = CompactJson(ToJson(c.attrs, c.attrs.Changed()));
  uint64_t digest = Absorb(Hash(c.op), std::as_bytes(std::span(attrs)));
  for (const Tensor& input : c.inputs) {
    for (const int64_t number : input.shape()) digest = Hash(digest, number);
    for (const int64_t number : input.strides()) digest = Hash(digest, number);
    digest = Hash(digest, input.dtype(), input.placement().misalign, input.placement().at_page_end);
    // Gaps between the elements hold anything.
    const Tensor dense = input.Reshaped(input.shape());
    digest = Absorb(digest, dense.Footprint());
  }
  return digest;
}

}  // namespace tiebreak
