package torch

import (
	"fmt"
	"os"
)

// forgetOpenMPRegistration removes the file by which LLVM's OpenMP looks for a second copy of itself in a process.
// Only C's exit deletes it, which a Go program never calls, so each run would leave one behind. A run on a full
// disk leaves it empty, and the next process that gets the same ID then dies of SIGBUS as it loads libtorch.
func forgetOpenMPRegistration() {
	for _, folder := range []string{"/dev/shm", "/tmp"} {
		_ = os.Remove(fmt.Sprintf("%s/__KMP_REGISTERED_LIB_%d_%d", folder, os.Getpid(), os.Getuid()))
	}
}
