// Package dataset turns a corpus into the items that are trained on and scored, and extracts their features.
//
//	corpus -> [CutWindows] -> [Examine] -> [Record] -> [Alter] -> [Store.Extract] -> [Features]
//
// A recorded clip, a degraded copy, a mixture and a clip under a stress condition are all an [Item]. Folds are
// made of the recorded clips alone, and [Items.Within] is the one rule by which the others follow.
package dataset
