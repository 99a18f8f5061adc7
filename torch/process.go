package torch

// #include <malloc.h>
import "C"

import (
	"os"
	"runtime"
	"runtime/debug"
)

// cores is read at start-up, before TuneProcess.
var cores = runtime.GOMAXPROCS(0)

// ballast spares a small heap a collection every few megabytes. It is never touched, so it takes no memory.
var ballast []byte //nolint:unused // the collector counts it

// TuneProcess suits the whole process to tensor work: Go's scheduler, malloc, and the environment that
// libtorch reads. A library must not decide that for its host, so the call is left to main, before any such work.
func TuneProcess() {
	// With no processor idle, Go's scheduler takes a worker's away during nearly every operator.
	runtime.GOMAXPROCS(cores + 2)
	// Most of the heap is features and what is known of each clip, which Go by default would hold twice over.
	if _, set := os.LookupEnv("GOGC"); !set {
		debug.SetGCPercent(40)
		ballast = make([]byte, 64<<20)
	}
	// Freed activations stay in the heap: mapping them afresh costs a page fault every 4 KiB.
	C.mallopt(C.M_MMAP_THRESHOLD, 32<<20)
	C.mallopt(C.M_TRIM_THRESHOLD, 512<<20)
	C.mallopt(C.M_TOP_PAD, 64<<20)
	for name, value := range map[string]string{
		// Idle OpenMP threads would otherwise spin for 200 ms on cores that Go is using.
		"KMP_BLOCKTIME": "1",
		// oneDNN keeps about 1 MB for each shape, and would keep 1024 of them on each thread.
		"LRU_CACHE_CAPACITY": "128", "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128",
	} {
		if _, set := os.LookupEnv(name); !set {
			_ = os.Setenv(name, value)
		}
	}
}
