// Legal maxima and minima, and legal indices of them. Each subspan or window may follow its own
// reading of the open rules, since vector and scalar paths of one kernel often differ.
#pragma once

#include <optional>
#include <span>

#include "reference/judge/examiner.h"

namespace tiebreak {

// Whether the element at `position` may be picked as the winner of `values`.
bool LegalWinner(int64_t position, const Tensor& values, Direction direction, Tie tie,
                 const Rules& rules);
bool WinnerIsTied(const Tensor& values, Direction direction);

// Whether `answer` may be the maximum or minimum of `values`, which must not be empty.
bool LegalExtremum(Scalar answer, const Tensor& values, Direction direction, const Rules& rules);
Breach ExplainExtremum(Scalar answer, const Tensor& values, Direction direction);

// For the index of each winner, its value before that, or both. A part is one winner.
class WinnerExaminer : public Examiner {
 public:
  // An index has `components` numbers.
  WinnerExaminer(const Case& c, const Model& model, const Tensors& answer, Direction direction,
                 Tie tie, int64_t components = 1);

  int64_t parts() const override;
  bool IsModel(int64_t part) const override;
  bool Legal(int64_t part, const Rules& rules) const override;
  Place Locate(int64_t part, const Rules& rules) const override;
  Breach Explain(int64_t part) const override;

 protected:
  // It stays valid until the next is asked for.
  struct Contest {
    const Tensor& rivals;
    std::span<const int64_t> named;  // The positions among them that the answer's index names.
  };

  virtual Contest ContestOf(int64_t part) const = 0;
  const Tensor& indices() const { return answer_.back(); }

 private:
  // The position of the first that is not the model's, or -1.
  int64_t FirstOtherComponent(int64_t part) const;
  // The element that the index names, if that may win.
  std::optional<Scalar> LegalPick(const Contest& contest, const Rules& rules) const;

  Op op_;
  const Tensors& model_;
  const Tensors& answer_;
  Tensor values_;
  Direction direction_;
  Tie tie_;
  int64_t components_;
};

}  // namespace tiebreak
