// Package version identifies this build.
package version

import (
	"crypto/rand"
	"os"
	"sync"

	"soundbite/internal/plumbing/checksum"
)

// name is set by scripts/build, from the repository's tag or commit.
var name = "devel"

// Name returns what users call this build.
func Name() string { return name }

// Digest identifies the running program by its bytes, as Name is the same for every uncommitted edit and
// for every program that imports soundbite. If they cannot be read, it equals no other process's.
var Digest = sync.OnceValue(func() string {
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return rand.Text()
	}
	return checksum.Bytes(program)
})
