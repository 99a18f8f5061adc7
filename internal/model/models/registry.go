package models

import (
	"fmt"
	"regexp"
	"sync"

	"soundbite/encoder"
)

// registered holds, by name, the function that opens each of a program's own encoders.
var registered sync.Map

var registeredName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// Register makes a name open a program's own encoder.
func Register(name string, open func() (encoder.Encoder, error)) error {
	if !registeredName.MatchString(name) || open == nil {
		return fmt.Errorf("%.40q cannot be registered (give a function, and a name of letters, digits, - and _)", name)
	}
	if _, taken := registered.LoadOrStore(name, open); taken {
		return fmt.Errorf("there already is an encoder named %s (choose another name)", name)
	}
	return nil
}

func registeredAs(name string) func() (encoder.Encoder, error) {
	found, _ := registered.Load(name)
	open, _ := found.(func() (encoder.Encoder, error))
	return open
}
