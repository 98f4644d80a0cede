#include "targets/host/remote.h"

#include "core/files/attrs_json.h"
#include "targets/host/replies.h"

namespace tiebreak {
namespace {

Case CaseIn(const Json& request, SharedFile& file) {
  Case c(Parse<Op>(AsText(request["op"]), "operator"));
  c.attrs = ReadAttrs(c.op, request["attrs"]);
  std::byte* const base = file.Map(static_cast<size_t>(AsInt(request["free"])));
  for (const Json& input : request["inputs"]) {
    c.inputs
        .emplace_back(Parse<DType>(AsText(input[0]), "type"), AsDims(input[1]), AsDims(input[2]),
                      base + AsInt(input[3]))
        .set_placement({static_cast<int>(AsInt(input[4])), AsBool(input[5])});
  }
  return c;
}

}  // namespace

Json WriteRequest(const Case& c, bool own, SharedFile& file) {
  Json request{{"op", Name(c.op)}, {"attrs", ToJson(c.attrs, Info(c.op).attrs)}, {"own", own}};
  size_t free = 0;
  for (const Tensor& input : c.inputs) {
    const size_t start = Reserve(input.Footprint().size(), free);
    std::byte* const base = file.Map(free);
    request["inputs"].push_back({Name(input.dtype()), ToJson(input.shape()),
                                 ToJson(input.strides()),
                                 input.CopyTo(base + start).origin() - base,
                                 input.placement().misalign, input.placement().at_page_end});
  }
  request["free"] = free;
  return request;
}

Json Answer(const Json& request, Target& target, SharedFile& file) {
  const Case c = CaseIn(request, file);
  const Outcome outcome = AsBool(request["own"]) ? target.RunOwnFunction(c) : target.Run(c);
  return WriteReply(outcome, file, static_cast<size_t>(AsInt(request["free"])));
}

Outcome OutcomeIn(const Json& reply, SharedFile& file) {
  Outcome outcome = ReadReply(reply, file);
  for (Tensor& result : outcome.results) {
    if (result.present()) result = result.RowMajorCopy();
  }
  return outcome;
}

}  // namespace tiebreak
