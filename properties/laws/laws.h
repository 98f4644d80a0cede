// Laws relate a target's answers to each other, so they hold even where the reference is wrong.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "properties/subject.h"

namespace tiebreak {

struct Law {
  std::string_view name;
  std::string_view statement;
  Ops ops;  // It starts from a case of one of these.
  void (*check)(Subject&, const Case&);
  bool founding = false;  // One of the three that this project exists for, which every run favours.
};

std::span<const Law> AllLaws();
// Throws InputError, listing the choices.
const Law& FindLaw(std::string_view name);

struct LawResult {
  bool applies = true;
  std::string breach;  // Empty unless it was broken.
};
LawResult CheckLaw(const Law& law, Subject& subject, const Case& c);

}  // namespace tiebreak
