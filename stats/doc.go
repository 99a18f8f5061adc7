// Package stats holds the metrics, intervals and significance tests of an evaluation, and Sammon's
// mapping. Metrics are fractions, p-values are two-sided, and both match scipy and scikit-learn.
package stats
