// A well-formed case at other lengths, in other types and on other values.
#pragma once

#include <optional>
#include <vector>

#include "fuzz/shrink/cuts.h"

namespace tiebreak {

// Changes the longest axis, or list of indices, of a case that must outlive it; or else the `nth`
// longest after that.
class Stretcher {
 public:
  static constexpr int kWays = 8;

  explicit Stretcher(const Case& c, size_t nth = 0);

  // 0 if the case has no such axis.
  int64_t length() const { return length_; }
  const Link& link() const { return link_; }
  // Whether this is the length worked along, and all that there is to the size of the case. Where
  // other extents, windows or indices have a say, the lengths that fail may differ on another case.
  bool Decisive() const;
  // The elements keep their places from the start in one way, from the end in another, and so on.
  std::optional<Case> At(int64_t length, int way) const;

 private:
  const Case& call_;
  Structure structure_;
  Link link_;
  int64_t length_ = 0;
};

// In a type of another width, at the length that has as many bytes, or that first has more than one
// element fewer has.
std::vector<Case> AtSameBytes(const Case& c, DType dtype);

}  // namespace tiebreak
