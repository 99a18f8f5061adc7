// Package doctor checks what soundbite needs of a machine.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/dustin/go-humanize"

	"soundbite/audio"
	"soundbite/internal/ground/cache"
	"soundbite/torch"
)

// Examine prints each finding, with the fix for each problem, and fails if there is one.
func Examine(ctx context.Context, w io.Writer) (failed error) {
	for _, check := range []struct {
		name string
		find func() (string, error)
	}{
		{"libtorch", torch.Version},
		{"audio", audio.Versions},
		{"cpu", processor},
		{"gpu", func() (string, error) { return gpus(ctx) }},
		{"cache", sharedCache},
	} {
		finding, err := check.find()
		if err != nil {
			finding, failed = "PROBLEM: "+err.Error(), errors.New("this installation has problems")
		}
		fmt.Fprintf(w, "%-9s %s\n", check.name, finding)
	}
	return failed
}

var errNoLibtorch = errors.New("not checked, as libtorch does not load")

// compute proves that a device multiplies matrices, and returns what describe says of it.
func compute(device string, describe func(*torch.Runtime) string) (finding string, err error) {
	runtime, err := torch.NewRuntime(torch.Config{Device: device})
	if err != nil {
		return "", err
	}
	err = runtime.Run(func() error {
		x := torch.From([]float32{1, 2, 3, 4}, 2, 2)
		if sum := torch.Product(x, x).Sum().Item(); sum != 52 {
			return fmt.Errorf("%s computes wrongly (run scripts/build again)", device)
		}
		finding = describe(runtime)
		return nil
	})
	return finding, err
}

func processor() (string, error) {
	if _, err := torch.Version(); err != nil {
		return "", errNoLibtorch
	}
	return compute("cpu", func(runtime *torch.Runtime) string {
		if !torch.UsesOneDNN() {
			return fmt.Sprintf("%d threads; this libtorch lacks oneDNN, and is slower than the one that scripts/build --cpu fetches", runtime.Threads())
		}
		return fmt.Sprintf("%d threads, with oneDNN", runtime.Threads())
	})
}

func gpus(ctx context.Context) (string, error) {
	count, err := torch.GPUs()
	if err != nil {
		return "", errNoLibtorch
	}
	if count == 0 {
		if _, hidden := os.LookupEnv("CUDA_VISIBLE_DEVICES"); !hidden && exec.CommandContext(ctx, "nvidia-smi", "--list-gpus").Run() == nil {
			return "", errors.New("the driver sees a GPU and this libtorch does not " +
				"(run scripts/build --cuda, or give the wheel a PyTorch for CUDA; check that the driver supports its CUDA)")
		}
		return "none", nil
	}
	findings := make([]string, count)
	for i := range findings {
		device := torch.Device(fmt.Sprintf("cuda:%d", i))
		findings[i], err = compute(string(device), func(*torch.Runtime) string {
			return fmt.Sprintf("%s with %s free", device, humanize.IBytes(uint64(device.FreeMemory())))
		})
		if err != nil {
			return "", err
		}
	}
	return strings.Join(findings, ", "), nil
}

func sharedCache() (string, error) {
	shared, err := cache.Default()
	if err != nil {
		return "", err
	}
	probe, err := shared.Create("probe", "probe")
	if err != nil {
		return "", err
	}
	probe.Discard()
	usage, err := shared.Size()
	return fmt.Sprintf("%s holds %s", shared.Dir, usage), err
}
