// Measures how soon each way of searching finds each mutant. docs/scores.md gives the method.
#include <CLI/CLI.hpp>
#include <cmath>
#include <format>
#include <iostream>

#include "core/files/json.h"
#include "fuzz/score/grouping.h"
#include "fuzz/score/methods.h"
#include "targets/mutants/mutants.h"
#include "targets/python/adapter_target.h"
#include "targets/python/interpreter.h"

namespace tiebreak {
namespace {

constexpr Detection kMissed{HUGE_VAL, INT64_MAX};

struct Settings {
  RunSettings run{.seconds = 10, .timeout = 1};
  int seeds = 5;
  int pairs = 100;
  bool whole = false;
  bool python = false;
  bool whole_plan = false;
  std::string only;
  std::vector<std::string> methods;
  std::vector<std::string> sets;
  std::vector<std::string> mutants;
};

// Seconds and calls each get their own median.
Detection Median(std::vector<Detection> runs) {
  std::ranges::sort(runs, {}, &Detection::seconds);
  const double seconds = runs[runs.size() / 2].seconds;
  std::ranges::sort(runs, {}, &Detection::calls);
  return {seconds, runs[runs.size() / 2].calls};
}

Json DeclarationOf(const Mutant& mutant) {
  return mutant.declaration.empty() ? Json::object() : ParseJson(mutant.declaration);
}

TargetGroup OpenThroughPython(const Mutant& mutant) {
  std::vector<std::string_view> parameters;
  const Json declaration = DeclarationOf(mutant);
  for (const Operand& operand : Info(mutant.op).operands) {
    if (operand.presence != Presence::kOnRequest || declaration.contains(operand.name))
      parameters.push_back(operand.name);
  }
  for (const Attr attr : Info(mutant.op).attrs) {
    if (mutant.declaration.empty() || declaration.contains(Name(attr)))
      parameters.push_back(Name(attr));
  }
  if (declaration.contains(Name(Attr::kAxis)) && Info(mutant.op).attrs.Has(Attr::kAxes))
    parameters.push_back(Name(Attr::kAxes));
  return OpenAdapter({.name = TIEBREAK_BRIDGE_ADAPTER,
                      .interpreter = InterpreterFor("adapter", ""),
                      .options = {{"library", TIEBREAK_BRIDGE_LIBRARY},
                                  {"mutant", Cat(mutant.name)},
                                  {"op", Cat(mutant.op)},
                                  {"declaration", CompactJson(declaration)},
                                  {"parameters", Join(parameters, " ")}}},
                     nullptr);  // The bridge takes no `out`.
}

Detection Measure(const Method& method, const Mutant& mutant, const Settings& settings) {
  const TargetFactory open = [&] {
    // Only a declaration in Python carries limits.
    return settings.python || !mutant.declaration.empty()
               ? OpenThroughPython(mutant)
               : OpenMutants({mutant}, settings.whole ? Ops::All() : Ops{});
  };
  RunSettings run = settings.run;
  std::vector<Detection> runs(static_cast<size_t>(settings.seeds), kMissed);
  // Once half have missed, so has the median.
  for (int seed = 0, misses = 0; seed < settings.seeds && 2 * misses < settings.seeds; ++seed) {
    run.seed = settings.run.seed + seed;
    runs[seed] = method.search(open, run).value_or(kMissed);
    misses += std::isinf(runs[seed].seconds) ? 1 : 0;
  }
  return Median(runs);
}

std::string Cell(const Detection& detection) {
  if (std::isinf(detection.seconds)) return "missed";
  return std::format("{:.3f} s {:>7}", detection.seconds, detection.calls);
}

template <class Text>
void PrintRow(std::string_view label, size_t columns, const Text& text) {
  std::cout << std::format("{:<28}", label);
  for (size_t i = 0; i < columns; ++i) std::cout << std::format("{:>18}", text(i)) << std::flush;
  std::cout << '\n';
}

std::vector<Mutant> Chosen(const Settings& settings) {
  std::vector<Mutant> mutants;
  std::ranges::transform(settings.mutants, std::back_inserter(mutants), FindMutant);
  for (const Mutant& mutant : AllMutants()) {
    const bool wanted =
        settings.sets.empty() || std::ranges::count(settings.sets, Name(mutant.set)) > 0;
    if (settings.mutants.empty() && wanted && mutant.huge == settings.run.huge)
      mutants.push_back(mutant);
  }
  RequireInput(!mutants.empty(), "no mutant fits those flags");
  return mutants;
}

// Prints a table for one set. False if the first method misses a mutant.
bool ScoreSet(MutantSet set, const std::vector<Method>& methods, const Settings& settings) {
  std::vector<Mutant> mutants = Chosen(settings);
  std::erase_if(mutants, [&](const Mutant& mutant) { return mutant.set != set; });
  if (mutants.empty()) return true;
  const size_t count = methods.size();
  std::vector<std::vector<Detection>> columns(count);
  PrintRow(Cat(set, ": time, calls"), count, [&](size_t i) { return methods[i].name; });
  for (const Mutant& mutant : mutants) {
    PrintRow(mutant.name, count, [&](size_t i) {
      return Cell(columns[i].emplace_back(Measure(methods[i], mutant, settings)));
    });
  }
  const auto found = [&](size_t i) {
    return std::ranges::count_if(columns[i], [](Detection d) { return std::isfinite(d.seconds); });
  };
  PrintRow(Cat("found, of ", mutants.size()), count, found);
  PrintRow("within 100 calls", count, [&](size_t i) {
    return std::ranges::count_if(columns[i], [](Detection d) { return d.calls <= 100; });
  });
  PrintRow("median", count, [&](size_t i) { return Cell(Median(columns[i])); });
  PrintRow("slowest", count,
           [&](size_t i) { return Cell(std::ranges::max(columns[i], {}, &Detection::seconds)); });
  std::cout << '\n';
  return found(0) == std::ssize(mutants);
}

// 1 if the first method misses a mutant, or fails the kernels that have no fault.
int ScoreSpeed(const Settings& settings) {
  std::vector<Method> methods = AllMethods();
  std::erase_if(methods, [&](const Method& method) {
    if (settings.whole_plan)
      return method.name != "tiebreak";  // The others have no end of their own.
    return !settings.methods.empty() && std::ranges::count(settings.methods, method.name) == 0;
  });
  bool all_found = true;
  for (const MutantSet set : EnumSet<MutantSet>::All())
    all_found &= ScoreSet(set, methods, settings);
  RunSettings brief = settings.run;
  if (!brief.bounded()) brief.cases = 20'000;
  const bool alarm =
      methods[0].search([] { return OpenMutants({}, Ops::All()); }, brief).has_value();
  std::cout << (alarm ? "A false alarm" : "No finding") << " on the correct kernels.\n";
  return alarm || !all_found ? 1 : 0;
}

int Score(const Settings& settings) {
  const int status = settings.only == "grouping" ? 0 : ScoreSpeed(settings);
  if (settings.only == "speed" || settings.run.huge) return status;
  // Bounded by count, so that the figures can be had again.
  const RunSettings run{.seed = settings.run.seed,
                        .seconds = 0,
                        .cases = settings.run.cases > 0 ? settings.run.cases : 1000,
                        .timeout = settings.run.timeout};
  return ScoreGrouping(Chosen(settings), {run, settings.seeds, settings.pairs}) ? status : 1;
}

}  // namespace
}  // namespace tiebreak

