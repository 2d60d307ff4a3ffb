// Preprocessor basics for all kernels.
#pragma once

// Pastes two tokens after expanding them: JOIN(REAL, 4) is float4.
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

// Stands before a loop. Unlike #pragma unroll, it can be used inside a macro. Mesa ignores both. It unrolls a loop
// that holds no other if it is short, or if its counter is a `long` that indexes the whole of an array.
#define UNROLL _Pragma("unroll")

// For a loop that seldom runs. NVIDIA's compiler would unroll it, and takes time in proportion to the code.
#define NO_UNROLL _Pragma("unroll 1")

// LANE_OF(float, v, i) is element i of the vector v, to read or to write. Standard OpenCL C has only the cast.
//
// Mesa runs Clang without optimisation, and for a GPU inlines everything itself later. It leaves a vector that is read
// through a cast in scratch memory, and also any struct that is passed to a function which Clang has inlined.
// Oclgrind defines __NO_INLINE__ too, but unlike Mesa also __SPIR__.
#if defined(__NO_INLINE__) && !defined(__SPIR__) && !defined(CLVOX_KEEPS_CALLS)
#define INLINE static inline
#define LANE_OF(type, vector, lane) (vector)[lane]
#else
#define INLINE static inline __attribute__((always_inline))
#define LANE_OF(type, vector, lane) ((type*)&(vector))[lane]
#endif
