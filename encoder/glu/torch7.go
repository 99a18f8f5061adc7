package glu

import (
	"cmp"
	"errors"
	"fmt"

	"soundbite/encoder"
	"soundbite/internal/format/t7"
)

// torch7Epsilon is the constant that nn.WeightNorm adds under its square root.
const torch7Epsilon = 1e-4

// readTorch7 reads the Lua release's two values: the run's configuration, then the network.
func readTorch7(data []byte) (c checkpoint, err error) {
	values, err := t7.Decode(data)
	if err != nil {
		return c, fmt.Errorf("it is damaged, or neither a Torch7 nor a flashlight file: %w", err)
	}
	config, _ := values[0].(*t7.Table)
	arch, _ := values[len(values)-1].(*t7.Table)
	options, sequence := t7.Get[*t7.Table](config, "opt"), t7.Get[*t7.Object](arch, "network")
	if options == nil || sequence == nil {
		return c, errors.New("this Torch7 file does not hold training options followed by a network")
	}
	for i, module := range t7.Get[*t7.Table](sequence.Fields, "modules").List() {
		if err := c.addTorch7(module); err != nil {
			return c, fmt.Errorf("module %d: %w", i+1, err)
		}
	}
	if transitions := t7.Get[*t7.Tensor](arch, "transitions"); transitions != nil {
		if c.transitions, err = transitions.Bytes("Float"); err != nil {
			return c, fmt.Errorf("transitions: %w", err)
		}
	}
	c.padding = integer(config, "kw") / 2
	c.front = frontEnd{dialect: lua, bands: 40, floor: t7.Get[float64](options, "melfloor")}
	return c, checkTorch7Options(options)
}

func integer(table *t7.Table, key string) int { return int(t7.Get[float64](table, key)) }

func checkTorch7Options(options *t7.Table) error {
	rate := cmp.Or(integer(options, "samplerate"), encoder.SampleRate)
	if !t7.Get[bool](options, "mfsc") || rate != encoder.SampleRate {
		return errors.New("it was not trained with -mfsc at 16000 Hz")
	}
	for _, name := range []string{"mfcc", "pow", "inormloc", "inormmax"} {
		if t7.Get[bool](options, name) {
			return fmt.Errorf("it was trained with -%s, which is not supported", name)
		}
	}
	return nil
}

func (c *checkpoint) addTorch7(value any) error {
	module, ok := value.(*t7.Object)
	if !ok {
		return errors.New("it is not a module")
	}
	switch module.Class {
	case "nn.Copy", "nn.Transpose", "nn.View":
		return nil
	case "nn.Dropout":
		if !t7.Get[bool](module.Fields, "v2") {
			return errors.New("dropout that scales at inference (v1) is not supported")
		}
		return nil
	case "nn.GatedLinearUnit":
		return c.gate()
	}
	l, err := torch7Layer(module)
	c.layers = append(c.layers, l)
	return err
}

func torch7Layer(module *t7.Object) (l layer, err error) {
	floats := func(name string) []byte {
		data, fault := t7.Get[*t7.Tensor](module.Fields, name).Bytes("Float")
		if fault != nil && err == nil {
			err = fmt.Errorf("%s: %w", name, fault)
		}
		return data
	}
	if module.Class != "nn.WeightNorm" {
		l, err = torch7Geometry(module)
		l.weight, l.bias = floats("weight"), floats("bias")
		return l, err
	}
	// The wrapper's other tensors, such as _norm and _scale, are stale.
	inner := t7.Get[*t7.Object](t7.Get[*t7.Table](module.Fields, "modules"), 1.0)
	l, err = torch7Geometry(cmp.Or(inner, module))
	l.weight, l.gain, l.bias, l.epsilon = floats("v"), floats("g"), floats("bias"), torch7Epsilon
	return l, err
}

func torch7Geometry(module *t7.Object) (layer, error) {
	field := func(name string) int { return integer(module.Fields, name) }
	l := layer{kernel: field("kW")}
	switch module.Class {
	case "cudnn.SpatialConvolution", "nn.SpatialConvolution":
		l.in, l.out, l.order = field("nInputPlane"), field("nOutputPlane"), outInKernel
	case "nn.TemporalConvolution":
		l.in, l.out, l.order = field("inputFrameSize"), field("outputFrameSize"), outKernelIn
	default:
		return l, fmt.Errorf("a gated ConvNet has no %.80q", module.Class)
	}
	if field("dW") != 1 || field("padW") != 0 || field("padH") != 0 {
		return l, errors.New("a convolution with a stride or with padding of its own is not supported")
	}
	return l, nil
}
