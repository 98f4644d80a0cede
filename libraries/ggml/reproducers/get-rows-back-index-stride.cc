#include <ggml-cpu.h>
#include <ggml.h>

#include <cstdio>
#include <cstring>

int main() {
  ggml_context* context = ggml_init({.mem_size = 1 << 20});
  const int pairs[4] = {0, 0, 1, 0};
  ggml_tensor* whole = ggml_new_tensor_2d(context, GGML_TYPE_I32, 2, 2);
  std::memcpy(whole->data, pairs, sizeof(pairs));
  // The first column, [0, 1], which ggml_get_rows reads rightly.
  ggml_tensor* rows = ggml_transpose(context, ggml_view_2d(context, whole, 1, 2, whole->nb[1], 0));
  ggml_tensor* ones = ggml_set_f32(ggml_new_tensor_2d(context, GGML_TYPE_F32, 1, 2), 1);
  ggml_tensor* y = ggml_get_rows_back(context, ones, rows, ones);
  ggml_cgraph* graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, y);
  ggml_graph_compute_with_ctx(context, graph, 1);
  const float* sums = static_cast<float*>(y->data);
  std::printf("expected 1 1\nactual %g %g\n", sums[0], sums[1]);
  return sums[1] == 1 ? 0 : 1;
}
