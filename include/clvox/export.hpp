#pragma once

/// Marks the classes and functions that make up the public interface.
#if defined(__GNUC__) && !defined(_WIN32)
#define CLVOX_API __attribute__((visibility("default")))
#else
#define CLVOX_API
#endif
