#pragma once

#include <stdexcept>

#include "clvox/export.hpp"

namespace clvox {

/// The base of everything that clvox throws. The types are part of the interface; the wording is not.
class CLVOX_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call was refused before it changed anything.
class CLVOX_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The budget, the device or the host has no room. The context stays usable.
class CLVOX_API OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// A kernel did not compile. The message names the kernel and ends with the compiler's log.
class CLVOX_API BuildError : public Error {
 public:
  using Error::Error;
};

/// There is no device, the driver refused a call, or a command failed while it ran.
class CLVOX_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// A file is missing, damaged or of an unsupported kind, or could not be written.
class CLVOX_API IoError : public Error {
 public:
  using Error::Error;
};

/// The progress callback asked to stop.
class CLVOX_API Cancelled : public Error {
 public:
  using Error::Error;
};

}  // namespace clvox
