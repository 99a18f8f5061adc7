package glu

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"soundbite/internal/format/cereal"
)

// flashlightFlags are the training flags that the front end assumes, where a file has them.
var flashlightFlags = [][2]string{
	{"mfsc", "true"}, {"mfcc", "false"}, {"pow", "false"}, {"samplerate", "16000"}, {"channels", "1"},
	{"framesizems", "25"}, {"framestridems", "10"}, {"localnrmlleftctx", "0"}, {"localnrmlrightctx", "0"},
}

func readFlashlight(data []byte) (c checkpoint, err error) {
	model, err := cereal.Decode(data)
	if err != nil {
		return c, fmt.Errorf("this flashlight file cannot be read: %w", err)
	}
	for i, module := range model.Network.Children {
		if err := c.addFlashlight(module); err != nil {
			return c, fmt.Errorf("module %d: %w", i, err)
		}
	}
	if params := model.Criterion.Params; len(params) > 0 {
		c.transitions = params[0].Data
	}
	c.front, err = flashlightFrontEnd(model.Flags)
	return c, err
}

func flashlightFrontEnd(flags map[string]string) (frontEnd, error) {
	for _, flag := range flashlightFlags {
		if value, set := flags[flag[0]]; set && value != flag[1] {
			return frontEnd{}, fmt.Errorf("it was trained with --%s=%.40s, and only %s is supported", flag[0], value, flag[1])
		}
	}
	bands, bandsErr := strconv.Atoi(cmp.Or(flags["filterbanks"], "40"))
	floor, floorErr := strconv.ParseFloat(cmp.Or(flags["melfloor"], "1"), 64)
	if bandsErr != nil || floorErr != nil {
		return frontEnd{}, errors.New("its --filterbanks or --melfloor is not a number")
	}
	return frontEnd{dialect: cpp, bands: bands, floor: floor}, nil
}

func (c *checkpoint) addFlashlight(module cereal.Module) error {
	switch module.Class {
	case cereal.View, cereal.Reorder, cereal.Dropout:
		return nil
	case cereal.GLU:
		return c.gate()
	}
	var l layer
	switch params := module.Params; {
	case module.Class == cereal.WeightNorm && len(params) == 3 && params[1].Data != nil:
		l.weight, l.gain, l.bias = params[0].Data, params[1].Data, params[2].Data
		module = module.Children[0]
	case module.Class != cereal.WeightNorm && len(params) == 2:
		l.weight, l.bias = params[0].Data, params[1].Data
	}
	l.in, l.out = module.In, module.Out
	switch module.Class {
	case cereal.Linear:
		l.kernel, l.order = 1, kernelInOut
	case cereal.Conv2D:
		l.kernel, l.order = module.Kernel[0], outInKernel
		if len(c.layers) == 0 {
			c.padding, module.Padding[0] = module.Padding[0], 0
		}
		if !isPlain(module) {
			return errors.New("a convolution with a stride, dilation, groups or padding of its own is not supported")
		}
	default:
		return fmt.Errorf("a gated ConvNet has no %.80q here", module.Class)
	}
	c.layers = append(c.layers, l)
	return nil
}

func isPlain(conv cereal.Module) bool {
	ones := [2]int{1, 1}
	unpadded := conv.Padding[0] == 0 || conv.Kernel[0] == 1 && conv.Padding[0] == -1 // -1 keeps the length
	return conv.Stride == ones && conv.Dilation == ones && conv.Groups == 1 && unpadded
}
