// A case is a value: an operator, its attributes and its operands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/attrs.h"
#include "core/operators.h"
#include "core/tensor.h"

namespace tiebreak {

struct Case {
  Op op = Op::kArgmax;
  Attrs attrs;
  std::vector<Tensor> inputs;

  const Tensor& x() const { return inputs.front(); }
  // Over all operands.
  int64_t ElementTotal() const {
    int64_t total = 0;
    for (const Tensor& input : inputs) total += input.size();
    return total;
  }
};

// The attributes that differ from their defaults.
inline AttrSet ChangedAttrs(const Case& c) {
  static const Attrs kDefaults;
  AttrSet changed;
  VisitAttrs(Info(c.op).attrs, [&](Attr attr, auto member) {
    changed.AddIf(c.attrs.*member != kDefaults.*member, attr);
  });
  return changed;
}

// A case with all that a case file can say about it.
struct Scenario {
  Case call;
  std::vector<Case> before;        // Earlier calls on the same target; they are not judged.
  std::string law;                 // A law to check, starting from the case.
  std::optional<Tensor> expected;  // The answer under `strict`.
  bool expects_error = false;      // Or that there is none.
  std::string why;
};

}  // namespace tiebreak
