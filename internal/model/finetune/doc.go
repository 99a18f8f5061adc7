// Package finetune trains the top of an encoder, on the cached frames of the tap beneath it.
//
// A [Top] is those blocks. [Top.Fit] tunes it for classes or numbers, and reviews the result; [Top.Train], beneath
// it, takes any loss. Both give the weights that changed. With the name of their encoder those are a [Tuning], which
// a model file holds, and which makes an encoder like any other.
package finetune
