// Decides which answers to one case are legal.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "core/case.h"
#include "reference/judge/verdict.h"
#include "reference/semantics/evaluation.h"
#include "reference/semantics/order.h"
#include "reference/semantics/subspans.h"

namespace tiebreak {

// One way to read a case's indices, and the results that follow under `strict` values.
struct Model {
  Reading reading;
  Tensors results;
  bool strays_open = false;  // Whatever an index out of range reads or writes is legal.
};

// A law that holds under every profile, and how an answer broke it.
struct Breach {
  std::string law;
  std::string detail;
  double excess = 0;  // See Fault.
};

// Looks at all the results of one answer, which have the right types and shapes, though one of
// several may be absent. They fall into parts that are each legal or not on their own, such as one
// row of values with its indices.
class Examiner {
 public:
  virtual ~Examiner() = default;
  virtual int64_t parts() const = 0;
  // Whether the part is the model's, bit for bit.
  virtual bool IsModel(int64_t part) const = 0;
  virtual bool Legal(int64_t part, const Rules& rules) const = 0;
  // For a legal part: whether the rules are so loose there that a wrong one would be legal too.
  virtual bool Inconclusive(int64_t /*part*/, const Rules&) const { return false; }
  // The element at which a part stops being legal.
  virtual Place Locate(int64_t part, const Rules& rules) const = 0;
  // For a part that no rules make legal.
  virtual Breach Explain(int64_t part) const = 0;
  // For a part that only other rules make legal, if there is more to say than the wrong element.
  virtual std::string Describe(int64_t /*part*/, const Rules&) const { return {}; }
};

// For one result whose parts are its elements, in row-major order. Both must outlive it.
class ElementExaminer : public Examiner {
 public:
  ElementExaminer(const Model& model, const Tensors& answer)
      : wanted_(model.results.front()), result_(answer.front()) {}

  int64_t parts() const override { return result_.size(); }
  bool IsModel(int64_t part) const override { return result_.Flat(part) == wanted_.Flat(part); }
  Place Locate(int64_t part, const Rules&) const override { return {0, part}; }

 protected:
  const Tensor& wanted() const { return wanted_; }
  const Tensor& result() const { return result_; }

 private:
  const Tensor& wanted_;
  const Tensor& result_;
};

// The rows along one axis of a model's results and of an answer's. Both must outlive it.
class ResultRows {
 public:
  ResultRows(const Model& model, const Tensors& answer, int axis) {
    for (const Tensor& result : model.results) wanted_.emplace_back(result, axis);
    for (const Tensor& result : answer) given_.emplace_back(result, axis);
  }

  // A row of one of the answer's results, which may be absent.
  const Tensor& Given(size_t result, int64_t row) const { return given_[result][row]; }
  // Whether it is absent or the model's, bit for bit.
  bool IsModel(size_t result, int64_t row) const {
    const Tensor& wanted = wanted_[result][row];
    const Tensor& given = Given(result, row);
    for (int64_t i = 0; i < given.size(); ++i) {
      if (given.Flat(i) != wanted.Flat(i)) return false;
    }
    return true;
  }
  bool IsModel(int64_t row) const {
    for (size_t result = 0; result < given_.size(); ++result) {
      if (!IsModel(result, row)) return false;
    }
    return true;
  }

 private:
  std::vector<RowCursor> wanted_;
  std::vector<RowCursor> given_;
};

inline Breach NotTheElementNamed(Scalar value, Scalar element) {
  return {"value-at-index",
          Cat("the value ", value, " is not ", element, ", the element that its index names")};
}

// Whether `copy` may stand for `original`.
inline bool LegalCopy(Scalar copy, Scalar original, const Rules& rules) {
  if (original.IsNaN() && rules.Allow(Rule::kNaNBits, Choice::kAny)) return copy.IsNaN();
  const auto stands_for = [&](Scalar value) {
    return copy == value ||
           (rules.Allow(Rule::kZeroSign, Choice::kAny) && copy.IsZero() && value.IsZero());
  };
  return stands_for(original) ||
         (rules.Allow(Rule::kDenormals, Choice::kFlushed) && stands_for(Flushed(original)));
}

// Whether both are zeros, of which a maximum or a sum may give either.
inline bool EitherZero(Scalar a, Scalar b, const Rules& rules) {
  return a.IsZero() && b.IsZero() &&
         (rules.Open(Rule::kZeros) || rules.Allow(Rule::kZeroSign, Choice::kAny));
}

// For operators that only move values or convert indices.
class CopyExaminer : public ElementExaminer {
 public:
  using ElementExaminer::ElementExaminer;

  bool Legal(int64_t position, const Rules& rules) const override {
    return LegalCopy(result().Flat(position), wanted().Flat(position), rules);
  }
  Breach Explain(int64_t position) const override {
    return {"definition", Cat("the operator's definition gives ", wanted().Flat(position), ", not ",
                              result().Flat(position))};
  }
};

}  // namespace tiebreak
