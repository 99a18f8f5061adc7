package asr_test

import (
	"fmt"

	"soundbite/asr"
)

func ExampleWordErrors() {
	errors := asr.WordErrors("the crisp was loud", "the crisps was very loud")
	fmt.Println(errors.Edits, errors.Length, errors.Rate())
	// Output: 2 4 0.5
}
