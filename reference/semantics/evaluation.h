// One run of the reference.
//
// A malformed call (a bad axis, shapes that do not fit) throws InvalidCase. Anything on which
// systems differ is only noted, and the run goes on, so that a profile can decide what it means.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/case.h"
#include "reference/rules.h"

namespace tiebreak {

// In a list of positions, that of an index which names none.
inline constexpr int64_t kNowhere = -1;

// How to read unusual indices.
struct Reading {
  bool wrap_negative = true;     // Otherwise a negative index is out of range.
  Choice stray = Choice::kSkip;  // Or kClamp, or kFill.
};

// Where an index that is out of range lies. A check of bounds can miss any one of these.
enum class Stray : uint8_t { kJustBelow, kFarBelow, kJustAbove, kFarAbove };
using Strays = EnumSet<Stray>;

class Evaluation {
 public:
  explicit Evaluation(Reading reading = {}) : reading_(reading) {}

  // The position that `index` names among `extent` elements, if it names one.
  std::optional<int64_t> Resolve(Scalar index, int64_t extent) {
    const int64_t position = index.ToInt();
    return position >= 0 && position < extent ? position : ResolveUnusual(index, extent);
  }
  // The row-major offset among `extents` that the `n`th tuple along the last axis names.
  std::optional<int64_t> Resolve(const Tensor& tuples, int64_t n, const Dims& extents);
  // What reading through an index that names nothing gives.
  Scalar Missing(DType dtype) const;

  // `index` as a result of the integer type `dtype`, which may be too narrow for it.
  [[gnu::always_inline]] Scalar Index(DType dtype, int64_t index) {
    const Scalar result{dtype, static_cast<uint64_t>(index) & AllBits(dtype)};
    if (result.ToInt() != index) NoteOverflow(dtype, index);
    return result;
  }

  // The case touches `rule`, and `strict` has an answer.
  void Note(Rule rule) { touched_.Add(rule); }
  // The case touches `rule`, and is an error under `strict`.
  template <class... Parts>
  void NoteError(Rule rule, const Parts&... complaint) {
    Note(rule);
    if (error_.empty()) error_ = Cat(complaint...);
  }

  Reading reading() const { return reading_; }
  RuleSet touched() const { return touched_; }
  Strays strays() const { return strays_; }
  // Empty if `strict` has an answer.
  const std::string& error() const { return error_; }

 private:
  std::optional<int64_t> ResolveUnusual(Scalar index, int64_t extent);
  void NoteOverflow(DType dtype, int64_t index);

  Reading reading_;
  RuleSet touched_;
  Strays strays_;
  std::string error_;
};

// An axis in [-rank, rank) as one in [0, rank).
int NormalAxis(int64_t axis, int rank);
// The listed axes, normalised and in the order given; all of them if there is no list.
Dims NormalAxes(const std::optional<Dims>& axes, int rank);

}  // namespace tiebreak
