package record

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"soundbite/internal/judge/score"
)

// version1 is a synthetic run as version 1 stored it. It must always open: never rewrite it.
const version1 = "testdata/version1"

func TestVersion1OpensAndLosesNothing(t *testing.T) {
	run, err := Read(version1)
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, run.Write(dir))
	stored, err := os.ReadFile(filepath.Join(version1, RunFile))
	require.NoError(t, err)
	again, err := os.ReadFile(filepath.Join(dir, RunFile))
	require.NoError(t, err)
	assert.JSONEq(t, string(stored), string(again))
}

func TestWhatIsHeldOutSurvivesTheFile(t *testing.T) {
	run, err := Read(version1)
	require.NoError(t, err)
	assert.Equal(t, "6 clips of 2 speakers", run.Headline.Score.Size())

	run.Made.HeldOut = score.Blocks
	dir := t.TempDir()
	require.NoError(t, run.Write(dir))
	run, err = Read(dir)
	require.NoError(t, err)
	assert.Equal(t, "6 clips of 2 blocks of time", run.Headline.Score.Size())
}

func TestOtherVersionsAndDamageAreRefused(t *testing.T) {
	for content, want := range map[string]string{
		`{"version": 2, "headline": []}`: "has format version 2",
		`{"version": 1, "headline": {`:   "is damaged",
		`{"version": 1, "headline": {"score": {"classes": ["a"], "confusion": [[1, 2]]}}}`: "does not match its classes",
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, RunFile), []byte(content), 0o666))
		_, err := Read(dir)
		assert.ErrorContains(t, err, want)
	}
}

func TestAScaleNeedsItsSource(t *testing.T) {
	run, err := Read(version1)
	require.NoError(t, err)
	run.Centres = nil
	_, err = run.Scale("confusions")
	require.NoError(t, err)
	_, err = run.Scale("centres")
	require.ErrorContains(t, err, "use --from confusions")
	_, err = run.Scale("taste")
	require.ErrorContains(t, err, "confusions or centres")
	_, err = (&Run{}).Scale("confusions")
	require.ErrorContains(t, err, "classified labelled clips")
}
