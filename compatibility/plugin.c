/* A plug-in as a user of release 0.1 wrote it. It must never be edited. */
#include <string.h>
#include <tiebreak/plugin.h>

#ifndef BEATS
#define BEATS >
#endif

static tiebreak_status argmax_row(void* context, const void* data, size_t count, void* result) {
  const int32_t* x = data;
  int64_t best = 0;
  if (context == NULL) return TIEBREAK_REFUSED;
  for (size_t i = 1; i < count; ++i) {
    if (x[i] BEATS x[best]) best = (int64_t)i;
  }
  memcpy(result, &best, sizeof best);
  return TIEBREAK_ANSWERED;
}

static int64_t width_of(const char* dtype) {
  if (strstr(dtype, "64")) return 8;
  if (strstr(dtype, "32")) return 4;
  return strstr(dtype, "16") ? 2 : 1;
}

static const char* element(const tiebreak_tensor* row, int64_t i) {
  return (const char*)row->data + i * row->strides[0] * width_of(row->dtype);
}

/* For rows of every type, with no reduction. */
static tiebreak_status scatter_row(void* context, const tiebreak_call* call) {
  const tiebreak_tensor *x = &call->inputs[0], *indices = &call->inputs[1];
  size_t count = 0;
  const int64_t axis = *call->numbers(call, "axis", &count);
  const int64_t width = width_of(x->dtype);
  (void)context;
  if (x->rank != 1 || strcmp(call->word(call, "reduction"), "none")) return TIEBREAK_UNSUPPORTED;
  if (count != 1 || axis < -1 || axis > 0) return TIEBREAK_REFUSED;
  const int64_t n = x->shape[0];
  char* result = call->allocate(call, x->dtype, 1, x->shape);
  for (int64_t i = 0; i < n; ++i) memcpy(result + i * width, element(x, i), width);
  for (int64_t i = 0; i < indices->shape[0]; ++i) {
    const void* stored = element(indices, i);
    const int64_t index =
        width_of(indices->dtype) == 4 ? *(const int32_t*)stored : *(const int64_t*)stored;
    if (index < -n || index >= n) return TIEBREAK_REFUSED;
    memcpy(result + (index + n) % n * width, element(&call->inputs[2], i), width);
  }
  return TIEBREAK_ANSWERED;
}

const tiebreak_plugin* tiebreak_plugin_v1(void) {
  static int context;
  static const tiebreak_kernel kernels[] = {
      {"argmax", "i32", argmax_row, NULL, NULL, &context},
      {"scatter_elements", NULL, NULL, scatter_row, "axis reduction", NULL}};
  static const tiebreak_plugin plugin = {NULL, 2, kernels};
  return &plugin;
}
