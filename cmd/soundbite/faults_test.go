package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/plumbing/checksum"
	"soundbite/internal/testenv"
)

// extraction is one `soundbite extract`, in a folder that holds its cache and its output. The
// encoder is a transformer, whose rounding depends on how clips are batched.
type extraction struct {
	*testing.T
	dir, pool string
	// want holds the checksums of an undisturbed run's results.
	want map[string]string
}

func eachExtraction(t *testing.T, disturb func(e extraction)) {
	for _, pool := range []string{"meanstd", "frames"} {
		t.Run(pool, func(t *testing.T) {
			e := extraction{T: t, pool: pool}.afresh()
			e.run("out")
			e.want = e.results("out")
			disturb(e)
		})
	}
}

func (e extraction) afresh() extraction {
	e.dir = e.TempDir()
	return e
}

// command runs the extraction after the shell has run prelude.
func (e extraction) command(prelude, out string) *exec.Cmd {
	command := exec.CommandContext(e.Context(), "sh", "-c", prelude+"\nexec soundbite \"$@\"", "sh",
		"extract", testenv.Repo("examples", "eating"), "--where", "speaker=voice1", "--where", "speaker=voice2",
		"--encoder", testenv.Repo("encoder", "wav2vec2", "testdata", "base"), "--features", "block1,framecbp(block0,block2,256)",
		"--pool", e.pool, "--device", "cpu", "--out", out)
	command.Dir, command.Env = e.dir, append(os.Environ(), "SOUNDBITE_CACHE="+filepath.Join(e.dir, "cache"))
	command.Stderr = &strings.Builder{}
	return command
}

func (e extraction) run(out string) {
	command := e.command("", out)
	require.NoError(e, command.Run(), command.Stderr)
}

func (e extraction) results(out string) map[string]string {
	paths, err := filepath.Glob(filepath.Join(e.dir, out, "[^.]*"))
	require.NoError(e, err)
	sums := map[string]string{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		require.NoError(e, err)
		sums[filepath.Base(path)] = checksum.Bytes(data)
	}
	return sums
}

// recovers checks that nothing half-written is to be seen, and that the next run is as an undisturbed one.
func (e extraction) recovers() {
	e.Helper()
	left := e.results("out")
	assert.Subset(e, e.want, left)
	if left["features.json"] != "" {
		assert.Equal(e, e.want, left, "the catalogue comes last")
	}
	e.run("out")
	assert.Equal(e, e.want, e.results("out"))
}

// written returns the bytes that a run has put on the disk so far.
func (e extraction) written() (bytes int64) {
	_ = filepath.Walk(e.dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += 512 * info.Sys().(*syscall.Stat_t).Blocks
		}
		return nil // files come and go
	})
	return bytes
}

// signalAt sends a signal once the run has written so many bytes, unless it ends first.
func (e extraction) signalAt(signal os.Signal, bytes int64) *exec.Cmd {
	command, ended := e.command("", "out"), make(chan struct{})
	require.NoError(e, command.Start())
	go func() {
		_ = command.Wait() // the caller reads how it ended
		close(ended)
	}()
	for {
		select {
		case <-ended:
			return command
		case <-time.After(time.Millisecond):
		}
		if e.written() >= bytes {
			_ = command.Process.Signal(signal) // it may have ended since
			<-ended
			return command
		}
	}
}

func TestExtractionSurvivesSignals(t *testing.T) {
	eachExtraction(t, func(e extraction) {
		total := e.written()
		random := rand.New(rand.NewPCG(1, 2))
		for _, signal := range []os.Signal{os.Kill, os.Kill, os.Kill, os.Interrupt} {
			e := e.afresh()
			command := e.signalAt(signal, 1+random.Int64N(total))
			if command.ProcessState.ExitCode() > 0 {
				assert.Equal(e, exitFailure, command.ProcessState.ExitCode())
				assert.Contains(e, fmt.Sprint(command.Stderr), "interrupted; run the same command again")
			}
			e.recovers()
		}
	})
}

func TestExtractionSurvivesAFullDisk(t *testing.T) {
	eachExtraction(t, func(e extraction) {
		for _, blocks := range []int{1, 16} { // of 512 bytes: too few for a cache entry, and for a result
			e := e.afresh()
			command := e.command(fmt.Sprint("ulimit -f ", blocks), "out")
			require.Error(e, command.Run())
			assert.Equal(e, exitFailure, command.ProcessState.ExitCode())
			assert.Contains(e, fmt.Sprint(command.Stderr), "file too large")
			assert.Empty(e, e.results("out"))
			e.recovers()
		}
	})
}

func TestExtractionSharesAndMendsItsCache(t *testing.T) {
	eachExtraction(t, func(e extraction) {
		e = e.afresh()
		other := e.command("", "other")
		require.NoError(e, other.Start())
		e.recovers()
		require.NoError(e, other.Wait(), other.Stderr)
		assert.Equal(e, e.want, e.results("other"))

		entries, err := filepath.Glob(filepath.Join(e.dir, "cache", "*", "*", "*"))
		require.NoError(e, err)
		require.Equal(e, e.pool == "frames", len(entries) == 0)
		for i := 0; i < len(entries); i += 30 {
			require.NoError(e, os.WriteFile(entries[i], make([]byte, i), 0o600))
		}
		e.recovers()
	})
}

func TestAReleaseWithRandomWeightsIsRefused(t *testing.T) {
	server := httptest.NewServer(http.FileServer(http.Dir(testenv.Repo("testdata", "wav2letter", "flashlight"))))
	defer server.Close()
	t.Setenv("SOUNDBITE_GLU_URL", server.URL+"/toy-conv-glu.bin")
	t.Setenv("SOUNDBITE_CACHE", t.TempDir())
	output, err := exec.CommandContext(t.Context(), "soundbite", "models", "get", "librispeech-glu").CombinedOutput()
	assert.EqualError(t, err, "exit status 1")
	assert.Regexp(t, "the download is not trusted: .* failed verification", string(output))
}

// A run on a full disk leaves such a file empty, and a later process may get its ID.
func TestAnOpenMPRegistrationNeitherCrashesARunNorOutlivesIt(t *testing.T) {
	e := extraction{T: t, pool: "meanstd"}.afresh()
	command := e.command(": > /dev/shm/__KMP_REGISTERED_LIB_$$_$(id -u)", "out")
	require.NoError(t, command.Run(), command.Stderr)
	assert.NoFileExists(t, fmt.Sprintf("/dev/shm/__KMP_REGISTERED_LIB_%d_%d", command.Process.Pid, os.Getuid()))
}
