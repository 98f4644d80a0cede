// Legal maxima and minima, and legal indices of them. Each subspan or window may follow its own
// reading of the open rules, since vector and scalar paths of one kernel often differ.
#pragma once

#include <vector>

#include "reference/judge/examiner.h"

namespace tiebreak {

// The orders that the rules allow, leaving out those that cannot differ on `values`.
std::vector<Order> OrdersFor(const Tensor& values, Direction direction, const Rules& rules);

// Whether the element at `position` may be picked as the winner of `values`.
bool LegalWinner(int64_t position, const Tensor& values, Direction direction, Tie tie,
                 const Rules& rules);
bool WinnerIsTied(const Tensor& values, Direction direction);
inline Breach OutOfRange() { return {"index-range", "the index names no candidate"}; }

// Whether `answer` may be the maximum or minimum of `values`, which must not be empty.
bool LegalExtremum(Scalar answer, const Tensor& values, Direction direction, const Rules& rules);
Breach ExplainExtremum(Scalar answer, const Tensor& values, Direction direction);

}  // namespace tiebreak
