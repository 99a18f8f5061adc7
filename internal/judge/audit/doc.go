// Package audit asks whether a score means what it seems to.
//
// [AboveChance] tests it against luck, [FindShortcuts] against attributes that ought not to tell the labels,
// and [WeighCovariates] against what is known without the audio. [DescribeFeatures] tests single features.
package audit
