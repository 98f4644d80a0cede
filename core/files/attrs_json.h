// Attributes in case files.
#pragma once

#include "core/case.h"
#include "core/files/json.h"

namespace tiebreak {

// An attribute that `op` does not have is an error.
Attr ParseAttr(Op op, std::string_view name);
Attrs ReadAttrs(Op op, const Json& json);

Json ToJson(const Attrs& attrs, AttrSet wanted);
// As a kernel gets them: every attribute of the operator, with the defaults that depend on the rank
// spelt out, and `axis` beside `axes`.
Json KernelAttrs(const Case& c);

}  // namespace tiebreak
