package weights

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/edsrzf/mmap-go"

	"soundbite/internal/plumbing/disk"

	"soundbite/internal/plumbing/checksum"
	"soundbite/torch"
)

// wrappers matches what DataParallel and torch.compile add to the names of the tensors that they wrap.
var wrappers = regexp.MustCompile(`\b(module|_orig_mod)\.`)

// Checkpoint is a model's tensors. A network takes those that it needs through Root, and then asks
// Err whether all were there.
type Checkpoint struct {
	path     string
	mappings []mmap.MMap
	tensors  map[string]Tensor
	taken    []Tensor
	err      error
	// adapted says that some layers are wrapped in LoRA, which renames their tensors.
	adapted bool
	store   torch.Store
}

// Open maps the weights in a folder. It does not load libtorch.
func Open(dir string) (*Checkpoint, error) {
	entry := FirstIn(dir, EntryFiles)
	if entry == "" {
		return nil, diagnose(dir, fmt.Errorf("%s holds no weights (expected one of %s)", dir, strings.Join(EntryFiles, ", ")))
	}
	shards, err := Shards(dir, entry)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{path: filepath.Join(dir, entry), tensors: map[string]Tensor{}}
	for _, shard := range shards {
		if err := c.add(filepath.Join(dir, shard)); err != nil {
			return nil, errors.Join(err, c.Close())
		}
	}
	return c, nil
}

func (c *Checkpoint) add(path string) error {
	data, err := disk.Map(path)
	if err != nil {
		return err
	}
	c.mappings = append(c.mappings, data)
	if strings.HasPrefix(string(data[:min(len(data), 64)]), "version https://git-lfs") {
		return fmt.Errorf("%s is only a Git LFS pointer (run git lfs pull in its folder)", path)
	}
	parse := parseSafetensors
	if filepath.Ext(path) == ".bin" {
		parse = parsePyTorch
	}
	tensors, err := parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w (fetch or save the model again)", path, err)
	}
	for name, tensor := range tensors {
		c.tensors[wrappers.ReplaceAllString(name, "")] = tensor
		c.adapted = c.adapted || strings.Contains(name, ".lora_A.")
	}
	return nil
}

// Err reports the first tensor that was asked for and is missing, misshapen or of an unknown type.
func (c *Checkpoint) Err() error { return c.err }

// Checksum identifies the content of the tensors taken so far, whichever format held them, together
// with a network's settings, which are plain values.
func (c *Checkpoint) Checksum(settings ...any) string {
	var contents [][]byte
	for _, t := range c.taken {
		contents = append(contents, t.data)
		settings = append(settings, t.dtype, t.shape, t.strides)
	}
	return checksum.Of(checksum.Bytes(contents...), settings)
}

// Close frees what layers made of the weights, and unmaps the files.
func (c *Checkpoint) Close() (err error) {
	c.store.Free()
	for _, mapping := range c.mappings {
		err = errors.Join(err, mapping.Unmap())
	}
	c.mappings = nil
	return err
}

// Module is the part of a checkpoint whose names share a prefix.
type Module struct {
	checkpoint *Checkpoint
	prefix     string
}

// Root returns the whole checkpoint as a module.
func (c *Checkpoint) Root() Module { return Module{checkpoint: c} }

// Sub returns the module at a path such as Sub("layers", 3).
func (m Module) Sub(path ...any) Module {
	for _, part := range path {
		m.prefix += fmt.Sprint(part, ".")
	}
	return m
}

// Has reports whether there is a tensor of that name.
func (m Module) Has(name string) bool {
	_, found := m.checkpoint.tensors[m.prefix+name]
	return found
}

// Take returns a tensor that must have the given shape. If it has not, the checkpoint's Err says so.
func (m Module) Take(name string, shape ...int) Tensor {
	c, t := m.checkpoint, m.checkpoint.tensors[m.prefix+name]
	switch {
	case c.err != nil:
	case !m.Has(name) && c.adapted:
		c.err = fmt.Errorf("%s: %w", c.path, ErrAdapter)
	case !m.Has(name):
		c.err = fmt.Errorf("%s lacks the tensor %s%s, which %s calls for", c.path, m.prefix, name, ConfigFile)
	case !slices.Equal(t.shape, shape):
		c.err = fmt.Errorf("%s: tensor %s%s has shape %v, but %s calls for %v", c.path, m.prefix, name, t.shape, ConfigFile, shape)
	case t.data == nil:
		c.err = fmt.Errorf("%s: tensor %s%s is not of a floating-point type of 16 to 64 bits (use a model that is not quantised)", c.path, m.prefix, name)
	default:
		c.taken = append(c.taken, t)
	}
	return t
}
