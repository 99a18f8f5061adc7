package rnn

import (
	"maps"
	"slices"

	"soundbite/classify"
	"soundbite/internal/plumbing/lists"
	"soundbite/matrix"
	"soundbite/torch"
)

// stack holds the weights of a group of folds, by name, on the device.
//
// Every tensor of a group has a leading dimension of folds, so that one operator serves them all. A
// group of one fold does without it, and the code counts dimensions from the end.
type stack map[string]torch.Tensor

func uploadWeights(folds ...*classify.Model) stack {
	tensors := stack{}
	for _, name := range slices.Sorted(maps.Keys(folds[0].Weights)) {
		each := make([]matrix.Dense, len(folds))
		for i, model := range folds {
			each[i] = model.Weights[name]
		}
		tensors[name] = torch.From(matrix.Stack(each...).Data, byFold(len(folds), each[0].Rows, each[0].Cols)...)
	}
	return tensors
}

func (t stack) list(weights []weightSpec) []torch.Tensor {
	return lists.Map(weights, func(w weightSpec) torch.Tensor { return t[w.name] })
}

// download replaces the weights of the models that were uploaded.
func (t stack) download(folds ...*classify.Model) {
	for name, tensor := range t {
		for i, model := range folds {
			torch.Scoped(func() {
				model.Weights[name] = tensor.Reshape(len(folds), tensor.Size(-2), -1).Select(0, i).Matrix()
			})
		}
	}
}

// byFold returns the shape of a matrix for each fold.
func byFold(folds, rows, cols int) []int {
	if folds == 1 {
		return []int{rows, cols}
	}
	return []int{folds, rows, cols}
}

// perRow returns a column of one value for each entry of each fold's list, which is 0 for padding.
func perRow[T torch.Element](folds [][]int, value func(fold, entry int) T) torch.Tensor {
	rows := len(folds[0])
	values := make([]T, len(folds)*rows)
	for fold, entries := range folds {
		for i, entry := range entries {
			if entry != paddingRow {
				values[fold*rows+i] = value(fold, entry)
			}
		}
	}
	return torch.From(values, byFold(len(folds), rows, 1)...)
}

// pickRows returns the rows of a matrix that a column of perRow names, for each fold.
func pickRows(table, places torch.Tensor) torch.Tensor {
	shape := places.Shape()
	shape[len(shape)-1] = table.Size(-1)
	return table.IndexSelect(0, places.Reshape(-1)).Reshape(shape...)
}

// sharesOf returns each entry's share in a weighted mean over its fold's real entries.
func sharesOf(folds [][]int, weight func(fold, entry int) float32) torch.Tensor {
	weights := perRow(folds, weight)
	return weights.Div(torch.Call("aten::sum.dim_IntList", weights, []int{-2}, true).ClampMin(1e-20))
}
