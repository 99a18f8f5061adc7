// Package t7 reads Torch7's binary files. Nothing in a file is executed, and the elements of
// tensors are not copied.
//
// A value is nil, a float64, string or bool, or a *Table, *Object, *Tensor, *Storage or *Function.
// Values may refer to each other in cycles.
package t7
