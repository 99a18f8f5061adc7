package audio

/*
#cgo CFLAGS: -I${SRCDIR}/../native
#include "audio.h"

// cgo cannot call through a function pointer.
typedef const sb_audio_api *api;
static const char *sndfile_version(api a) { return a->sndfile_version(); }
static const char *soxr_version(api a) { return a->soxr_version(); }
static void *open_sound(api a, int descriptor, sb_audio_info *info) { return a->open(descriptor, info); }
static const char *seek_sound(api a, void *sound, int64_t frame) { return a->seek(sound, frame); }
static const char *read_sound(api a, void *sound, float *samples, int64_t *frames) { return a->read(sound, samples, frames); }
static void close_sound(api a, void *sound) { a->close(sound); }
static void *new_resampler(api a, double from, double to) { return a->new_resampler(from, to); }
static const char *resample(api a, void *r, float *in, size_t *used, float *out, size_t *made) { return a->resample(r, in, used, out, made); }
static void free_resampler(api a, void *r) { a->free_resampler(r); }
*/
import "C"

import (
	"errors"
	"fmt"
	"math"
	"os"
	"sync"
	"unsafe"

	"soundbite/internal/ground/native"
)

var errUnknownFormat = errors.New("libsndfile cannot read it")

var library = sync.OnceValues(func() (C.api, error) {
	functions, err := native.Load("libsoundbite_audio.so", "sb_audio_v1")
	return C.api(functions), err
})

func libraryVersions() (string, error) {
	api, err := library()
	if err != nil {
		return "", err
	}
	return C.GoString(C.sndfile_version(api)) + ", " + C.GoString(C.soxr_version(api)), nil
}

func failure(message *C.char) error {
	if message == nil {
		return nil
	}
	return errors.New(C.GoString(message))
}

// sound is a file or a pipe that libsndfile decodes.
type sound struct {
	api            C.api
	handle         unsafe.Pointer
	rate, channels int
	frames         int64 // -1 if it is not known, or the sound cannot seek

	codec string
	limit float64 // in seconds
	live  *damage // nil unless its bytes arrive as they are recorded
	clock *clock  // nil unless its packets carry times
}

func openSound(file *os.File) (*sound, error) {
	api, err := library()
	if err != nil {
		return nil, err
	}
	var info C.sb_audio_info
	handle := C.open_sound(api, C.int(file.Fd()), &info)
	if handle == nil {
		return nil, errUnknownFormat
	}
	s := &sound{
		api: api, handle: handle, limit: math.Inf(1),
		rate: int(info.rate), channels: int(info.channels), frames: int64(info.frames),
	}
	if s.rate < minRate || s.rate > maxRate {
		s.close()
		return nil, fmt.Errorf("its sample rate of %d Hz is outside %d to %d Hz", s.rate, minRate, maxRate)
	}
	return s, nil
}

func (s *sound) seek(frame int64) error {
	return failure(C.seek_sound(s.api, s.handle, C.int64_t(frame)))
}

// read returns the part of buffer that it filled with interleaved frames.
func (s *sound) read(buffer []float32) ([]float32, error) {
	frames := C.int64_t(len(buffer) / s.channels)
	err := failure(C.read_sound(s.api, s.handle, cFloats(buffer), &frames))
	return buffer[:int(frames)*s.channels], err
}

func (s *sound) close() { C.close_sound(s.api, s.handle) }

// resampler changes the rate of one channel, a block at a time.
type resampler struct {
	api    C.api
	handle unsafe.Pointer
	out    []float32
}

// libsoxr fills shared tables, without a lock, when it makes a resampler.
var designing sync.Mutex

func newResampler(from, to int) (*resampler, error) {
	api, err := library()
	if err != nil {
		return nil, err
	}
	designing.Lock()
	defer designing.Unlock()
	handle := C.new_resampler(api, C.double(from), C.double(to))
	if handle == nil {
		return nil, fmt.Errorf("cannot resample from %d to %d Hz", from, to)
	}
	return &resampler{api, handle, make([]float32, blockSamples)}, nil
}

// write passes on what the filter makes of in. A nil input marks the end, and drains the filter.
func (r *resampler) write(in []float32, emit sink) error {
	for {
		used, made := C.size_t(len(in)), C.size_t(len(r.out))
		if err := failure(C.resample(r.api, r.handle, cFloats(in), &used, cFloats(r.out), &made)); err != nil {
			return err
		}
		if err := emit(r.out[:made]); err != nil {
			return err
		}
		in = in[used:]
		if len(in) == 0 && (in != nil || made == 0) {
			return nil
		}
	}
}

func (r *resampler) close() { C.free_resampler(r.api, r.handle) }

func cFloats(values []float32) *C.float { return (*C.float)(unsafe.SliceData(values)) }
