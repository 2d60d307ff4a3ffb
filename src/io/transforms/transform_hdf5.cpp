// ITK's transforms in HDF5. ITK itself would claim whatever memory a file's sizes ask for.

#include "base/raw_file.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "io/transforms/stored_transform.hpp"

namespace clvox::detail {

std::vector<StoredTransform> read_hdf5_transforms(const std::filesystem::path& path) try {
  const Hdf5File file(path);
  const std::uint64_t count = file.members("/TransformGroup");
  std::vector<StoredTransform> all;
  while (all.size() < count) {
    const std::string group = fmt::format("/TransformGroup/{}/", all.size());
    StoredTransform& stored = add_transform(all, {file.text(group + "TransformType")});
    if (is_composite(stored)) continue;
    const auto numbers = [&](const char* list) {  // Older versions of ITK misspell the names.
      const std::string name = group + "Transform" + list;
      return file.numbers(file.has(name) ? name : group + "Tranform" + list);
    };
    stored.parameters = numbers("Parameters");
    stored.fixed = numbers("FixedParameters");
  }
  return all;
} catch (const FileFault& fault) {
  throw FileFault("it is cut off, damaged or no HDF5 file of ITK's transforms ({})", fault.what());
}

bool holds_hdf5_transforms(const std::filesystem::path& path) try {
  return Hdf5File(path).has("/TransformGroup/0/TransformType");
} catch (const FileFault&) {
  return false;
}

void write_hdf5_transforms(const std::vector<StoredTransform>& all, const std::filesystem::path& path) {
  // The library cannot let go of a file that it has failed to write, so the likely failures are met before it starts.
  std::uint64_t bytes = 0;
  for (const StoredTransform& stored : all) bytes += stored.parameters.size() * sizeof(double);
  RawFile(path, RawFile::Mode::create).write(bytes, std::vector<std::byte>(1 << 16));
  call_hdf5([&] {
    const Hdf5Id file = hdf5_owned(H5Fcreate(path.string().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    const Hdf5Id with_groups = hdf5_owned(H5Pcreate(H5P_LINK_CREATE));
    hdf5_expect(H5Pset_create_intermediate_group(*with_groups, 1));
    const auto put = [&](const std::string& name, hid_t type, hsize_t count, const void* values) {
      const Hdf5Id space = hdf5_owned(H5Screate_simple(1, &count, nullptr));
      const Hdf5Id set =
          hdf5_owned(H5Dcreate2(*file, name.c_str(), type, *space, *with_groups, H5P_DEFAULT, H5P_DEFAULT));
      hdf5_expect(H5Dwrite(*set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
    };
    const Hdf5Id text_type = hdf5_owned(H5Tcopy(H5T_C_S1));
    hdf5_expect(H5Tset_size(*text_type, H5T_VARIABLE));
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::string start = fmt::format("/TransformGroup/{}/Transform", i);
      const char* name = all[i].name.c_str();
      put(start + "Type", *text_type, 1, static_cast<const void*>(&name));
      if (is_composite(all[i])) continue;
      put(start + "FixedParameters", H5T_NATIVE_DOUBLE, all[i].fixed.size(), all[i].fixed.data());
      put(start + "Parameters", H5T_NATIVE_DOUBLE, all[i].parameters.size(), all[i].parameters.data());
    }
    hdf5_expect(H5Fflush(*file, H5F_SCOPE_GLOBAL));
  });
}

}  // namespace clvox::detail
