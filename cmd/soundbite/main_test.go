package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"soundbite/internal/ground/native"
	"soundbite/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"soundbite": main})
}

// TestScripts runs testdata/*.txtar against the real command. A script starts in an empty folder, with
// its own cache and these variables:
//
//	$REPO    the repository
//	$EATING  the synthetic corpus
//	$TOY     a narrow wav2letter checkpoint with random weights
//	$FFMPEG  the ffmpeg that soundbite uses
//
// `status N ARGS...` runs soundbite and expects that exit status.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata", Setup: setUp, RequireExplicitExec: true, RequireUniqueNames: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

func setUp(env *testscript.Env) error {
	env.Setenv("REPO", testenv.Repo())
	env.Setenv("EATING", testenv.Repo("examples", "eating"))
	env.Setenv("TOY", testenv.Repo("testdata", "wav2letter", "torch7", "toy-gpu61.bin"))
	env.Setenv("SOUNDBITE_CACHE", filepath.Join(env.WorkDir, ".cache"))
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "HF_") || name == "HOME" || name == "SOUNDBITE_NATIVE" || name == "SOUNDBITE_TESTDATA" {
			env.Setenv(name, value)
		}
	}
	ffmpeg, err := native.Find("ffmpeg")
	env.Setenv("FFMPEG", ffmpeg)
	return err
}

func status(script *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := script.Exec("soundbite", args[1:]...)
	if exit, exited := errors.AsType[*exec.ExitError](err); exited {
		got = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		script.Fatalf("the exit status is %d, not %s", got, args[0])
	}
}
