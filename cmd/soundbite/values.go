package main

import (
	"fmt"
	"slices"
	"strings"

	"soundbite/expr"
)

// optional is a number whose absence differs from 0.
type optional[T int | float64] struct{ value **T }

func (o optional[T]) Type() string { return "number" }

func (o optional[T]) String() string {
	if *o.value == nil {
		return ""
	}
	return fmt.Sprint(**o.value)
}

func (o optional[T]) Set(text string) error {
	*o.value = new(T)
	return expr.Number(*o.value, -1e9, 1e9)(text)
}

// choice is one of a few words.
type choice struct {
	value *string
	among []string
}

func (c choice) Type() string { return "string" }

func (c choice) String() string { return *c.value }

func (c choice) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.among, text) {
		return fmt.Errorf("use %s", strings.Join(c.among, " or "))
	}
	*c.value = text
	return nil
}
