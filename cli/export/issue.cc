#include "cli/export/issue.h"

#include <algorithm>
#include <cctype>

#include "cli/report/describe.h"
#include "cli/report/report.h"
#include "cli/runs/local_paths.h"
#include "cli/terminal.h"
#include "fuzz/triage/grade.h"
#include "fuzz/trial.h"

namespace tiebreak {
namespace {

constexpr int64_t kMostPlacesTried = 32;
constexpr int64_t kMostShownWhole = 24;

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : Printable(WithoutFolders(text))) {
    if (std::string_view("\\`*_[]<>#|~&@$!").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string Fenced(std::string_view language, const std::string& text) {
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return Cat(fence, language, "\n", text, text.ends_with('\n') ? "" : "\n", fence);
}

std::string Linked(const std::string& link) {
  const bool plain = link.starts_with("https://") && std::ranges::all_of(link, [](unsigned char c) {
                       return std::isgraph(c) != 0 && c != '<' && c != '>';
                     });
  return plain ? Cat("<", link, ">") : Escaped(link);
}

std::string Title(const Case& c, Kind kind, const std::string& needs) {
  static constexpr EnumSet<Kind> kOfResults{Kind::kWrongValue, Kind::kLaw};
  const char* const what = kOfResults.Has(kind)        ? "gives a wrong result"
                           : kind == Kind::kWrongShape ? "gives a result of the wrong shape or type"
                           : kind == Kind::kRejected   ? "refuses a valid call"
                           : kind == Kind::kAccepted   ? "answers an invalid call"
                           : kind == Kind::kMemory     ? "touches memory that is not its own"
                           : kind == Kind::kTimeout    ? "hangs"
                                                       : "crashes";
  return Cat("# `", c.op, "` ", what, " on ", ValueType(c),
             needs.empty() ? "" : Cat(" (", needs, ")"));
}

// For a reader who has the files that it names in the current folder.
std::string ReplayCommand(const LoadedTarget& loaded) {
  std::vector<std::string> words{"tiebreak", "replay"};
  for (size_t i = 0; i < loaded.flags.size(); i += 2) {
    if (loaded.flags[i] == "--python") continue;
    words.insert(words.end(), {loaded.flags[i], Path(loaded.flags[i + 1]).filename().string()});
  }
  words.emplace_back("case.json");
  return ShellWords(words);
}

std::string Reproduction(const LoadedTarget& loaded, const Target& member, const Outcome& actual,
                         const Reproducer& reproducer) {
  std::string versions = Cat("## Versions\n\n", Escaped(Path(member.name()).filename().string()),
                             " ", Escaped(member.abilities().version));
  const AdapterSpec* const adapter = SpecOf(member);
  if (adapter == nullptr) {
    return Cat(versions, "\n\n## To reproduce\n\n",
               Fenced("", Indented(DescribeCall(reproducer.calls.back())).substr(1)),
               "\n\nWith the case file attached as `case.json`:\n\n",
               Fenced("sh", ReplayCommand(loaded)));
  }
  const Demonstration shown = Demonstrate(reproducer, *adapter, actual);
  if (!shown.plain && !adapter->name.ends_with(".py"))
    Complain(
        "the library's own call did not show the fault, so the script holds the adapter's code");
  return Cat(versions, ", ", Escaped(shown.environment), "\n\n## To reproduce\n\n",
             Fenced("python", shown.code),
             shown.output.empty() ? "" : Cat("\n\nIt prints:\n\n", Fenced("text", shown.output)));
}

// `cells` has the elements around one that differs, which the table leaves out of a long result.
std::string ExpectedBesideActual(const Reproducer& reproducer, const Outcome& outcome,
                                 const std::string& cells) {
  const bool unknown = reproducer.goal == Reproducer::Goal::kOtherResults;
  const Tensors expected = unknown ? Tensors{} : reproducer.results;
  const Tensors& actual = outcome.results;
  const std::vector<std::string> results = ResultNames(reproducer.calls.back().op, outcome);
  const auto cell = [](const Tensors& tensors, size_t i, const std::string& otherwise) {
    return i < tensors.size() && tensors[i].present() ? Cat("`", DescribeTensor(tensors[i]), "`")
                                                      : Escaped(otherwise);
  };
  std::string text = "## Expected and actual\n\n| | Expected | Actual |\n|---|---|---|";
  for (size_t i = 0; i < results.size(); ++i) {
    if (i < actual.size() && !actual[i].present()) continue;
    text += Cat("\n| ", Escaped(results[i]), " | ",
                cell(expected, i, unknown ? "See below" : "An error"), " | ",
                cell(actual, i, outcome.message), " |");
  }
  if (unknown) return text;
  const auto is_long = [](const Tensor& result) { return result.size() > kMostShownWhole; };
  if (!expected.empty() && std::ranges::any_of(actual, is_long))
    text += Cat("\n\nWhere they differ, in row-major order:\n\n", Fenced("", cells.substr(1)));
  return reproducer.caveat.empty() ? text : Cat(text, "\n\n", Escaped(reproducer.caveat));
}

// The same call with a NaN in another place, which the target answers as the profile allows.
std::string Companion(const Case& c, Target& member, const Profile& profile) {
  for (size_t operand = 0; operand < c.inputs.size(); ++operand) {
    const Tensor& input = c.inputs[operand];
    int64_t nan = 0;
    while (nan < input.size() && !input.Flat(nan).IsNaN()) ++nan;
    for (int64_t place = 0; nan < input.size() && place < std::min(input.size(), kMostPlacesTried);
         ++place) {
      Case moved = c;
      const Tensor& swapped = moved.inputs[operand] = input.RowMajorCopy();
      swapped.SetFlat(nan, input.Flat(place));
      swapped.SetFlat(place, input.Flat(nan));
      const Verdict verdict = Trial(moved, profile).Run(member);
      if (!verdict.passed() || !verdict.compared()) continue;
      std::vector<std::string> results;
      for (const Tensor& result : verdict.outcome.results) {
        if (result.present()) results.push_back(Cat("`", DescribeTensor(result), "`"));
      }
      return Cat(" With the NaN in another place, as in `", DescribeTensor(swapped), "`, it gives ",
                 Join(results, " and "), ".");
    }
  }
  return {};
}

std::string Argument(const Case& c, const Fault& fault, const std::optional<Grading>& grading,
                     Target& member, const Profile& profile) {
  RequireInput(grading.has_value(), "the adapter itself is at fault: ", fault.detail);
  const auto& [source, quote, link, promised] = grading->citation;
  const std::string found =
      Cat("What the test found: ", Escaped(fault.detail), fault.detail.ends_with('.') ? "" : ".");
  if (grading->grade == Grade::kConsistency) {
    return Cat(
        "## Why this is a fault\n\n",
        "No written promise covers this input, so other answers than the expected one may be "
        "right too. This one does not fit the library's other answers.",
        Companion(c, member, profile), "\n\n", found);
  }
  return Cat("## The promise\n\n", quote.empty() ? "" : Cat("> ", Escaped(quote), "\n\n"),
             "Source: ", Escaped(source), link.empty() ? "" : Cat(" ", Linked(link)), "\n\n",
             found);
}

}  // namespace

std::string IssueText(const Scenario& scenario, const LoadedTarget& loaded, Target& member,
                      const Verdict& verdict, const Reproducer& reproducer) {
  const Finding finding{
      .scenario = scenario,
      .cause = Cause::Of(scenario, Judge(scenario.call, loaded.profile), Symptom::Of(verdict)),
      .fault = verdict.fault,
      .actual = verdict.outcome,
      .expected = reproducer.results};
  const std::string argument = Argument(scenario.call, verdict.fault,
                                        GradeOf(finding, loaded.profile), member, loaded.profile);
  return Cat(Title(scenario.call, verdict.fault.kind, Join(finding.cause.Needs())), "\n\n",
             Reproduction(loaded, member, verdict.outcome, reproducer), "\n\n",
             ExpectedBesideActual(reproducer, verdict.outcome, ComparisonsText(finding)), "\n\n",
             argument, "\n");
}

}  // namespace tiebreak
