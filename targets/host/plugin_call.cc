#include "targets/host/plugin_call.h"

#include <utility>

#include "core/attrs/padding.h"
#include "core/files/attrs_json.h"
#include "targets/host/kernel_target.h"
#include "targets/host/rows.h"

namespace tiebreak {
namespace {

void Check(int status, const PluginRuntime& runtime) {
  if (status == TIEBREAK_ANSWERED) return;
  const char* const said = runtime.message != nullptr ? runtime.message() : nullptr;
  const auto reason = [&](const char* usual) {
    return said != nullptr && *said != '\0' ? said : usual;
  };
  if (status == TIEBREAK_UNSUPPORTED) throw NotImplemented(reason("what the kernel declined"));
  if (status == TIEBREAK_REFUSED) throw InvalidCase(reason("the kernel refused"));
  if (status == TIEBREAK_MISTAKE) throw BrokenKernel(reason("the kernel reported a mistake"));
  Throw<BrokenKernel>("the kernel returned ", status, ", which is no tiebreak_status");
}

class PluginFloats {
 public:
  explicit PluginFloats(const PluginRuntime& runtime) { std::fesetenv(&runtime.floats); }
  PluginFloats(const PluginFloats&) = delete;
  PluginFloats& operator=(const PluginFloats&) = delete;
  ~PluginFloats() { std::fesetenv(FE_DFL_ENV); }
};

void Collect(const Json& json, PluginAttr& attr) {
  if (json.is_string()) attr.word = AsText(json);
  if (json.is_boolean()) attr.numbers.push_back(AsBool(json) ? 1 : 0);
  if (json.is_number_integer()) attr.numbers.push_back(AsInt(json));
  if (json.is_number_float()) attr.word = CompactJson(json);
  if (!json.is_array()) return;
  for (const Json& item : json) Collect(item, attr);
}

// The automatic padding follows from the extents of the data, so a desample gets those too.
void ListPadding(const Case& c, std::map<std::string, PluginAttr>& attrs) {
  constexpr int64_t kLargest = int64_t{1} << 29;
  const auto rank = static_cast<size_t>(c.x().rank());
  const auto usable = [&](const char* name) {
    const std::vector<int64_t>& numbers = attrs[name].numbers;
    return numbers.size() == rank &&
           std::ranges::all_of(numbers, [](int64_t n) { return n >= 1 && n <= kLargest; });
  };
  if (!usable("window") || !usable("stride") || !usable("dilation")) return;  // It is malformed.
  const std::vector<int64_t>& stride = attrs["stride"].numbers;
  std::vector<int64_t> extents(DataShape(c).begin(), DataShape(c).end());
  if (Info(c.op).attrs.Has(Attr::kShape) && !c.attrs.shape()) {
    for (size_t axis = 0; axis < rank; ++axis) extents[axis] *= stride[axis];
    attrs["shape"].numbers = extents;
  }
  for (size_t axis = 0; axis < std::min(rank, extents.size()); ++axis) {
    const int64_t reach = (attrs["window"].numbers[axis] - 1) * attrs["dilation"].numbers[axis] + 1;
    const auto [before, after] = extents[axis] > 0
                                     ? AutomaticPadding(extents[axis], stride[axis], reach)
                                     : std::pair<int64_t, int64_t>();
    attrs["padding"].numbers.insert(attrs["padding"].numbers.end(), {before, after});
  }
}

// The host's side of one tiebreak_call.
class TensorCall {
 public:
  TensorCall(const Case& c, const Allocate& allocate, size_t result_count)
      : op_(c.op), allocate_(allocate), attrs_(PluginAttrsOf(c)), result_count_(result_count) {
    for (const Tensor& input : c.inputs) {
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the names are literals.
      inputs_.push_back({Name(input.dtype()).data(), static_cast<size_t>(input.rank()),
                         input.shape().begin(), input.strides().begin(), input.origin()});
    }
    inputs_.resize(std::max(inputs_.size(), Info(c.op).operands.size()) + 1);
  }

  // `given` are the results that the kernel need not allocate.
  Tensors Run(const tiebreak_kernel& kernel, const PluginRuntime& runtime, Tensors given = {}) {
    results_ = std::move(given);
    const tiebreak_call call{inputs_.data(), Numbers, Word, AllocateResult, this};
    const int status = kernel.tensor(kernel.context, &call);
    if (!mistake_.empty()) throw BrokenKernel(mistake_);
    Check(status, runtime);
    if (results_.empty()) Throw<BrokenKernel>("the kernel answered without allocating a result");
    return results_;
  }

