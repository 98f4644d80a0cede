#include "core/files/digest.h"

#include <bit>

#include "core/files/attrs_json.h"
#include "core/hash.h"

namespace tiebreak {
namespace {

uint64_t Absorb(uint64_t digest, std::span<const std::byte> bytes) {
  const auto absorb = [&](uint64_t word) {
    digest = std::rotl((digest ^ word) * 0x9e3779b97f4a7c15, 29);
  };
  const size_t whole = bytes.size() / sizeof digest * sizeof digest;
  for (size_t at = 0; at < whole; at += sizeof digest)
    absorb(Scalar::Load(DType::kU64, &bytes[at]).bits);
  for (const std::byte byte : bytes.subspan(whole)) absorb(static_cast<uint64_t>(byte));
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
