// Applies a known-findings file to one kernel.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/files/known_file.h"
#include "fuzz/triage/diagnosis.h"

namespace tiebreak {

class KnownFaults {
 public:
  // The entries of a Python file are also those of each kernel in it, whose name is FILE::NAME. A
  // variant is named likewise, but has only its own.
  struct Owner {
    std::string name;
    bool alone = false;  // No other kernel shares the entries that name none.
    bool unique = true;  // No other kernel has the name.
  };

  // Replays each of the owner's entries. The members of the group must be in processes of their
  // own. Throws InputError for a `when` or a `rule` that makes no sense.
  KnownFaults(const std::vector<KnownFinding>& entries, Owner owner, const TargetGroup& group,
              const Profile& profile, double timeout);

  // One for each entry that still excuses its fault.
  const std::vector<Finding>& live() const { return live_; }
  // The cases of entries that now fail in another way, which is a new fault. It is left to any
  // new finding of its operator in `found`.
  std::vector<Finding> Changed(const std::vector<Finding>& found) const;
  // The signatures of those that now pass.
  const std::vector<std::string>& stale() const { return stale_; }
  // By signature, a kernel that has an entry and is not the owner.
  const std::map<std::string, std::string>& others() const { return others_; }

  // Adds the new findings, and drops the owner's entries whose faults are gone.
  KnownEdit Accept(const std::vector<Finding>& found) const;

 private:
  std::string NameOf(const Target& member) const;
  Members MembersOf(const KnownFinding& entry) const;
  void Check(const KnownFinding& entry, Members members);
  std::optional<Finding> Replayed(const KnownFinding& entry, Members members, bool& judged) const;

  Owner owner_;
  const TargetGroup& group_;
  const Profile& profile_;
  double timeout_;
  std::vector<Finding> live_;
  std::vector<Finding> changed_;
  std::vector<std::string> stale_;
  std::map<std::string, std::string> others_;
  std::vector<KnownFinding> gone_;
};

}  // namespace tiebreak
