// Package feature compiles feature expressions, such as cbp(layer10,layer13,1000), into plans.
//
// A plan has two parts. Its leaves are what a pass over the audio yields; package extract computes and
// caches them. Its sets join the leaves, and are fitted in each fold where they learn.
package feature
