package torch

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"soundbite/internal/plumbing/lists"
)

// Device is "cpu" or "cuda:N". "cpu:N" is the CPU too, scheduled as a device of its own.
type Device string

// CPU is the host's processor.
const CPU Device = "cpu"

// IsCUDA reports whether the device is a GPU.
func (d Device) IsCUDA() bool { return strings.HasPrefix(string(d), "cuda") }

func (d Device) torchName() string {
	if d.IsCUDA() {
		return string(d)
	}
	return string(CPU)
}

// DeviceList writes devices as Config.Device takes them.
func DeviceList(devices []Device) string {
	return strings.Join(lists.Map(devices, func(d Device) string { return string(d) }), ",")
}

// CurrentDevice returns the device on which the calling worker makes tensors.
func CurrentDevice() Device { return current().device }

// Config says where and how to compute. The zero value is the best device, float32 and every core.
type Config struct {
	Device    string // auto, cpu, cuda, or a list such as cuda:0,cuda:1
	Precision Precision
	Threads   int
}

// Runtime schedules tensor work. It loads libtorch only when it must.
type Runtime struct {
	precision Precision
	threads   int
	devices   func() ([]Device, error)
}

var deviceListForm = regexp.MustCompile(`^(auto|(cpu|cuda)(:\d{1,2})?(,(cpu|cuda)(:\d{1,2})?)*)$`)

// NewRuntime checks a configuration.
func NewRuntime(config Config) (*Runtime, error) {
	names := strings.ToLower(strings.ReplaceAll(cmp.Or(config.Device, "auto"), " ", ""))
	r := &Runtime{
		precision: cmp.Or(config.Precision, Full),
		threads:   cmp.Or(config.Threads, cores),
		devices:   sync.OnceValues(func() ([]Device, error) { return findDevices(names) }),
	}
	switch {
	case !deviceListForm.MatchString(names):
		return nil, fmt.Errorf("unknown device %q (use auto, cpu, cuda, or a list such as cuda:0,cuda:1)", config.Device)
	case !slices.Contains(Precisions, r.precision):
		return nil, fmt.Errorf("unknown precision %q (use auto, float32, tf32, bfloat16 or int8)", config.Precision)
	case r.threads < 1 || r.threads > 1024:
		return nil, fmt.Errorf("cannot run on %d threads (use 1 to 1024)", r.threads)
	case strings.Contains(names, "cuda"):
		_, err := r.devices()
		return r, err
	}
	return r, nil
}

// GPUs returns the number of CUDA devices that libtorch can use.
func GPUs() (count int, err error) {
	err = (&Runtime{threads: 1}).OnCPU().Run(func() error {
		count = int(Call("soundbite::cuda_devices").Item())
		return nil
	})
	return count, err
}

func findDevices(names string) ([]Device, error) {
	gpus, err := GPUs()
	if err != nil {
		return nil, err
	}
	if names == "auto" {
		names = "cpu"
		if gpus > 0 {
			names = "cuda"
		}
	}
	var devices []Device
	for name := range strings.SplitSeq(names, ",") {
		if name == "cuda" {
			name = "cuda:0"
		}
		if index, err := strconv.Atoi(strings.TrimPrefix(name, "cuda:")); err == nil && index >= gpus {
			return nil, fmt.Errorf("there is no %s: this libtorch sees %d GPUs (check nvidia-smi, then run "+
				"scripts/build --cuda; or pass --device cpu)", name, gpus)
		}
		devices = append(devices, Device(name))
	}
	return devices, nil
}

// Devices loads libtorch and returns the devices in use.
func (r *Runtime) Devices() ([]Device, error) { return r.devices() }

// Threads returns the number of cores to use.
func (r *Runtime) Threads() int { return r.threads }

// OnCPU returns a runtime with the same cores, for work that does not suit a GPU.
func (r *Runtime) OnCPU() *Runtime {
	return &Runtime{Full, r.threads, func() ([]Device, error) { return []Device{CPU}, load() }}
}

// Among returns the runtime that each of so many concurrent callers should use, so that together they fill the cores.
func (r *Runtime) Among(callers int) *Runtime {
	return &Runtime{r.precision, max(1, r.threads/max(1, callers)), r.devices}
}

// Workers returns the device of each worker that Each starts for many jobs: one worker for each
// device listed or, on the CPU alone, one for each core, which beats sharing an operator among cores.
func (r *Runtime) Workers() ([]Device, error) {
	devices, err := r.devices()
	if slices.Equal(devices, []Device{CPU}) {
		devices = slices.Repeat(devices, r.threads)
	}
	return devices, err
}

// Run does one piece of tensor work on the first device, with every core.
func (r *Runtime) Run(work func() error) error {
	return r.Each(context.Background(), 1, func(int) error { return work() })
}

// Each shares jobs 0 to count-1 among the workers, each job in a scope of its own, and stops at the
// first error. With fewer jobs than cores, each job has several cores.
func (r *Runtime) Each(ctx context.Context, count int, job func(i int) error) error {
	devices, err := r.Workers()
	if err != nil {
		return err
	}
	devices = devices[:min(count, len(devices))]
	return r.share(ctx, devices, max(1, r.threads/max(1, len(devices))), count, job)
}

// EachExact is Each with one core a job, so that rounding, and all that training makes of it, does
// not depend on the number of jobs or cores.
func (r *Runtime) EachExact(ctx context.Context, count int, job func(i int) error) error {
	devices, err := r.Workers()
	if err != nil {
		return err
	}
	return r.share(ctx, devices[:min(count, len(devices))], 1, count, job)
}

func (r *Runtime) share(ctx context.Context, devices []Device, threads, count int, job func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for _, device := range devices {
		w := &worker{device: device, precision: r.precision, threads: threads, cores: r.threads}
		group.Go(func() error {
			return w.run(func() (err error) {
				for i := int(next.Add(1)) - 1; i < count && err == nil; i = int(next.Add(1)) - 1 {
					if err = ctx.Err(); err == nil {
						Scoped(func() { err = job(i) })
					}
				}
				return err
			})
		})
	}
	return group.Wait()
}
