/* The C interface between tiebreak and a plug-in. C++ users want tiebreak/tiebreak.h instead.
 *
 * A plug-in is a shared library that defines tiebreak_plugin_v1 or tiebreak_plugin_v2. The structs
 * of a version never change, and each version stays supported.
 *
 * Operators, types and attributes are named by strings, as in case files: "argmax", "f32", "axes".
 */
#ifndef TIEBREAK_PLUGIN_H_
#define TIEBREAK_PLUGIN_H_

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tiebreak_status {
  TIEBREAK_ANSWERED = 0,
  TIEBREAK_REFUSED = 1,     /* The call is invalid. */
  TIEBREAK_UNSUPPORTED = 2, /* The kernel does not implement it; counted, never judged. */
  TIEBREAK_MISTAKE = 3      /* The code around the kernel is wrong, whatever the call. */
} tiebreak_status;

typedef struct tiebreak_tensor {
  const char* dtype;
  size_t rank;
  const int64_t* shape;
  const int64_t* strides; /* In elements; they may be negative or zero. */
  const void* data;       /* The element at coordinates 0. */
} tiebreak_tensor;

/* Everything here is valid until the kernel returns. */
typedef struct tiebreak_call {
  /* As many as the operator has operands. An optional one that is left out has NULL as `dtype`. */
  const tiebreak_tensor* inputs;
  /* An attribute that is a number, a bool or a list. "axes", "stride" and "dilation" always list
   * their values, and "padding" is before and after for each axis in turn. Reading an attribute
   * that the operator lacks, here or with `word`, is reported as the kernel's error. */
  const int64_t* (*numbers)(const struct tiebreak_call* call, const char* name, size_t* count);
  /* An attribute that is a word, such as "tie" or "reduction", or a real number, such as
   * "scale", in decimal for strtod. */
  const char* (*word)(const struct tiebreak_call* call, const char* name);
  /* Call this once for each result, in order; they are row-major. NULL means that the shape is
   * impossible. A further call replaces the last result, whose memory stays valid. For one of
   * several results that the kernel does not compute, pass NULL as `dtype`. A `dtype` such as
   * "scratch:f32" gives memory that is watched alike, but is no result. */
  void* (*allocate)(const struct tiebreak_call* call, const char* dtype, size_t rank,
                    const int64_t* shape);
  void* host; /* Private. */
} tiebreak_call;

/* Exactly one of `row` and `tensor` is set. */
typedef struct tiebreak_kernel {
  const char* op;
  const char* dtype; /* Of the values; NULL for the 13 types from bool to f64. */
  /* For argmax, argmin, reduce_max and reduce_min: reduces `count` > 0 contiguous elements to an
   * int64_t position, or to one element. tiebreak lifts it to tensors. */
  tiebreak_status (*row)(void* context, const void* data, size_t count, void* result);
  tiebreak_status (*tensor)(void* context, const tiebreak_call* call);
  /* For `tensor`: the attributes that it reads, separated by spaces. "axis" in place of "axes"
   * means exactly one. The others keep their defaults. */
  const char* attributes;
  void* context;
} tiebreak_kernel;

typedef struct tiebreak_plugin {
  const char* profile; /* What the kernels promise; NULL for "strict". */
  size_t kernel_count;
  const tiebreak_kernel* kernels;
} tiebreak_plugin;

__attribute__((visibility("default"))) const tiebreak_plugin* tiebreak_plugin_v1(void);

/* Optional: the limits of an operator's kernels as a JSON object, or NULL if they have none.
 * docs/python.md gives the keys. It is called after tiebreak_plugin_v1. */
__attribute__((visibility("default"))) const char* tiebreak_limits_v1(const char* op);

/* Version 2 adds what is declared of each kernel. Any pointer here may be NULL. */
typedef struct tiebreak_declaration {
  tiebreak_kernel kernel;
  const char* name; /* Tells apart the kernels of one operator and type. */
  const char* profile;
  const char* limits; /* As tiebreak_limits_v1 gives them, but for this kernel alone. */
  /* At most one of these. The results of `before` replace the first operands. */
  const tiebreak_kernel* before;
  const tiebreak_kernel* reference;
  const char* mistake; /* Why the declaration cannot be used. */
} tiebreak_declaration;

typedef struct tiebreak_declarations {
  size_t count;
  const tiebreak_declaration* items;
  /* Why this thread's last call was not answered; the function may be NULL. */
  const char* (*message)(void);
} tiebreak_declarations;

__attribute__((visibility("default"))) const tiebreak_declarations* tiebreak_plugin_v2(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif /* TIEBREAK_PLUGIN_H_ */
