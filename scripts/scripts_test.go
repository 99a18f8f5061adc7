package scripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/plumbing/disk"
)

// checkout copies the scripts beside a bin folder of stand-ins, given as shell code, and returns a function
// that runs a command there.
func checkout(t *testing.T, programs map[string]string) func(command string) (string, error) {
	root := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(root, "scripts"), os.DirFS(".")))
	for name, code := range programs {
		path := filepath.Join(root, "bin", name)
		require.NoError(t, disk.WriteBytes(path, []byte("#!/usr/bin/env bash\n"+code)))
		require.NoError(t, os.Chmod(path, 0o700))
	}
	return func(command string) (string, error) {
		shell := exec.CommandContext(t.Context(), "bash", "-c", command)
		shell.Dir, shell.Env = root, append(os.Environ(), "PATH="+root+"/bin:"+os.Getenv("PATH"), "CXX=")
		printed, err := shell.CombinedOutput()
		return string(printed), err
	}
}

func TestOldCompilersAreReplaced(t *testing.T) {
	const installer = `mkdir -p "$5/bin" && if [[ $5 == */go ]]; then cp /bin/true "$5/bin/go"; else cp /bin/true "$5/bin/c++"; fi`
	for want, programs := range map[string]map[string]string{
		`\.deps/go/bin/go\n.*\.deps/compilers/bin/c\+\+\n$`: {"go": "echo go version go1.9.4 linux/amd64", "c++": "exit 1"},
		`^[^.]*/bin/go\n[^.]*/bin/c\+\+\n$`:                 {"go": "echo go version go1.100 linux/amd64", "c++": "exit 0"},
	} {
		programs["micromamba"] = installer
		printed, err := checkout(t, programs)(`source scripts/env.sh; provide_compilers; type -P go c++ | sed "s|^$root||"`)
		require.NoError(t, err, printed)
		assert.Regexp(t, want, printed)
	}
}

func TestSlurmQueuesOnlyWhatPassesADryRun(t *testing.T) {
	run := checkout(t, map[string]string{"soundbite": `[[ $* == "evaluate --dry-run good" ]]`, "sbatch": "cat >/dev/null; echo 7"})
	printed, err := run("scripts/slurm 32 -- evaluate bad")
	assert.Error(t, err)
	assert.NotContains(t, printed, "Job")

	printed, err = run("scripts/slurm 32 -- evaluate good")
	assert.NoError(t, err)
	assert.Contains(t, printed, "Job 7 extracts")
}

func TestSkipsAreSummedUpAndFailuresShown(t *testing.T) {
	printed, err := checkout(t, nil)(`awk -f scripts/skipped.awk <<END
=== RUN   TestA
    a_test.go:1: needs a corpus
--- SKIP: TestA (0.00s)
=== RUN   TestB
    a_test.go:2: chatter
=== RUN   TestB/skips
    a_test.go:3: needs a corpus
=== RUN   TestB/fails
    a_test.go:4: wrong
--- FAIL: TestB (0.00s)
    --- SKIP: TestB/skips (0.00s)
    --- FAIL: TestB/fails (0.00s)
=== RUN   TestC
SIGSEGV
FAIL	a	0.1s
END`)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)FAIL: TestB/fails .* wrong\nSIGSEGV\nFAIL\ta.*\nSkipped:\n  TestA and 1 more: needs a corpus\n$`, printed)
}
