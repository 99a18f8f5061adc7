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

// deliver checks the destination, does the work, and writes its result to out or else to stdout.
// An existing file is replaced if it starts as ours does.
func deliver(out, ours string, work func() (func(io.Writer) error, error)) error {
	file := outdir.File{Path: out, Ours: regexp.MustCompile(ours), Overwrite: common.Overwrite}
	toStdout := out == "" || out == "-"
	if err := file.Check(); err != nil && !toStdout {
		return err
	}
	write, err := work()
	switch {
	case err != nil:
		return err
	case toStdout:
		return write(stdout)
	}
	return file.Write(write)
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
