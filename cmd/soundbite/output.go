package main

import (
	"fmt"
	"io"
	"os"
	"regexp"

	"soundbite/internal/plumbing/outdir"
)

// note tells the user something on stderr, unless --quiet.
func note(format string, args ...any) {
	if !common.quiet {
		tell(fmt.Sprintf(format, args...))
	}
}

// tell writes a line to stderr, after the results so far.
func tell(line string) {
	_ = stdout.Flush() // execute reports a failure
	fmt.Fprintln(os.Stderr, line)
}

// show returns a function that prints a result, if there is one.
func show[T any](display func(io.Writer, T)) func(T, error) error {
	return func(result T, err error) error {
		if err == nil {
			display(stdout, result)
		}
		return err
	}
}

// destination is --out, or else stdout.
type destination struct{ outdir.File }

// newDestination checks out before any work is done. An existing file may be replaced if it starts as ours do.
func newDestination(out, ours string) (destination, error) {
	to := destination{outdir.File{Path: out, Ours: regexp.MustCompile(ours), Overwrite: common.Overwrite}}
	if to.isStdout() {
		return to, nil
	}
	return to, to.Check()
}

func (d destination) isStdout() bool { return d.Path == "" || d.Path == "-" }

// write gives the whole content, or none.
func (d destination) write(content func(io.Writer) error) error {
	if d.isStdout() {
		return content(stdout)
	}
	return d.Write(content)
}

// record passes on each write at once, so that it stays however the program ends.
func (d destination) record(content func(io.Writer) error) error {
	if d.isStdout() {
		return content(os.Stdout)
	}
	return d.Record(content)
}

// deliver checks the destination, does the work, and writes its result.
func deliver(out, ours string, work func() (func(io.Writer) error, error)) error {
	to, err := newDestination(out, ours)
	if err != nil {
		return err
	}
	content, err := work()
	if err != nil {
		return err
	}
	return to.write(content)
}

// analysis is shown in the terminal, or written whole as CSV.
type analysis interface {
	WriteCSV(io.Writer) error
}

// analyse shows an analysis or, given out, delivers it.
func analyse[T analysis](out, ours string, display func(io.Writer, T), work func() (T, error)) error {
	if out == "" {
		return show(display)(work())
	}
	return deliver(out, ours, func() (func(io.Writer) error, error) {
		result, err := work()
		return func(w io.Writer) error { return result.WriteCSV(w) }, err
	})
}
