package audio

import (
	"cmp"
	"errors"
	"io"
	"os"
	"syscall"
)

// A feeder writes a decoder's input.
type feeder func(io.Writer) error

// withPipe lends use a pipe that feed fills. What is wrong with the input says more than what the
// decoder made of it, so feed's error comes first.
func withPipe(feed feeder, use func(*os.File) error) error {
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	fed := make(chan error, 1)
	go func() {
		defer w.Close()
		fed <- feed(w)
	}()
	err = use(r)
	select {
	case cause := <-fed:
		if !errors.Is(cause, syscall.EPIPE) {
			return cmp.Or(cause, err)
		}
	default: // The decoder has stopped early, and feed may be waiting for a live source.
	}
	return err
}

func withPipedSound(pipe *os.File, live *damage, use func(*sound) error) error {
	s, err := openSound(pipe)
	if err != nil {
		return err
	}
	defer s.close()
	s.live = live
	return use(s)
}

func copying(from io.Reader) feeder {
	return func(w io.Writer) error {
		_, err := io.Copy(w, from)
		return err
	}
}
