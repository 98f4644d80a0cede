// Runs one node of ggml's CPU backend on tensors that tiebreak owns.
#ifndef LIBRARIES_GGML_GRAPH_H_
#define LIBRARIES_GGML_GRAPH_H_

#include <ggml-cpu.h>
#include <ggml.h>
#include <tiebreak/call.h>

#include <cstdint>
#include <type_traits>
#include <vector>

template <class T>
inline constexpr ggml_type kType = std::is_same_v<T, float>      ? GGML_TYPE_F32
                                   : std::is_same_v<T, _Float16> ? GGML_TYPE_F16
                                   : std::is_same_v<T, int32_t>  ? GGML_TYPE_I32
                                                                 : GGML_TYPE_I64;

class Graph {
 public:
  Graph() = default;
  Graph(const Graph&) = delete;
  ~Graph() { ggml_free(context); }

  // ggml lists axes from the innermost.
  template <class T>
  ggml_tensor* Wrap(const tiebreak::View<T>& x) const {
    const std::vector<int64_t> extents(x.shape().rbegin(), x.shape().rend());
    ggml_tensor* const tensor =
        ggml_new_tensor(context, kType<std::remove_const_t<T>>, x.rank(), extents.data());
    tensor->data = const_cast<std::remove_const_t<T>*>(x.data());
    for (int axis = 1; axis < GGML_MAX_DIMS; ++axis) {
      tensor->nb[axis] = tensor->ne[axis] > 1 ? x.stride(-1 - axis) * sizeof(T)
                                              : tensor->nb[axis - 1] * tensor->ne[axis - 1];
    }
    if (tensor->ne[0] > 1) tensor->nb[0] = x.stride(-1) * sizeof(T);
    return tensor;
  }

  void Run(ggml_tensor* node, void* result) const {
    node->data = result;
    ggml_cgraph* const graph = ggml_new_graph_custom(context, 8, false);
    ggml_build_forward_expand(graph, node);
    ggml_cplan plan = ggml_graph_plan(graph, 1, nullptr);
    std::vector<uint8_t> work(plan.work_size);
    plan.work_data = work.data();
    ggml_graph_compute(graph, &plan);
  }

  ggml_context* const context = ggml_init({.mem_size = 16384, .no_alloc = true});
};

inline tiebreak::Shape ShapeOf(const ggml_tensor* tensor, int64_t rank) {
  tiebreak::Shape shape;
  while (rank-- > 0) shape.push_back(tensor->ne[rank]);
  return shape;
}

#endif  // LIBRARIES_GGML_GRAPH_H_
