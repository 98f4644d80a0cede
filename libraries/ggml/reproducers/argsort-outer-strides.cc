#include <ggml-cpu.h>
#include <ggml.h>

#include <cstdio>
#include <cstring>

int main() {
  ggml_context* context = ggml_init({.mem_size = 1 << 20});
  const float data[8] = {0, 1, 2, 3, 9, 8, 7, 6};
  ggml_tensor* whole = ggml_new_tensor_3d(context, GGML_TYPE_F32, 2, 2, 2);
  std::memcpy(whole->data, data, sizeof(data));
  // The first row of each matrix: [0, 1] and [9, 8].
  ggml_tensor* x = ggml_view_3d(context, whole, 2, 1, 2, whole->nb[1], whole->nb[2], 0);
  ggml_tensor* y = ggml_argsort(context, x, GGML_SORT_ORDER_ASC);
  ggml_cgraph* graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, y);
  ggml_graph_compute_with_ctx(context, graph, 1);
  const int* at = static_cast<int*>(y->data);
  std::printf("expected 0 1 1 0\nactual %d %d %d %d\n", at[0], at[1], at[2], at[3]);
  return at[2] == 1 ? 0 : 1;
}
