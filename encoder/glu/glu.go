package glu

import (
	"fmt"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/sys/unix"

	"soundbite/encoder"
	"soundbite/torch"
)

type model struct {
	network
	info     encoder.Info
	places   map[string]place
	file     mmap.MMap
	prepared sync.Map // variant -> *preparation
	store    torch.Store
}

// Open maps a checkpoint into memory and reads its geometry.
func Open(path string) (encoder.Encoder, error) {
	file, err := mapFile(path)
	if err != nil {
		return nil, err
	}
	net, err := readNetwork(file)
	if err != nil {
		_ = file.Unmap()
		return nil, fmt.Errorf("%s: %w (give a whole checkpoint of a wav2letter gated ConvNet)", path, err)
	}
	m := newModel(net)
	m.file = file
	// The checksum has touched every layer, and most runs need only the first few.
	_ = unix.Madvise(file, unix.MADV_DONTNEED)
	return m, nil
}

func mapFile(path string) (mmap.MMap, error) {
	// Opening a named pipe would wait for ever, so look first.
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() == 0) {
		return nil, fmt.Errorf("%s: it is empty or not a file (give a wav2letter checkpoint)", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return mapped, nil
}

func (m *model) Info() encoder.Info { return m.info }

func (m *model) Frames(tap string, samples int, keepPadding bool) int {
	frames := frameCount(samples)
	if frames == 0 {
		return 0
	}
	return m.keptOfClip(frames, m.places[tap].stage, keepPadding).length()
}

func (m *model) Encode(batch encoder.Batch, emit func(encoder.Piece)) {
	p := pass{model: m, batch: batch, emit: emit}
	for _, tap := range batch.Taps {
		p.deepest = max(p.deepest, m.places[tap].stage)
	}
	p.helpPrepare()
	features := make([]torch.Tensor, len(batch.Clips))
	torch.Scoped(func() {
		analyser := m.front.analyser()
		for i, clip := range batch.Clips {
			features[i] = analyser.features(clip)
		}
		for _, p.segments = range m.schedule(batch.Clips, p.deepest) {
			torch.Scoped(func() { p.run(features) })
		}
	})
}

func (m *model) Close() error {
	m.store.Free()
	m.prepared.Clear()
	if m.file == nil {
		return nil
	}
	return m.file.Unmap()
}
