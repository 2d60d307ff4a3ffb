#pragma once

// The hidden state behind the handle classes. Copies of a handle share it, and keep their context alive.
namespace clvox::detail {

struct Binding;
struct BufferState;
struct ContextState;
struct EventState;
struct KernelSource;
struct KernelState;
struct QueueState;
struct TextureState;

/// The library's own way into its handles.
struct Internal;

}  // namespace clvox::detail
