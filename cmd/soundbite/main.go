// Command soundbite tells what someone is eating, or any other state of a speaker, from speech.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"soundbite/internal/model/recipe"
	"soundbite/internal/plumbing/version"
	"soundbite/torch"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// stdout remembers a failed write, so that results lost to a full disk fail the command.
var stdout = bufio.NewWriter(os.Stdout)

func main() { os.Exit(execute()) }

func execute() int {
	torch.TuneProcess()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once

	command, err := rootCommand().ExecuteContextC(ctx)
	if lost := stdout.Flush(); lost != nil && err == nil {
		err = failure{lost}
	}
	_, misused := errors.AsType[recipe.UsageError](err)
	_, failed := errors.AsType[failure](err)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "soundbite: interrupted; run the same command again to resume")
		return exitFailure
	case failed && !misused:
		fmt.Fprintln(os.Stderr, "soundbite:", err)
		return exitFailure
	default:
		fmt.Fprintf(os.Stderr, "soundbite: %v\nSee `%s --help`.\n", err, command.CommandPath())
		return exitUsage
	}
}

// failure is the error of a command that ran. Cobra's own errors are all of usage.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func action(work func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := work(command.Context(), args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// parent groups commands. Without one of them it is a mistake of usage.
func parent(use, short, example string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Example: example, Args: cobra.NoArgs}
	command.RunE = func(*cobra.Command, []string) error {
		command.SetOut(os.Stderr)
		return errors.Join(command.Usage(), errors.New("name a command"))
	}
	command.AddCommand(children...)
	return command
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := parent("soundbite", "Tell what someone is eating, or any other state of a speaker, from speech",
		"  soundbite meals day.m4a\n  soundbite evaluate my-corpus --out runs/first\n  soundbite train my-corpus --out eating.model\n  soundbite predict eating.model lunch.wav --window 5s",
		mealsCommand(), evaluateCommand(), runCommand(), trainCommand(), predictCommand(), findCommand(), serveCommand(), extractCommand(),
		scoreCommand(), drawCommand(), compareCommand(), statsCommand(), scaleCommand(), transcribeCommand(), adaptCommand(),
		corpusCommand(), modelsCommand(), tapsCommand(), cacheCommand(), doctorCommand(), serveFeaturesCommand())
	root.Args = nil // so that cobra suggests the command that was meant
	root.Version, root.SilenceErrors, root.SilenceUsage = version.Name(), true, true
	machineFlags(root.PersistentFlags())
	addCompletion(root)
	return root
}
