// The calls in which a fault can show.
#pragma once

#include <cstdint>
#include <string>

#include "core/files/json.h"
#include "fuzz/triage/cause.h"
#include "targets/domain/domain.h"

namespace tiebreak {

// From `first` to `last`: the first `run` lengths of every `step`. By default, every length.
struct Lengths {
  bool Has(int64_t length) const {
    return length >= first && length <= last && (length - first) % step < run;
  }
  // The part of a key for lengths that are more than a threshold, such as "/length-19".
  std::string Key() const;
  bool operator==(const Lengths&) const = default;

  int64_t first = 0;
  int64_t last = INT64_MAX;
  int64_t step = 1;
  int64_t run = 1;
};

// Plain data. By default, every call.
struct When {
  // Shrinking only takes away, so a failure that shrinks to `cause` has all that this asks for.
  static When Around(const Cause& cause);

  bool Holds(const Cause& cause) const;
  // Gives up no more than it takes to hold for `cause`.
  void Widen(const Cause& cause);
  void Widen(const When& other);

  DTypes types = kAllTypes;
  Traits with;
  int64_t least_size = 0;
  Lengths length;
  int64_t least_rows = 0;
  int64_t least_k = 0;
};

// As docs/findings.md gives it. Conditions that hold in all of `domain` are left out.
Json ToJson(const When& when, const Domain& domain, Op op);
// A person may add any limit of a kernel; those go into `limits`. Throws InputError.
When ReadWhen(Op op, const Json& json, Domain& limits);

}  // namespace tiebreak
