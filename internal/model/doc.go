// Package model fits and applies systems:
//
//	samples -> cut pauses -> encoder -> fuse and pool -> fitted transforms -> classifier -> calibration
//
// [Encoders] compiles a recipe's grids into systems. A [Learner] fits one [System] on some rows, for a fold or
// into a [Head]. A [Model] is a list of heads, one for each target, and a [Predictor] applies it. An [Extractor]
// stops at the features.
package model
