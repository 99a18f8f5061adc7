package tensors

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Work is what the pretend GPUs were asked to do.
type Work struct{ Kernels, BlockingReads, FFTPlans, EmptiedCaches, MaskedAttentions int }

// PretendGPU gives each pretend GPU so many MiB, and returns a function that counts their work since its
// last call. It skips the test unless scripts/pretend-gpu runs it.
func PretendGPU(t testing.TB, mebibytes int) (count func() Work) {
	t.Helper()
	if os.Getenv("SOUNDBITE_PRETEND_GPUS") == "" {
		t.Skip("this needs scripts/pretend-gpu")
	}
	log := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(log, nil, 0o600))
	t.Setenv("SOUNDBITE_PRETEND_LOG", log)
	t.Setenv("SOUNDBITE_PRETEND_MIB", strconv.Itoa(mebibytes))
	return func() Work {
		events, err := os.ReadFile(log)
		require.NoError(t, err)
		require.NoError(t, os.Truncate(log, 0))
		plans := map[string]bool{}
		for event := range strings.Lines(string(events)) {
			if strings.HasPrefix(event, "plan ") {
				plans[event] = true
			}
		}
		lines := func(event string) int { return strings.Count(string(events), event) }
		return Work{lines("kernel "), lines("read "), len(plans), lines("empty cache"), lines("masked attention")}
	}
}
