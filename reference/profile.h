// A profile is data that says what a system promises. The built-in ones are in profiles/.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/files/files.h"
#include "core/operators.h"
#include "reference/rules.h"

namespace tiebreak {

// Values on which a summary such as "takes the maximum" promises nothing.
enum class NonFinite : uint8_t { kNaN, kInfinity };
using NonFinites = EnumSet<NonFinite>;

inline NameList NamesOf(NonFinite) {
  static constexpr auto kNames = std::to_array<std::string_view>({"nan", "inf"});
  return kNames;
}

// Where a system says something about itself.
struct Citation {
  std::string source;    // The place, and what it says in short.
  std::string quote;     // Its own words, if they are known.
  std::string link;      // Likewise.
  bool promised = true;  // Otherwise it is only seen to do so, or nothing is said.
};

class Profile {
 public:
  struct Entry {
    Rule rule;
    Ops ops;
    Choices allow;
    Citation citation;
  };
  // Where the system says what some operators compute.
  struct Definition {
    Ops ops;
    Citation citation;
    NonFinites covers;  // The values that the words speak of.
  };

  // Later entries override earlier ones. Together they must settle every rule for every operator.
  Profile(std::string name, std::string summary, std::vector<Entry> entries,
          std::vector<Definition> definitions = {});

  const std::string& name() const { return name_; }
  const std::string& summary() const { return summary_; }
  const std::vector<Entry>& entries() const { return entries_; }
  const std::vector<Definition>& definitions() const { return definitions_; }
  const Rules& operator[](Op op) const { return rules_[static_cast<size_t>(op)]; }
  // The entry that settles `rule` for `op`.
  const Entry& EntryFor(Op op, Rule rule) const;
  // The last that lists `op` and covers `values`. For finite values, the operator's plain
  // definition will do.
  Citation DefinitionOf(Op op, NonFinites values) const;

 private:
  std::string name_;
  std::string summary_;
  std::vector<Entry> entries_;
  std::vector<Definition> definitions_;
  std::array<Rules, kOpCount> rules_;
};

const Profile& StrictProfile();
const Profile& OpenProfile();
std::vector<std::string_view> BuiltInProfileNames();

// A built-in name, or the path of a .json file. Throws InputError.
Profile LoadProfile(const std::string& name_or_path);
Profile ParseProfile(std::string_view text);

}  // namespace tiebreak
