// Command random-checkpoint writes a Torch7 checkpoint with the geometry of librispeech-glu and
// random weights, for benchmarks. Every run writes the same file.
package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"soundbite/internal/format/t7"
	"soundbite/internal/plumbing/disk"
)

const (
	bands, tokens = 40, 30
	field         = 341
	// gatedGain over the root of the fan-in is the deviation of weights that makes up for a gate, and
	// keeps activations near 1. No gate precedes the first layer. That gain there would make the
	// activations grow fiftyfold, and rounding errors far more.
	gatedGain = 1.85
)

var (
	widths  = []int{400, 440, 484, 532, 584, 642, 706, 776, 852, 936, 1028, 1130, 1242, 1366, 1502, 1652, 1816, 1816, tokens}
	kernels = []int{13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 1, 1}
	random  = rand.New(rand.NewPCG(1, 1))
)

type fields = map[any]any

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: random-checkpoint OUT")
		os.Exit(2)
	}
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(path string) error {
	options := table(fields{"mfsc": true, "melfloor": 1.0, "samplerate": 16000.0})
	config := table(fields{"opt": options, "kw": float64(field), "dw": 1.0})
	arch := table(fields{"network": network(), "transitions": normal(tokens, tokens, 0, 0.1)})
	return disk.Write(path, func(w io.Writer) error { return t7.Encode(w, config, arch) })
}

// network has the 61 modules of the released GPU checkpoint.
func network() *t7.Object {
	modules := []any{module("nn.Copy", nil), module("nn.Transpose", nil), module("nn.View", nil)}
	in, gain := bands, 1.0
	for i, out := range widths {
		modules = append(modules, convolution(in, out, kernels[i], gain))
		if i < len(widths)-1 {
			modules = append(modules, module("nn.GatedLinearUnit", nil), module("nn.Dropout", fields{"v2": true}))
		}
		in, gain = out/2, gatedGain
	}
	modules = append(modules, module("nn.View", nil), module("nn.Transpose", nil), module("nn.Copy", nil))
	return module("nn.Sequential", fields{"modules": list(modules...)})
}

func convolution(in, out, kernel int, gain float64) *t7.Object {
	inner := module("cudnn.SpatialConvolution", fields{
		"nInputPlane": float64(in), "nOutputPlane": float64(out), "kW": float64(kernel), "kH": 1.0, "dW": 1.0,
	})
	return module("nn.WeightNorm", fields{
		"modules": list(inner),
		"v":       normal(out, in*kernel, 0, gain/math.Sqrt(float64(in*kernel))),
		"g":       normal(out, 1, gain, 0),
		"bias":    normal(out, 1, 0, 0.05),
	})
}

func table(entries fields) *t7.Table { return &t7.Table{Entries: entries} }

func list(values ...any) *t7.Table {
	entries := fields{}
	for i, value := range values {
		entries[float64(i+1)] = value
	}
	return table(entries)
}

func module(class string, entries fields) *t7.Object {
	return &t7.Object{Class: class, Fields: table(entries)}
}

func normal(rows, cols int, mean, deviation float64) *t7.Tensor {
	data := make([]byte, 0, rows*cols*4)
	for range rows * cols {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(mean+deviation*random.NormFloat64())))
	}
	return &t7.Tensor{Shape: []int{rows, cols}, Strides: []int{cols, 1}, Storage: &t7.Storage{Element: "Float", Data: data}}
}
