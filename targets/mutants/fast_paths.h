// Mutants that dispatch as real kernels do: on several extents, the type and the layout at once.
#pragma once

#include <optional>

#include "core/hash.h"
#include "targets/domain/domain.h"
#include "targets/host/kernel_target.h"
#include "targets/mutants/parts.h"

namespace tiebreak::mutants {

// A call with its data seen as [outer, length, inner]. All three are 0 if it has several axes.
struct Call : Case {
  explicit Call(const Case& c) : Case(c), dtype(c.x().dtype()) {
    const Dims axes = WorkedAxes(c).value_or(Dims{});
    if (axes.size() != 1) return;
    axis = static_cast<int>(axes[0]);
    outer = ElementCount(x().shape().Sub(0, axis));
    length = x().shape()[axis];
    inner = ElementCount(x().shape().From(axis + 1));
  }

  // Whether it works along the rows of one.
  bool Matrix() const { return x().rank() == 2 && axis == 1; }
  bool ChannelsLast() const { return x().rank() == 4 && x().Transposed({0, 2, 3, 1}).IsRowMajor(); }
  template <class T>
  Row<T> RowAt(int64_t row) const {
    return {reinterpret_cast<const T*>(x().origin()) + row * length, static_cast<size_t>(length)};
  }

  DType dtype;
  int axis = -1;
  int64_t outer = 0;
  int64_t length = 0;
  int64_t inner = 0;
};

// `wrong` answers the calls that are `taken`, and any other is answered correctly.
inline Mutant FastPath(std::string_view name, Op op, bool (*taken)(const Call&),
                       const std::function<Tensors(const Call&)>& wrong) {
  return {name, op, [=](const Case& c, const Allocate&) {
            const Call call(c);
            return taken(call) ? wrong(call) : CorrectResults(c);
          }};
}

// It declares no limits, and calls all outside its domain unsupported.
inline Mutant Narrowed(Mutant mutant, bool (*in_domain)(const Call&)) {
  mutant.kernel = [kernel = mutant.kernel, in_domain](const Case& c, const Allocate& allocate) {
    if (!in_domain(Call(c))) throw NotImplemented("this call");
    return kernel(c, allocate);
  };
  return mutant;
}

}  // namespace tiebreak::mutants
