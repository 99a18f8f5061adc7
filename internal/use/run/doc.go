// Package run does what the commands evaluate, train and predict do: it divides a corpus into folds, runs
// each system of a sweep in them, resumes, shares work among shards, and writes the results.
package run
