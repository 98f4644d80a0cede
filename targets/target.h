// A target is anything that computes cases: a kernel, a plug-in, a library behind an adapter.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/case.h"
#include "core/outcome.h"
#include "targets/domain/domain.h"

namespace tiebreak {

// What makes a call far more costly the first time: new attributes, types or ranks; or a new shape.
enum class Compiles : uint8_t { kNever, kPerGraph, kPerShape };

inline NameList NamesOf(Compiles) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"never", "per-graph", "per-shape"});
  return kNames;
}

struct Abilities {
  Ops ops = Ops::All();
  std::array<Domain, kOpCount> domains{};
  std::string profile = "strict";    // What it promises, unless the user says otherwise.
  std::string version;               // Of the library under test.
  int64_t max_elements = INT64_MAX;  // Larger tensors would be too slow to be worth making.
  bool checks_calls = false;         // It refuses malformed calls, so it may be given some.
  bool own_process = false;          // A crash or a hang comes back as an outcome.
  bool interpreted = false;          // Any call costs as much as a few thousand elements do.
  Ops takes_out;                     // Its kernels for these are given their result buffers ...
  Ops reference_takes_out;           // ... and so are their own references.
  Compiles compiles = Compiles::kNever;
  double timeout = 3;                 // How long a small case may take, if the user has not said.
  std::vector<std::string> warnings;  // About how the target describes itself.
  // Set if each member of its group is code of its own, as a plug-in's kernels are: the name that
  // its owner gave it, if any. Such members differ in this and in their memory contracts.
  std::optional<std::string> variant;

  Domain& operator[](Op op) { return domains[static_cast<size_t>(op)]; }
  const Domain& operator[](Op op) const { return domains[static_cast<size_t>(op)]; }
};

// What `c` needs that the target has declared it lacks.
inline std::optional<std::string> Lacks(const Abilities& abilities, const Case& c) {
  if (!abilities.ops.Has(c.op)) return Cat("the operator ", c.op);
  return Outside(abilities[c.op], c);
}

// The value types with which a target can be given an operator.
inline DTypes ValueTypes(const Abilities& abilities, Op op) {
  return abilities.ops.Has(op) ? ValueTypes(abilities[op], op) : DTypes{};
}

// How long a small case may take. A call past that gets grace, in case it is compiling or stalled.
struct Timeout {
  static constexpr double kGraceOnceHung = 3;  // In timeouts.

  // For a target that is known to hang, where waiting longer would only cost time.
  static Timeout OnceHung(double seconds) { return {seconds, kGraceOnceHung * seconds}; }

  double seconds = 60;
  double most_grace = HUGE_VAL;  // In seconds.
};

class Target {
 public:
  explicit Target(std::string name, Abilities abilities = {})
      : name_(std::move(name)), abilities_(std::move(abilities)) {}
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  virtual ~Target() = default;

  const std::string& name() const { return name_; }
  const Abilities& abilities() const { return abilities_; }

  Outcome Run(const Case& c) {
    if (const auto missing = Lacks(abilities_, c)) return Outcome::Unsupported(*missing);
    const Domain& domain = abilities_[c.op];
    return domain.axis.declared() ? Compute(AsDeclared(domain, c)) : Compute(c);
  }

  // Calls a kernel's `before` or `reference`, and not the kernel.
  virtual Outcome RunOwnFunction(const Case&) { return Outcome::Unsupported("it has none"); }

  // For a target in its own process: forgets all earlier calls.
  virtual void Reset() {}
  // For a target in its own process: starts that now rather than with the next call.
  virtual void WarmUp() {}
  // Only a target in its own process can keep to it.
  virtual void SetTimeout(Timeout /*timeout*/) {}

 protected:
  void set_name(std::string name) { name_ = std::move(name); }
  void set_abilities(Abilities abilities) { abilities_ = std::move(abilities); }

 private:
  virtual Outcome Compute(const Case& c) = 0;

  std::string name_;
  Abilities abilities_;
};

// Targets with the same abilities that all get each case, as Highway's instruction sets do.
using TargetGroup = std::vector<std::unique_ptr<Target>>;
using Members = std::span<const std::unique_ptr<Target>>;
// Each process that needs the targets opens its own.
using TargetFactory = std::function<TargetGroup()>;

inline TargetGroup GroupOf(std::unique_ptr<Target> target) {
  TargetGroup group;
  group.push_back(std::move(target));
  return group;
}

// How long a case with this many elements may take, if a small one may take `seconds`.
inline double TimeLimit(double seconds, int64_t elements) {
  return seconds * (1 + static_cast<double>(elements) / 2'000'000);
}

}  // namespace tiebreak
