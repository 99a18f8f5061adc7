// Package figure draws the report's charts, each as SVG and as PDF.
//
// gonum/plot will not do: its PDF garbles text beyond Windows-1252 and embeds whole fonts, and its
// SVG has no classes by which a page could recolour it.
package figure
