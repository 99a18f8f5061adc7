// Package stats holds the metrics, intervals and significance tests of an evaluation, and Sammon's
// mapping. Metrics are fractions, and p-values are two-sided except those against chance.
package stats