int main(int argc, char** argv) try {
  tiebreak::Settings settings;
  tiebreak::RunSettings& run = settings.run;
  std::vector<std::string> methods;
  for (const tiebreak::Method& method : tiebreak::AllMethods()) methods.emplace_back(method.name);
  const tiebreak::NameList set_names = NamesOf(tiebreak::MutantSet{});
  const std::vector<std::string> sets(set_names.begin(), set_names.end());
  CLI::App app("Measures how soon each planted fault is found, and how it is grouped.");
  app.add_option("mutant", settings.mutants, "By default all");
  app.add_option("--methods", settings.methods, "By default all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(methods));
  app.add_option("--sets", settings.sets, "Of mutants; by default all")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(sets));
  app.add_option("--time", run.seconds, "For each search")->capture_default_str();
  app.add_option("--cases", run.cases,
                 "A limit instead of --time; the seconds shown are then modelled");
  app.add_flag("--plan", settings.whole_plan, "Search as a default check does, instead of either");
  app.add_option("--seeds", settings.seeds, "How many")
      ->capture_default_str()
      ->check(CLI::PositiveNumber);
  app.add_option("--pairs", settings.pairs, "Of mutants, for grouping")
      ->capture_default_str()
      ->check(CLI::NonNegativeNumber);
  app.add_option("--seed", run.seed, "The first")->capture_default_str();
  app.add_option("--only", settings.only, "By default both are measured")
      ->check(CLI::IsMember({"speed", "grouping"}));
  auto* const whole =
      app.add_flag("--whole", settings.whole, "Hide each fault among all the operators");
  app.add_flag("--python", settings.python, "Measure speed through a Python adapter")
      ->excludes(whole);
  app.add_flag("--huge", run.huge, "The faults past 2^31 bytes instead");
  CLI11_PARSE(app, argc, argv);
  tiebreak::RequireInput(run.seconds > 0, "--time takes a positive number");
  if (run.cases > 0 || settings.whole_plan) run.seconds = 0;
  if (run.huge) run.max_elements = tiebreak::kMaxTensorBytes;
  return tiebreak::Score(settings);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
