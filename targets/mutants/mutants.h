// Kernels with one planted fault each, of the kinds that have shipped in real libraries. They
// measure the search, and are never linked into a fuzzer that ships.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "targets/kernel.h"
#include "targets/target.h"

namespace tiebreak {

// A kernel, which for an operator with one result may give just that.
struct MutantKernel : Kernel {
  template <std::invocable<const Case&, const Allocate&> Function>
  MutantKernel(Function given)
      : Kernel([kernel = std::move(given)](const Case& c, const Allocate& allocate) {
          return Tensors{kernel(c, allocate)};
        }) {}
};

// The score gives a figure for each.
enum class MutantSet : uint8_t {
  kClassic,     // One unusual thing shows the fault.
  kProduction,  // It lies in a fast path for the shapes of models.
  kReported,    // It follows a public bug report, and its kernel declares its limits.
};

inline NameList NamesOf(MutantSet) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"classic", "production", "reported"});
  return kNames;
}

struct Mutant {
  std::string_view name;
  Op op;
  MutantKernel kernel;  // It gets only valid calls that are not empty, unless `unchecked`.
  bool unchecked = false;
  bool huge = false;                          // It needs more than 2^31 bytes to show.
  Tensors (*correct)(const Case&) = nullptr;  // For an operator that has no Highway kernel.
  MutantSet set = MutantSet::kClassic;
  // A JSON object of the keyword arguments of `tiebreak.kernel`, or empty if it declares nothing.
  std::string_view declaration;
};

std::span<const Mutant> AllMutants();
// Throws InputError, listing the choices.
const Mutant& FindMutant(std::string_view name);

// It computes any other operator correctly. Where two are for one, the first to go wrong answers.
Kernel KernelOf(const std::vector<Mutant>& mutants);
// The mutants' operators, each faulty, among any others in `correct`, which are Highway's.
TargetGroup OpenMutants(const std::vector<Mutant>& mutants, Ops correct = {});

namespace mutants {

// One file each.
std::vector<Mutant> Ordering();
std::vector<Mutant> Sizes();
std::vector<Mutant> Indexing();
std::vector<Mutant> PoolingAndLosses();
std::vector<Mutant> MemoryAndState();
std::vector<Mutant> Selection();
std::vector<Mutant> RoutingAndSearch();
std::vector<Mutant> Training();
std::vector<Mutant> Serving();
std::vector<Mutant> LongRows();
std::vector<Mutant> TablesAndPlanes();
std::vector<Mutant> TilesAndSplits();
std::vector<Mutant> Reported();
std::vector<Mutant> ReportedSelection();

}  // namespace mutants
}  // namespace tiebreak
