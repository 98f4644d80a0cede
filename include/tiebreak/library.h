/* The C interface of the library tiebreak::check, which tiebreak/check.h and tiebreak/fuzzer.h
 * call. Only C crosses it, so the library and its user may come from different compilers. */
#ifndef TIEBREAK_LIBRARY_H_
#define TIEBREAK_LIBRARY_H_

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include "tiebreak/plugin.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* `options` is a JSON object with the fields of tiebreak::Options, and for a replay "case".
 * `deliver` gets "text", "report", and a "finding" for each new one. The status is the command's.
 */
int tiebreak_check_v1(const tiebreak_declarations* plugin, const char* options,
                      void (*deliver)(void* context, const char* what, const char* text),
                      void* context);

/* Behind the entry points that libFuzzer calls. */
void tiebreak_fuzzer_start_v1(const tiebreak_declarations* plugin, int argc, char** argv);
void tiebreak_fuzzer_run_v1(const uint8_t* data, size_t size);
size_t tiebreak_fuzzer_mutate_v1(uint8_t* data, size_t size, size_t most, unsigned seed);
/* Stands in for an engine: runs the files and folders that the arguments name. */
int tiebreak_fuzzer_replay_v1(int argc, char** argv);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif /* TIEBREAK_LIBRARY_H_ */