 private:
  static TensorCall& Of(const tiebreak_call* call) { return *static_cast<TensorCall*>(call->host); }

  // No exception may pass through C, so a mistake is kept until the kernel returns. Meanwhile the
  // kernel gets a value that is safe to read and to divide by.
  const PluginAttr& Read(const char* name, bool word) {
    static const PluginAttr kStandIn{{1}, ""};
    try {
      const auto found = attrs_.find(name);
      if (found == attrs_.end()) ParseAttr(op_, name);
      RequireInput(found->second.word.empty() != word, "the attribute \"", name, "\" is ",
                   word ? "no word; read it with `numbers`" : "a word; read it with `word`");
      return found->second;
    } catch (const InputError& error) {
      mistake_ = Cat("the kernel cannot read an attribute: ", error.what());
      return kStandIn;
    }
  }

  static const int64_t* Numbers(const tiebreak_call* call, const char* name, size_t* count) {
    const std::vector<int64_t>& numbers = Of(call).Read(name, false).numbers;
    if (count != nullptr) *count = numbers.size();
    return numbers.data();
  }

  static const char* Word(const tiebreak_call* call, const char* name) {
    return Of(call).Read(name, true).word.c_str();
  }

  static void* AllocateResult(const tiebreak_call* call, const char* dtype, size_t rank,
                              const int64_t* extents) {
    try {
      Dims shape;
      for (const int64_t extent : std::span(extents, rank)) shape.push_back(extent);
      TensorCall& self = Of(call);
      constexpr std::string_view kScratch = "scratch:";
      if (dtype != nullptr && std::string_view(dtype).starts_with(kScratch))
        return self.allocate_(Parse<DType>(dtype + kScratch.size(), "type"), shape).origin();
      // One call too many replaces the last result.
      if (self.results_.size() == self.result_count_) self.results_.pop_back();
      return self.results_
          .emplace_back(dtype == nullptr ? Tensor::Absent()
                                         : self.allocate_(Parse<DType>(dtype, "type"), shape))
          .origin();
    } catch (const std::runtime_error&) {
      return nullptr;
    }
  }

  Op op_;
  const Allocate& allocate_;
  std::map<std::string, PluginAttr> attrs_;
  std::vector<tiebreak_tensor> inputs_;
  size_t result_count_;
  Tensors results_;
  std::string mistake_;
};

}  // namespace

std::map<std::string, PluginAttr> PluginAttrsOf(const Case& c) {
  const Json json = KernelAttrs(c);
  std::map<std::string, PluginAttr> attrs;
  for (const auto& [name, value] : json.items()) Collect(value, attrs[name]);
  if (Info(c.op).attrs.Has(Attr::kPadding) && attrs["padding"].numbers.empty())
    ListPadding(c, attrs);
  return attrs;
}

Tensors CallKernel(const tiebreak_kernel& kernel, const PluginRuntime& runtime,
                   const Domain& domain, const Case& c, const Allocate& allocate) {
  if (kernel.tensor != nullptr) {
    TensorCall call(c, allocate, Info(c.op).results.size());
    const PluginFloats floats(runtime);
    return call.Run(kernel, runtime, domain.layouts.front().written ? Tensors{c.x()} : Tensors{});
  }
  const PluginFloats floats(runtime);
  const RowKernel reduce = [&](const Tensor& row, std::byte* result) {
    Check(kernel.row(kernel.context, row.origin(), static_cast<size_t>(row.size()), result),
          runtime);
  };
  return {ReduceRows(c, allocate, reduce, NeedsAlignedRows(domain))};
}

Tensors CallBefore(const tiebreak_kernel& before, const PluginRuntime& runtime, const Case& c,
                   const Allocate& allocate) {
  const PluginFloats floats(runtime);
  const Tensors made = TensorCall(c, allocate, c.inputs.size()).Run(before, runtime);
  Tensors operands = c.inputs;
  for (size_t i = 0; i < made.size(); ++i) {
    if (!made[i].present()) continue;
    if (made[i].shape() != operands[i].shape()) {
      Throw<BrokenKernel>("it must keep each shape, but it makes ", Info(c.op).operands[i].name,
                          " ", operands[i].shape(), " into ", made[i].shape());
    }
    operands[i] = made[i];
  }
  return operands;
}

}  // namespace tiebreak
