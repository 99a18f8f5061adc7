// Package experiment does what the commands evaluate and train do.
//
//	recipe -> plan -> design -> features -> task -> sweep -> run, or model
//
// Start at [Evaluate]. A design (design.go) is all that can be settled before any audio is encoded: the items
// and the systems. A task (task.go) adds the labels and folds of the items that proved usable. A sweep
// (sweep.go) holds what each system made of each fold, and judge (judge.go) scores that.
package experiment
