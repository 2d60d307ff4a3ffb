#pragma once

// What the shared libraries export. On Windows each needs a mark of its own, since one imports what another exports.

#if defined(_WIN32)
#define CLVOX_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define CLVOX_EXPORT __attribute__((visibility("default")))
#else
#define CLVOX_EXPORT
#endif

// The CMake targets and the pkg-config files define CLVOX_DLL where the libraries are DLLs.
#if defined(CLVOX_DLL)
#define CLVOX_IMPORT __declspec(dllimport)
#elif defined(_WIN32)
#define CLVOX_IMPORT
#else
#define CLVOX_IMPORT CLVOX_EXPORT
#endif

/// Marks the public interface of clvox::clvox.
#ifdef CLVOX_BUILDING_CORE_DLL
#define CLVOX_API CLVOX_EXPORT
#else
#define CLVOX_API CLVOX_IMPORT
#endif

/// Marks that of clvox::io.
#ifdef CLVOX_BUILDING_IO_DLL
#define CLVOX_IO_API CLVOX_EXPORT
#else
#define CLVOX_IO_API CLVOX_IMPORT
#endif

/// Marks that of clvox::itk_classes.
#ifdef CLVOX_BUILDING_ITK_DLL
#define CLVOX_ITK_API CLVOX_EXPORT
#else
#define CLVOX_ITK_API CLVOX_IMPORT
#endif

/// Marks the few internals of clvox::clvox that the other two call. They change in any release.
#define CLVOX_PRIVATE_API CLVOX_API
