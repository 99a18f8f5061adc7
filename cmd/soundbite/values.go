package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// optional is a number whose absence differs from 0.
type optional struct{ value **float64 }

func (o optional) Type() string { return "float" }

func (o optional) String() string {
	if *o.value == nil {
		return ""
	}
	return strconv.FormatFloat(**o.value, 'g', -1, 64)
}

func (o optional) Set(text string) error {
	number, err := strconv.ParseFloat(text, 64)
	*o.value = &number
	return err
}

// choice is one of a few words.
type choice struct {
	value *string
	among []string
}

func (c choice) Type() string { return "string" }

func (c choice) String() string { return *c.value }

func (c choice) Set(text string) error {
	if !slices.Contains(c.among, text) {
		return fmt.Errorf("use %s", strings.Join(c.among, " or "))
	}
	*c.value = text
	return nil
}
