// The library that ITK_AUTOLOAD_PATH leads to. It links no ITK, so any program can load it: a second ITK would look
// through the same path as it starts, and hang. It loads the overrides only into a program that has their ITK.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

using Load = void* (*)();

Load decline(const char* reason) {
  const char* const report = std::getenv("CLVOX_ITK_REPORT");
  if (report != nullptr && std::strcmp(report, "1") == 0) {
    static_cast<void>(std::fprintf(stderr, "clvox's plug-in is not used: %s\n", reason));
  }
  return nullptr;
}

bool has_our_itk() {
  void* const library = dlopen(CLVOX_ITK_SONAME, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) return false;
  // itk::Version::GetITKVersion()
  const auto version = reinterpret_cast<const char* (*)()>(dlsym(library, "_ZN3itk7Version13GetITKVersionEv"));
  const bool same = version != nullptr && std::strcmp(version(), CLVOX_ITK_VERSION) == 0;
  dlclose(library);
  return same;
}

Load find_overrides() {
  if (!has_our_itk()) return decline("the program does not use " CLVOX_ITK_SONAME " of ITK " CLVOX_ITK_VERSION);
  // It is never closed, since filters may outlive their factory.
  void* const overrides = dlopen("$ORIGIN/../" CLVOX_ITK_OVERRIDES, RTLD_LAZY);
  return overrides != nullptr ? reinterpret_cast<Load>(dlsym(overrides, "clvox_itk_new_factory")) : decline(dlerror());
}

const Load overrides = find_overrides();

}  // namespace

// ITK crashes if itkLoad() gives no factory, but passes over a library that lacks the function. As an indirect function
// it is whatever the resolver says when ITK looks it up, and may be null.
extern "C" {
[[gnu::visibility("hidden")]] Load clvox_resolve_itk_load() { return overrides; }
[[gnu::visibility("default"), gnu::ifunc("clvox_resolve_itk_load")]] void* itkLoad();
}
