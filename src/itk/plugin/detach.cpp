#include "itk/plugin/detach.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>
#include <fstream>
#include <string>
#include <thread>

#include "base/platform.hpp"

namespace clvox_itk::detail {
namespace {

constexpr unsigned longest_seconds = 120;

/// A copy would share a device's mappings with the program, and would hold on to as much memory as that has now.
bool is_safe_to_copy() {
  std::uint64_t all_pages = 0;
  std::uint64_t resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> all_pages >> resident_pages)) return false;
  if (resident_pages * static_cast<std::uint64_t>(getpagesize()) > clvox::detail::physical_memory() / 8) return false;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" /dev/") != std::string::npos) return false;
  }
  return maps.eof();
}

/// Gives up the program's files and signal handlers, and takes only the processor time that nobody else wants.
bool stand_aside() {
  for (int number = 1; number < NSIG; ++number) static_cast<void>(std::signal(number, SIG_DFL));
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  alarm(longest_seconds);  // Another of the program's threads may have held a lock that the work needs.
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  constexpr long close_range_call = 436;  // The same on every processor, and newer than some C libraries.
  if (syscall(close_range_call, 0U, ~0U, 0U) != 0) return false;
  for (int standard = 0; standard < 3; ++standard) {
    if (open("/dev/null", O_RDWR) != standard) return false;
  }
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  const sched_param priority{};
  return sched_setscheduler(0, SCHED_IDLE, &priority) == 0;
}

}  // namespace

void run_detached(const std::function<void()>& work) {
  // Unlike fork(), this runs none of the program's handlers for that, sends no SIGCHLD, and is not seen by wait().
  if (!is_safe_to_copy() || syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L) != 0) return;
  const auto quietly = [&work] {
    try {
      work();
    } catch (...) {
      // The program finds no kernels in the cache, and goes on with ITK's code.
    }
  };
  try {
    // The C library still takes this thread for the program's, so the work gets a new one.
    if (stand_aside()) std::thread(quietly).join();
  } catch (...) {
    // Nothing may return into the program's code.
  }
  _exit(0);
}

}  // namespace clvox_itk::detail
