// What the kernel variants for CPUs tell the compiler.
#pragma once

// Compiling takes PoCL seconds, so code is not repeated by inlining or unrolling unless that pays.
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)")

// Left to itself, a function that takes no vector splits those of 16 in two even on processors that have them.
#if CLVOX_CPU && defined(__AVX512F__)
#define APART static __attribute__((noinline, min_vector_width(512)))
#else
#define APART static __attribute__((noinline))
#endif

// OpenCL's vectors end at 16 lanes, which leaves a CPU's registers half empty for narrow pixels. A compiler that makes native
// code takes longer ones, though they have no functions.
#if CLVOX_CPU && defined(__clang__) && defined(__AVX2__)
#define HAS_LONG_VECTORS 1
#define LONG_VECTORS(type) \
  typedef type type##32 __attribute__((ext_vector_type(32))); \
  typedef type type##64 __attribute__((ext_vector_type(64)));
LONG_VECTORS(char) LONG_VECTORS(uchar) LONG_VECTORS(short) LONG_VECTORS(ushort)
#else
#define HAS_LONG_VECTORS 0
#endif

// Starts to bring memory into the cache, which OpenCL's prefetch() does not do on PoCL. Any address will do.
#if CLVOX_CPU && (defined(__x86_64__) || defined(__aarch64__))
#define ASK_FOR(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define ASK_FOR(address)
#endif
