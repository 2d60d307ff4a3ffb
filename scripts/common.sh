# shellcheck shell=bash
# Set-up that the scripts share. Sourcing it moves to the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# With these, builds in different folders share their compiled files.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so make sure that you have the equivalents of: $*" >&2
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | head -n 1) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

# PoCL is the device where there is no other. clvox prefers a GPU if it finds one.
install_build_packages() {
  install_packages g++ cmake ninja-build ccache ocl-icd-opencl-dev pocl-opencl-icd libfmt-dev nlohmann-json3-dev \
    libpugixml-dev libvkfft-dev zlib1g-dev libcli11-dev doctest-dev libinsighttoolkit5-dev libfftw3-dev libpng-dev \
    libtiff-dev libdeflate-dev libdcmtk-dev libopenjp2-7-dev libhdf5-dev libblosc-dev liblz4-dev liblzf-dev libzstd-dev \
    libbz2-dev libnifti2-dev libclblast-dev libopenmpi-dev openmpi-bin locales
}

# Installs Python packages into build/venv.
install_python_packages() {
  install_packages python3-venv
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  build/venv/bin/pip install --quiet --disable-pip-version-check "$@"
}

# From 22 on, clang-tidy passes over system headers, and takes a third of the time.
install_lint_tools() {
  install_packages git clang-format clang-tidy-22 shellcheck python3-dev
  install_python_packages ruff mypy nanobind
}

# install_from_conda_forge FOLDER PACKAGES, for what Debian lacks.
install_from_conda_forge() {
  [[ ! -d $1/conda-meta ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "This needs ${*: -1} from conda-forge: install micromamba, or make that environment in $1" >&2
    return 1
  fi
  micromamba create --yes --quiet --prefix "$PWD/$1" --override-channels --channel conda-forge "${@:2}"
}

# Whether this is a Debian on x86-64, whose archive has the drivers that scripts/on-driver takes. If not, it says so.
has_debian_drivers() {
  if grep -qsx ID=debian /etc/os-release && [[ $(uname -m) == x86_64 ]]; then return 0; fi
  echo "SKIPPED: Mesa's and Intel's drivers and VkFFT 1.3 come from Debian's archive, and need Debian on x86-64" >&2
  return 1
}

# Unpacks Debian 13's Mesa and VkFFT into build/debian-13, from the archive that this machine's apt uses. It installs
# nothing, and needs no privileges.
unpack_debian_13() {
  local root=$PWD/build/debian-13 archive package
  [[ ! -e $root/complete ]] || return 0
  # shellcheck disable=SC2016
  archive=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Component: main' \
    "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sed -n 1p)
  [[ -n $archive ]] || fail "None of apt's sources is Debian's archive, from which Debian 13's Mesa would come"
  rm -rf "$root"
  mkdir -p "$root"/apt/{lists,archives}/partial
  touch "$root/apt/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive trixie main" >"$root/apt/sources.list"
  local apt=(apt-get -qq -o Dir::Etc::SourceList="$root/apt/sources.list" -o Dir::Etc::SourceParts=- -o Acquire::Retries=5
    -o Dir::State="$root/apt" -o Dir::State::status="$root/apt/status" -o Dir::Cache="$root/apt")
  "${apt[@]}" update --error-on=any
  "${apt[@]}" install -y --download-only --no-install-recommends mesa-opencl-icd mesa-drm-shim libvkfft-dev
  for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  rm -r "$root/apt"
  # Mesa looks for Clang's headers beside Clang's library, but for its built-in functions only at one absolute path.
  # That becomes a path of the same length through descriptor 9, which scripts/on-driver opens.
  ln -s llvm-19/lib "$root/usr/lib/lib"
  LC_ALL=C sed -i --follow-symlinks 's|/usr/lib/clc/spirv|/dev/fd/9////spirv|g' "$root"/usr/lib/*/libRusticlOpenCL.so.1
  touch "$root/complete"
}

# configure_project SOURCE FOLDER [CMAKE OPTIONS]. Finding ITK prints pages of harmless notes, so the log shows only on
# failure.
configure_project() {
  local source=$1 folder=$2 generator=(-G Ninja)
  shift 2
  [[ ! -e $folder/CMakeCache.txt ]] || generator=()
  mkdir -p "$folder"
  cmake -S "$source" -B "$folder" "${generator[@]}" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_UNITY_BUILD=ON \
    ${CI:+-DCLVOX_WERROR=ON} "$@" >"$folder/configure.log" 2>&1 || { cat "$folder/configure.log" >&2 && return 1; }
}

# configure FOLDER [CMAKE OPTIONS]
configure() { configure_project . "$@"; }

# configure_sanitized FOLDER SANITIZERS. Not optimised and without ITK, which is quickest to compile.
# From here on PoCL is the only driver: Intel's, even with no device, loads in a way that the sanitizers refuse.
configure_sanitized() {
  export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
  install_packages clang-22 lld-22 llvm-22 libclang-rt-22-dev
  configure "$1" -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DCLVOX_SANITIZE="$2" -DCLVOX_WITH_ITK=OFF -DCLVOX_WITH_MPI=OFF
}

# build FOLDER [TARGETS]
build() {
  cmake --build "$1" --parallel "$(nproc)" --target "${@:2}"
}

# run_tests FOLDER [CTEST OPTIONS]
run_tests() {
  ctest --test-dir "$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}

# Prints the folder of real data that the C++ tests use, unless CLVOX_TEST_DATA names another.
test_data_folder() {
  configure build || return
  echo "${CLVOX_TEST_DATA:-$(sed -n 's/^CLVOX_TEST_DATA:PATH=//p' build/CMakeCache.txt)}"
}

fail() {
  echo "$*" >&2
  exit 1
}
