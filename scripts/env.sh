# Sourced by the other scripts: moves to the repository's root, and holds the steps that they share.
set -euo pipefail
caller_dir=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# usage STATUS prints the comment at the top of the calling script.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "scripts/${0##*/}"
  exit "$1"
}

# absolute PATH resolves a path that the user typed.
absolute() { (cd "$caller_dir" && realpath -m -- "$1"); }

# provide NAME PACKAGE... makes .deps/NAME hold those packages.
provide() {
  local prefix=$root/.deps/$1 installer
  shift
  [[ -f $prefix/packages && $(<"$prefix/packages") == "$*" ]] && return
  installer=$(type -P micromamba mamba conda | sed -n 1p) || true
  installer=${installer:-${MAMBA_EXE:-${CONDA_EXE:-}}}
  [[ $installer ]] || fail "install micromamba, mamba or conda first: it fetches $*"
  echo "Fetching into .deps: $*" >&2
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/packages"
}

# provide_python makes the environment of the reference scripts and peers, and sets $python.
provide_python() {
  local packages=(transformers scikit-learn scipy pandas pyarrow soundfile soxr opensmile
    ai-edge-litert onnx onnxruntime networkx packaging psutil pydot rich tabulate peft fastapi uvicorn)
  provide python python=3.12 'pytorch=2.10.*=cpu_mkl*' pip
  python=$root/.deps/python/bin/python
  "$python" -m pip install --quiet --root-user-action ignore "${packages[@]}" >&2
  # Their other dependencies are above. This leaves out their telemetry.
  "$python" -m pip install --quiet --root-user-action ignore --no-deps openvino nncf >&2
}

# provide_compilers fetches Go and a C++ compiler where the machine has none that is recent enough.
provide_compilers() {
  local probe=$'#include <expected>\n#if __GNUC__ < 16 && !__clang__\n#error\n#endif\nstd::expected<int, int> probe;' version
  if ! ${CXX:-c++} -std=c++23 -fsyntax-only -x c++ - <<<"$probe" 2>/dev/null; then
    provide compilers 'gcc>=16' 'gxx>=16'
    export PATH=$root/.deps/compilers/bin:$PATH CC=$root/.deps/compilers/bin/cc CXX=$root/.deps/compilers/bin/c++
  fi
  version=$(cd / && GOTOOLCHAIN=local go version 2>/dev/null) || true
  if [[ ! $version =~ go1\.([0-9]+) ]] || ((BASH_REMATCH[1] < 27)); then
    provide go 'go-nocgo>=1.27'
    unset GOROOT
    export PATH=$root/.deps/go/bin:$PATH CGO_ENABLED=1 CC=${CC:-cc}
  fi
}

# torch_root FOLDER|PYTHON prints the folder that holds libtorch's include and lib.
torch_root() {
  local folder
  folder=$(absolute "$1")
  if [[ ! -d $folder ]]; then
    # Without PyTorch, a bare `import torch` would find the Go package's folder.
    folder=$(cd "$caller_dir" && "$1" -c 'import torch.version; print(torch.__path__[0])' 2>/dev/null) ||
      fail "$1 is neither a libtorch folder nor a Python that has PyTorch"
  fi
  [[ -f $folder/lib/libtorch_cpu.so ]] || fail "$folder has no lib/libtorch_cpu.so"
  # conda's PyTorch only links to the libraries of its environment.
  dirname "$(dirname "$(realpath "$folder/lib/libtorch_cpu.so")")"
}

# build_native [CMAKE_OPTION...] builds into lib/soundbite, on the libtorch that lib/soundbite/torch leads to.
build_native() {
  mkdir -p build
  # CMake would keep the compiler that it first found, which may since have been passed over.
  grep -qs "^CMAKE_CXX_COMPILER:.*=$(type -P "${CXX:-c++}")$" build/native/CMakeCache.txt || rm -rf build/native
  {
    cmake -S . -B build/native -DTORCH_ROOT="$(realpath lib/soundbite/torch)" "$@"
    cmake --build build/native --parallel
    cmake --install build/native --prefix "$root"
  } >build/native.log
}

# build_program FILE [LINKER_FLAGS] builds the command, with the checkout's name for its version.
build_program() {
  local version
  version=$(git describe --tags --always --dirty 2>/dev/null || echo devel)
  go build -trimpath -buildvcs=false -ldflags "-X soundbite/internal/plumbing/version.name=$version ${2:-}" -o "$1" ./cmd/soundbite
}

# build [OPTION...] runs scripts/build from where the user is, so that a relative path keeps its meaning.
build() { (cd "$caller_dir" && "$root/scripts/build" "$@"); }

# needed FOLDER FILE... lists those of the programs and libraries, and of all that they link, that lie in FOLDER.
needed() {
  local path
  { printf '%s\n' "${@:2}" && ldd "${@:2}" | sed -n 's/.* => \(\/.*\) (0x.*/\1/p'; } | sort -u | while read -r path; do
    # Only the folder is resolved: a library is looked for under the name of its link.
    path=$(realpath "${path%/*}")/${path##*/}
    [[ $path != "$1"/* ]] || echo "${path#"$1"/}"
  done | sort -u
}

# copy_files FROM TO PATH... copies what the relative paths lead to.
copy_files() (
  mkdir -p "$2"
  cd "$1"
  cp -RL --parents -- "${@:3}" "$2"
)

# copy_licences RUNTIME TO FILE... gathers the licence of each conda package that one of the runtime's files came from.
# Under the GPL or LGPL its recipe goes with it, which names the source and holds the patches.
copy_licences() {
  local record folder info
  printf '"%s"\n' "${@:3}" | grep -lF --file=- "$1"/conda-meta/*.json | while read -r record; do
    folder=$2/$(basename "$record" .json)
    info=$(sed -n 's/^ *"source": "\(.*\)",\?$/\1/p' "$record")/info
    mkdir -p "$folder"
    sed -n 's/^ *"license": "\(.*\)",\?$/\1/p' "$record" >"$folder/SPDX"
    [[ ! -d $info/licenses ]] || cp -RL "$info/licenses/." "$folder"
    [[ $(<"$folder/SPDX") != *GPL* || ! -d $info/recipe ]] || cp -RL "$info/recipe" "$folder"
  done
}

# copy_manual TO copies the manual with the package documentation that it links to, the recipes and the sample.
copy_manual() {
  copy_files "$root" "$1" ./*.md LICENSE docs recipes/*.toml recipes/builtin examples/day.* examples/eating/{README.md,manifest.csv,audio}
  copy_files "$root" "$1" {acoustic,audio,corpus,encoder/glu}/doc.go \
    internal/{model/{modelfile,transform},part/{featurefile,weights}}/doc.go
}

# archive FOLDER FILE COMPRESSOR packs a folder, and prints the archive's path.
archive() {
  mkdir -p "$(dirname "$2")"
  tar --create --owner=0 --group=0 --directory "${1%/*}" "${1##*/}" | $3 >"$1.packed"
  mv "$1.packed" "$2"
  echo "$2"
}

# make_stage PARENT sets $stage to a new folder, which is removed when the script ends.
make_stage() {
  mkdir -p "$1"
  stage=$(mktemp -d "$1/.soundbite.XXXXXX")
  trap 'rm -rf "$stage"' EXIT
}
