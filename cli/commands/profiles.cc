#include <algorithm>

#include "cli/commands/commands.h"
#include "cli/terminal.h"
#include "reference/judge/judge.h"

namespace tiebreak {
namespace {

using Rows = std::vector<std::vector<std::string>>;

// Whole families go by their names.
std::string DescribeOps(Ops ops, Rule rule) {
  std::vector<std::string> names;
  for (const Family family : EnumSet<Family>::All()) {
    const Ops members = OpsOf(family) & OpsUnder(rule);
    if (members.size() < 2 || members != OpsOf(family) || !ops.HasAll(members)) continue;
    names.push_back(Cat(family, " family"));
    ops = ops - members;
  }
  for (const Op op : ops) names.emplace_back(Name(op));
  return Join(names);
}

struct Promise {
  Ops ops;
  const Profile::Entry* entry;
};

// The entries in force for a rule, with the one that covers most operators first.
std::vector<Promise> PromisesOf(const Profile& profile, Rule rule) {
  std::vector<Promise> promises;
  for (const Op op : OpsUnder(rule)) {
    const Profile::Entry* const entry = &profile.EntryFor(op, rule);
    const auto same = std::ranges::find(promises, entry, &Promise::entry);
    if (same == promises.end()) {
      promises.push_back({{op}, entry});
    } else {
      same->ops.Add(op);
    }
  }
  std::ranges::stable_sort(promises, std::greater(),
                           [](const Promise& promise) { return promise.ops.size(); });
  return promises;
}

// The operator that each column of the overview speaks for.
struct Column {
  Rule rule;
  Op op;
};

std::string Overview(const std::vector<Column>& columns, bool markdown) {
  Rows rows{{"profile"}};
  for (const auto [rule, op] : columns) rows[0].push_back(Cat(rule, " (", op, ")"));
  for (const std::string_view name : BuiltInProfileNames()) {
    const Profile profile = LoadProfile(std::string(name));
    rows.push_back({profile.name()});
    for (const auto [rule, op] : columns) rows.back().push_back(Join(profile[op][rule], ","));
  }
  if (!markdown) return Table(rows, std::string(rows[0].size(), 'l'));
  rows.insert(rows.begin() + 1, std::vector<std::string>(rows[0].size(), "---"));
  std::vector<std::string> lines;
  for (const auto& row : rows) lines.push_back(Cat("| ", Join(row, " | "), " |"));
  return Join(lines, "\n");
}

std::string DescribeCitation(const Citation& citation) {
  std::vector<std::string> lines{Printable(citation.source)};
  if (!citation.quote.empty()) lines.push_back(Cat("\"", Printable(citation.quote), "\""));
  if (!citation.link.empty()) lines.push_back(Printable(citation.link));
  return Join(lines, "\n      ");
}

void PrintProfile(const Profile& profile) {
  Print(Cat(Painted(Colour::kBold, Printable(profile.name())), ": ", Printable(profile.summary())));
  for (const Rule rule : RuleSet::All()) {
    const std::vector<Promise> promises = PromisesOf(profile, rule);
    for (const auto& [ops, entry] : promises) {
      Print(Cat("  ", rule, " = ", Join(entry->allow, " or "),
                promises.size() > 1 ? Cat(", for ", DescribeOps(ops, rule)) : "", "\n      ",
                DescribeCitation(entry->citation)));
    }
  }
  for (const auto& [ops, citation, covers] : profile.definitions()) {
    Print(Cat("  definition of ", ops == Ops::All() ? "every operator" : Join(ops),
              covers.empty() ? "" : Cat(", with ", Join(covers, " and ")), "\n      ",
              DescribeCitation(citation)));
  }
}

}  // namespace

int ProfilesCommand(const std::vector<std::string>& names, bool markdown) {
  for (const std::string& name : names) PrintProfile(LoadProfile(name));
  if (!names.empty()) return 0;
  using enum Rule;
  const std::vector<std::vector<Column>> tables{
      {{kTies, Op::kArgmax},
       {kNaN, Op::kArgmax},
       {kZeros, Op::kArgmax},
       {kDenormals, Op::kArgmax},
       {kEmptyAxis, Op::kReduceMax}},
      {{kNegativeIndex, Op::kGather}, {kOutOfRange, Op::kGather}, {kDuplicates, Op::kScatterNd}},
      {{kSmallerIndices, Op::kGatherElements},
       {kPoolIndex, Op::kArgmaxPool},
       {kEmptyTensor, Op::kFlip}},
      {{kTieOrder, Op::kTopK},
       {kNaNOrder, Op::kTopK},
       {kZeroK, Op::kTopK},
       {kStability, Op::kSort},
       {kNaNOrder, Op::kSort}}};
  for (const std::vector<Column>& columns : tables) Print(Overview(columns, markdown) + "\n");
  if (!markdown)
    Print("`tiebreak profiles NAME` gives every rule for every operator, with its source.");
  return 0;
}

}  // namespace tiebreak
