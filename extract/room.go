package extract

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"soundbite/internal/plumbing/parallel"
)

// Measure decodes the clips and returns their lengths in samples. One that is too short for a leaf gets a fault.
func (j *Job) Measure(ctx context.Context, leaves []*Leaf) ([]int, error) {
	strictest := leaves[0]
	for _, leaf := range leaves {
		if leaf.Source.Info.MinSamples > strictest.Source.Info.MinSamples {
			strictest = leaf
		}
	}
	lengths, clips := make([]int, len(j.Clips)), j.Usable(j.Order)
	bar := j.log.Start("Measuring clips", len(clips))
	defer bar.Close()
	return lengths, parallel.Visit(ctx, j.runtime.Threads(), clips, func(clip int) {
		samples, free := j.read(ctx, clip, strictest)
		defer free()
		lengths[clip] = len(samples)
		bar.Add(1)
	})
}

// CheckRoom refuses frames that cannot fit on the disk of a folder.
func CheckRoom(dir string, bytes int64) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(dir, &disk); err != nil {
		return err
	}
	if free := disk.Bavail * uint64(disk.Bsize); bytes > int64(free) {
		return fmt.Errorf("the frames take %s, and the disk of --out has %s free (pool them, tap fewer layers, or pass --dtype float16)",
			humanize.IBytes(uint64(bytes)), humanize.IBytes(free))
	}
	return nil
}
