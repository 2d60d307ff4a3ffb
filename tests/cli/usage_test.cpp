#include <algorithm>

#include "cli/program.hpp"
#include "filters/operations.hpp"

using namespace clvox;
using namespace clvox::test;

TEST_CASE("help and version go to the standard output") {
  const Workspace work;
  CHECK(work.succeeds({"--version"}).out.starts_with("clvox 0."));
  const std::string help = work.succeeds({"--help"}).out;
  for (const std::string command : {"devices", "gaussian", "phantom", "geometry", "fdk", "compare", "preview"}) {
    CHECK_HAS(help, "\n  " + command);
    const std::string own = work.succeeds({command, "--help"}).out;
    CHECK_HAS(own, "--device DEVICE");
    CHECK_HAS(own, "--memory SIZE");
  }
}

TEST_CASE("every field of every filter is a flag") {
  const Workspace work;
  for (const detail::Operation& operation : detail::operations()) {
    const std::string help = work.succeeds({std::string(operation.name), "--help"}).out;
    for (const detail::Field& field : operation.settings().fields) {
      std::string flag = "--" + std::string(field.name);
      std::replace(flag.begin(), flag.end(), '_', '-');
      CHECK_HAS(help, flag);
    }
  }
}

TEST_CASE("bad usage exits with 2 and one line") {
  const Workspace work;
  const Words smooth{"gaussian", "in.mha", "out.mha"};
  work.fails(2, "the commands are devices, ", {});
  work.fails(2, "\"gausian\" is no command", {"gausian"});
  work.fails(2, "must be a command", {"--device", "cpu", "devices"});
  work.fails(2, "OUT is required", {"gaussian", "in.mha", "--sigma", "1"});
  work.fails(2, "--sigma is required", smooth);
  work.fails(2, "--sigma", smooth + Words{"--sigma"});
  work.fails(2, "--sigma", smooth + Words{"--sigma", "1", "--sigma", "2"});
  work.fails(2, "\"--sigam\" is not expected", smooth + Words{"--sigam", "1"});
  work.fails(2, "\"2\" is not expected", smooth + Words{"--sigma", "1", "2"});
  work.fails(2, "--sigma: \"1mm\" is not a number", smooth + Words{"--sigma", "1mm"});
  work.fails(2, "--sigma: \"\" is not a number", smooth + Words{"--sigma", "1,,2"});
  work.fails(2, "\"real\" is no pixel type", smooth + Words{"--sigma", "1", "--type", "real"});
  for (const std::string amount : {"much", "0", "-1G", "nan", "M", "1e30"}) {
    work.fails(2, "--memory: \"" + amount + "\" is not an amount", {"devices", "--memory", amount});
  }
}

TEST_CASE("devices lists every device and marks the default") {
  const std::string table = Workspace().succeeds({"devices"}).out;
  CHECK(std::count(table.begin(), table.end(), '\n') == 1 + std::ssize(list_devices()));
  CHECK_HAS(table, test_context().device().name + " (default)\n");
}

TEST_CASE("with no device, the line says where it looked and what to install") {
  const Workspace work;
  const ScratchFolder no_drivers;
  const Setting setting{.environment = {"OCL_ICD_VENDORS=" + no_drivers.path().string(), "OCL_ICD_FILENAMES="}};
  work.put("in.mha", noise(test_context(), {Grid({4, 4})}, 1));
  work.put("out.mha", "old");
  work.fails(1, no_drivers.path().string(), {"devices"}, setting);
  work.fails(1, "install", {"gaussian", "in.mha", "out.mha", "--sigma", "1"}, setting);
  work.fails(1, "no device matches \"abacus\"",
             {"gaussian", "in.mha", "out.mha", "--sigma", "1", "--device", "abacus"});
}
