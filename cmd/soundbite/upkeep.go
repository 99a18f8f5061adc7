package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"soundbite/internal/ground/cache"
	"soundbite/internal/plumbing/version"
	"soundbite/internal/use/doctor"
)

func cacheCommand() *cobra.Command {
	onCache := func(format string, work func(cache.Cache) (cache.Usage, error)) func(*cobra.Command, []string) error {
		return action(func(context.Context, []string) error {
			shared, err := cache.Default()
			if err != nil {
				return err
			}
			usage, err := work(shared)
			if err == nil {
				fmt.Fprintf(stdout, format, shared.Dir, usage)
			}
			return err
		})
	}
	var days uint16
	prune := &cobra.Command{
		Use: "prune", Short: "Remove features that have not been used lately", Args: cobra.NoArgs,
		Example: "  soundbite cache prune\n  soundbite cache prune --days 0     # everything",
		RunE: onCache("%s: removed %s\n", func(shared cache.Cache) (cache.Usage, error) {
			return shared.Prune(time.Duration(days) * 24 * time.Hour)
		}),
	}
	prune.Flags().Uint16Var(&days, "days", 30, "keep what was used within so many days")
	size := &cobra.Command{
		Use: "size", Short: "Show where the cache is and how large", Example: "  soundbite cache size", Args: cobra.NoArgs,
		RunE: onCache("%s: %s\n", cache.Cache.Size),
	}
	return parent("cache", "Measure and prune the feature cache", size.Example, size, prune)
}

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Check the libraries, devices and cache, and say how to fix each problem",
		Example: "  soundbite doctor", Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			fmt.Fprintln(stdout, "soundbite", version.Name())
			return doctor.Examine(ctx, stdout)
		}),
	}
}
