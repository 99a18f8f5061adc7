package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/plumbing/outdir"
	"soundbite/internal/testenv"
)

func TestFinishedSystemsSurviveAKill(t *testing.T) {
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	sweep := func(out, last string) *exec.Cmd {
		return exec.CommandContext(t.Context(), "soundbite", "evaluate", testenv.Repo("examples", "eating"), "--out", out,
			"--encoder", testenv.Repo("testdata", "wav2letter", "torch7", "toy-gpu61.bin"), "--split", "kfold:2",
			"--features", "layer10", "--pool", "mean", "--classifier", "ridge,"+last)
	}
	finish := func(out string) (messages, predictions string) {
		output, err := sweep(out, "pls").CombinedOutput()
		require.NoError(t, err, string(output))
		written, err := os.ReadFile(filepath.Join(out, "predictions.csv"))
		require.NoError(t, err)
		return string(output), string(written)
	}
	_, undisturbed := finish(t.TempDir())

	// The second system never ends, so the signal always finds the run at work.
	for _, signal := range []os.Signal{os.Kill, os.Interrupt} {
		out := t.TempDir()
		endless := sweep(out, "rnn2(epochs=100000)")
		require.NoError(t, endless.Start())
		var kept []string
		require.Eventually(t, func() bool {
			kept, _ = filepath.Glob(outdir.Work(out, "systems", "[^.]*"))
			return len(kept) == 1
		}, 5*time.Minute, 10*time.Millisecond)
		require.NoError(t, endless.Process.Signal(signal))
		require.Error(t, endless.Wait())
		assert.NoFileExists(t, filepath.Join(out, "results.json"))

		if signal == os.Interrupt {
			assert.Equal(t, exitFailure, endless.ProcessState.ExitCode())
			require.NoError(t, os.Truncate(kept[0], 100)) // a damaged system is run again
		}
		messages, predictions := finish(out)
		assert.Equal(t, signal == os.Kill, strings.Contains(messages, "1 of 2 systems were finished already"), messages)
		assert.Equal(t, undisturbed, predictions)
	}
}
