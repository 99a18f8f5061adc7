// Package native finds and loads soundbite's native libraries at run time, so that building the Go
// code needs no libtorch and one binary serves CPU and CUDA.
package native

/*
// MKL loads kernels that call libm without linking it, so the program itself must.
#cgo LDFLAGS: -ldl -Wl,--no-as-needed -lm
#include <dlfcn.h>
#include <stdlib.h>

// dlerror is thread-local, so it is read in the same call.
static void *open_library(const char *path, const char **error) {
	void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
	if (!library) *error = dlerror();
	return library;
}
*/
import "C"

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"unsafe"

	"soundbite/internal/plumbing/disk"
)

const fix = "run scripts/build, or set SOUNDBITE_NATIVE to the lib/soundbite folder that it made"

// Find returns the path of a library or helper program. It looks in $SOUNDBITE_NATIVE if that is
// set, else in lib/soundbite beside the executable's folder and then under ~/.local.
func Find(name string) (string, error) {
	folders := searchPath()
	for _, folder := range folders {
		if path := filepath.Join(folder, name); disk.Exists(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not in %s (%s)", name, strings.Join(folders, " or "), fix)
}

func searchPath() []string {
	if folder := os.Getenv("SOUNDBITE_NATIVE"); folder != "" {
		return []string{folder}
	}
	var folders []string
	if executable, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Join(executable, "..", "..", "lib", "soundbite"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, ".local", "lib", "soundbite"))
	}
	return folders
}

// Load opens a library and returns the address of the table of functions that it exports. The
// table's name carries its version, so a library from another release is refused.
func Load(name, table string) (unsafe.Pointer, error) {
	path, err := Find(name)
	if err != nil {
		return nil, err
	}
	cPath, cTable := C.CString(path), C.CString(table)
	defer C.free(unsafe.Pointer(cPath))
	defer C.free(unsafe.Pointer(cTable))
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var cause *C.char
	library := C.open_library(cPath, &cause) //nolint:gocritic // cgo's expansion repeats an operand
	if library == nil {
		return nil, fmt.Errorf("cannot load %s: %s (%s)", path, C.GoString(cause), fix)
	}
	functions := C.dlsym(library, cTable)
	if functions == nil {
		return nil, fmt.Errorf("%s belongs to another version of soundbite (%s)", path, fix)
	}
	return functions, nil
}
