package progress

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestALogGetsPlainLines(t *testing.T) {
	var text strings.Builder
	bar := Log{&text}.Start("100% work", 50)
	var group sync.WaitGroup
	for range 50 {
		group.Go(func() { bar.Add(1) })
	}
	group.Wait()
	bar.Add(0)
	bar.Close()
	assert.Equal(t, "100% work: 0/50\n100% work: 50/50\n", text.String())
}

func TestALineShowsPartOfAStepAndTheTimeLeft(t *testing.T) {
	var text strings.Builder
	bar := Log{&text}.Start("work", 2)
	bar.began = time.Now().Add(-time.Hour)
	bar.lastLine = bar.began
	bar.AddParts(Parts / 2)
	assert.Contains(t, text.String(), "work: 0.5/2, about 3h0m")
}

func TestDownloadsShowLargeFiles(t *testing.T) {
	var text strings.Builder
	downloads := Log{&text}.Downloads()
	downloads.Report("config.json", 900, 900)
	downloads.Report("weights", 1e6, 3.5e6)
	downloads.Report("weights", 3.5e6, 3.5e6)
	downloads.Close()
	downloads.Close()
	assert.Equal(t, "Downloading weights (MB): 0/3\nDownloading weights (MB): 3/3\n", text.String())
}
