package cereal

import (
	"bytes"
	"strings"
)

// The classes of module that can be read.
const (
	Sequential = "fl::Sequential"
	WeightNorm = "fl::WeightNorm"
	Conv2D     = "fl::Conv2D"
	Linear     = "fl::Linear"
	GLU        = "fl::GatedLinearUnit"
	Dropout    = "fl::Dropout"
	View       = "fl::View"
	Reorder    = "fl::Reorder"
	ASG        = "w2l::AutoSegmentationCriterion"
)

// signature is the format's version, "0.1", as a string.
const signature = "\x03\x00\x00\x00\x00\x00\x00\x000.1"

// Model is a checkpoint without its optimisers.
type Model struct {
	// Flags are the training run's, without their dashes.
	Flags              map[string]string
	Network, Criterion Module
}

// Module is a layer or a container of layers.
type Module struct {
	Class  string
	Params []Array
	// Children are a container's modules, or the one inside a WeightNorm.
	Children []Module
	// In and Out are the widths of a Conv2D or Linear.
	In, Out int
	// A Conv2D's settings, along x and y.
	Kernel, Stride, Padding, Dilation [2]int
	Groups                            int
}

// Array holds float32 values, with the first dimension varying fastest.
type Array struct {
	Dims [4]int
	// Data is little-endian, and shares the file's memory.
	Data []byte
}

// Detect reports whether a file starts as a model does.
func Detect(data []byte) bool { return bytes.HasPrefix(data, []byte(signature)) }

// Decode reads a model.
func Decode(data []byte) (Model, error) {
	a := newArchive(data)
	if !Detect(data) {
		a.Failf("this is not version 0.1 of wav2letter's format")
	}
	a.string()
	model := Model{Flags: a.flags(), Network: a.module(), Criterion: a.module()}
	return model, a.Err()
}

func (a *archive) flags() map[string]string {
	flags := map[string]string{}
	for range a.count() {
		if key, lines := a.string(), a.string(); key == "gflags" {
			for line := range strings.Lines(lines) {
				name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
				flags[strings.TrimPrefix(name, "--")] = value
			}
		}
		a.Within(len(flags), maxItems, "flags")
	}
	return flags
}

func (a *archive) module() Module {
	class := a.className()
	if class == "" {
		return Module{}
	}
	a.depth++
	defer func() { a.depth-- }()
	a.Within(a.depth, maxDepth, "levels of nesting")
	return shared(a, func() Module { return a.fields(class) })
}

func (a *archive) fields(class string) Module {
	m, version := Module{Class: class}, a.version(class)
	switch class {
	case Sequential:
		a.container(&m)
	case WeightNorm:
		m.Params, m.Children = a.params(), []Module{a.module()}
		a.Int32()
		a.Take(a.count(), 4)
	case Conv2D:
		a.convolution(&m, version)
	case Linear:
		m.Params, m.In, m.Out = a.derived("UnaryModule"), a.Int32(), a.Int32()
		a.bool()
	case GLU, Dropout, View, Reorder:
		a.derived("UnaryModule")
		a.Take(settingsSize[class], 1)
	case ASG:
		a.criterion(&m)
	default:
		a.Failf("a gated ConvNet with the ASG criterion has no %.80q", class)
	}
	return m
}

// settingsSize is the length of the settings that have no bearing on a network's values.
var settingsSize = map[string]int{GLU: 4, Dropout: 8, View: 4 * 8, Reorder: 4 * 4}

func (a *archive) container(m *Module) {
	m.Params, m.Children = a.derived("Container"), vector(a, a.module)
	a.Take(a.count(), 3*4)
}

func (a *archive) convolution(m *Module, version int) {
	pair := func() [2]int { return [2]int{a.Int32(), a.Int32()} }
	m.Params, m.In, m.Out = a.derived("UnaryModule"), a.Int32(), a.Int32()
	m.Kernel, m.Stride, m.Padding, m.Dilation = pair(), pair(), pair(), [2]int{1, 1}
	if version >= 1 {
		m.Dilation = pair()
	}
	a.bool()
	m.Groups = a.Int32()
}

func (a *archive) criterion(m *Module) {
	a.version("SequenceCriterion")
	a.container(m)
	a.Take(8+4, 1)
	for _, part := range []string{"ForceAlignmentCriterion", "FullConnectionCriterion"} {
		a.version(part)
		a.derived("BinaryModule")
		a.Take(8+4, 1)
	}
}

// derived reads a base class that adds nothing to Module.
func (a *archive) derived(class string) []Array {
	a.version(class)
	return a.params()
}

// params reads the class Module.
func (a *archive) params() []Array {
	a.version("Module")
	params := vector(a, a.variable)
	a.bool()
	return params
}

func (a *archive) variable() Array {
	a.version("Variable")
	array := shared(a, func() Array {
		a.version("SharedData")
		return a.array()
	})
	shared(a, func() bool {
		a.version("SharedGrad")
		return a.bool()
	})
	return array
}

func (a *archive) array() (array Array) {
	a.version("array")
	for i := range array.Dims {
		array.Dims[i] = a.Int64()
	}
	if dtype := a.Int32(); dtype != 0 {
		a.Failf("an array has type %d, and only float32 (0) can be read", dtype)
	}
	array.Data = a.Take(a.Int64(), 1)
	return array
}
