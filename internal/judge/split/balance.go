package split

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"soundbite/corpus"
	"soundbite/internal/plumbing/lists"
)

// Where labels go with speakers, holding a speaker out takes its label out of the training set. A model
// that finds nothing else then leans to the other labels, and scores far below chance. The balancers here
// give every fold's training set the same mix of labels.

// The share of the labels' variance that must lie between speakers for folds to be balanced. Classes need
// less, since a slight lean can flip every decision, whereas it moves a number only slightly.
const (
	classesGoWithSpeakers = 0.1
	numbersGoWithSpeakers = 0.5
)

// Balance says when folds are balanced. By default, that is where labels go with speakers beyond chance.
type Balance string

// The other kinds of Balance are those of earlier recipes.
const (
	// Eager makes no allowance for chance.
	Eager Balance = "eager"
	Never Balance = "never"
)

// goesWithSpeakers reports whether the share of the variance that lies between speakers is over the least one.
// Dimensions is 1 for a number, and one less than the classes.
func (d divider) goesWithSpeakers(between, least float64, speakers, clips, dimensions int) bool {
	// Where nearly every speaker has one clip, labels go with speakers by design.
	if d.Balance == Eager || 10*speakers >= 9*clips || between > 1-1e-9 {
		return between > least
	}
	// With few clips a speaker, luck alone puts a large share between them. So only the excess counts, and it must
	// pass the F test of an analysis of variance.
	const level = 0.01
	byLuck := float64(speakers-1) / float64(clips-1)
	f := distuv.F{D1: float64((speakers - 1) * dimensions), D2: float64((clips - speakers) * dimensions)}
	return (between-byLuck)/(1-byLuck) > least && f.Survival((between/f.D1)/((1-between)/f.D2)) < level
}

type balancer interface {
	// order arranges the speakers so that, dealt in turn, they make count folds that are alike.
	order(speakers []string, count int)
	// balance shortens the folds' training sets.
	balance(folds []Fold)
}

// balancer returns nil if the speakers of these rows have much the same labels.
func (d divider) balancer(rows []int) balancer {
	if d.Balance == Never {
		return nil
	}
	labelled, _ := d.cut(rows, isLabelled)
	if d.Numeric {
		return d.numberBalancer(labelled)
	}
	return d.classBalancer(labelled)
}

// rowsBy groups rows by their clips' speaker or label.
func (d divider) rowsBy(key func(corpus.Clip) string, rows []int) map[string][]int {
	groups := map[string][]int{}
	for _, row := range rows {
		name := key(d.clips[row])
		groups[name] = append(groups[name], row)
	}
	return groups
}

func speakerOf(clip corpus.Clip) string { return clip.Speaker }

func labelOf(clip corpus.Clip) string { return clip.Label }

func (d divider) withoutSpeakers(rows []int, speakers ...string) []int {
	return slices.DeleteFunc(rows, func(row int) bool { return slices.Contains(speakers, d.clips[row].Speaker) })
}

// classBalancer leaves every training set with equally many speakers, and clips, of each class.
type classBalancer struct {
	divider
	// mainClass is the class of at least two thirds of a speaker's clips, if there is one.
	mainClass map[string]string
}

func (d divider) classBalancer(rows []int) balancer {
	b := classBalancer{d, map[string]string{}}
	var within float64
	bySpeaker := d.rowsBy(speakerOf, rows)
	for _, speaker := range d.speakers(rows) {
		own := bySpeaker[speaker]
		classes := d.rowsBy(labelOf, own)
		within += impurity(classes, len(own))
		for class, clips := range classes {
			if 3*len(clips) >= 2*len(own) {
				b.mainClass[speaker] = class
			}
		}
	}
	classes := d.rowsBy(labelOf, rows)
	if len(classes) < 2 {
		return nil
	}
	between := 1 - within/impurity(classes, len(rows))
	if d.goesWithSpeakers(between, classesGoWithSpeakers, len(bySpeaker), len(rows), len(classes)-1) {
		return b
	}
	return nil
}

// impurity is the sum of squares of the classes' indicators about their means.
func impurity(classes map[string][]int, clips int) float64 {
	squares := 0
	for _, rows := range classes {
		squares += len(rows) * len(rows)
	}
	return float64(clips) - float64(squares)/float64(clips)
}

func (b classBalancer) order(speakers []string, _ int) {
	slices.SortStableFunc(speakers, func(x, y string) int { return cmp.Compare(b.mainClass[x], b.mainClass[y]) })
}

func (b classBalancer) balance(folds []Fold) {
	speakers := lists.Map(folds, func(fold Fold) map[string][]string {
		byClass := map[string][]string{}
		for _, speaker := range b.speakers(fold.Train) {
			if class := b.mainClass[speaker]; class != "" {
				byClass[class] = append(byClass[class], speaker)
			}
		}
		return byClass
	})
	for class, keep := range fewest(speakers) {
		next := 0 // The speakers take turns at being left out.
		for f := range folds {
			own := speakers[f][class]
			for range len(own) - keep {
				folds[f].Train = b.withoutSpeakers(folds[f].Train, own[next%len(own)])
				next++
			}
		}
	}
	rows := lists.Map(folds, func(fold Fold) map[string][]int { return b.rowsBy(labelOf, fold.Train) })
	keep := fewest(rows)
	for f := range folds {
		folds[f].Train = nil
		for class, own := range rows[f] {
			folds[f].Train = append(folds[f].Train, b.thin(own, keep[class])...)
		}
		slices.Sort(folds[f].Train)
	}
}

// fewest returns the size of each class in the fold that has least of it, but some.
func fewest[T any](folds []map[string][]T) map[string]int {
	sizes := map[string]int{}
	for _, classes := range folds {
		for class, members := range classes {
			sizes[class] = min(len(members), cmp.Or(sizes[class], len(members)))
		}
	}
	return sizes
}

// thin keeps count of the rows, at the cost of the speakers who have most.
func (d divider) thin(rows []int, count int) []int {
	seen, rank := map[string]int{}, map[int]int{}
	for _, row := range rows {
		seen[d.clips[row].Speaker]++
		rank[row] = seen[d.clips[row].Speaker]
	}
	slices.SortStableFunc(rows, func(x, y int) int { return rank[x] - rank[y] })
	return rows[:count]
}

// numberBalancer leaves out of each training set the speakers who bring its mean back to that of all.
type numberBalancer struct {
	divider
	// offset is how far a speaker's mean label lies from that of all clips.
	offset, clipCount map[string]float64
}

func (d divider) numberBalancer(rows []int) balancer {
	value := func(row int) float64 {
		number, _ := strconv.ParseFloat(d.clips[row].Label, 64) // checked on loading
		return number
	}
	mean, variance := stat.PopMeanVariance(lists.Map(rows, value), nil)
	b := numberBalancer{d, map[string]float64{}, map[string]float64{}}
	var between float64
	bySpeaker := d.rowsBy(speakerOf, rows)
	for _, speaker := range d.speakers(rows) {
		own := bySpeaker[speaker]
		offset := stat.Mean(lists.Map(own, value), nil) - mean
		b.offset[speaker], b.clipCount[speaker] = offset, float64(len(own))
		between += offset * offset * float64(len(own)) / float64(len(rows))
	}
	if variance > 0 && d.goesWithSpeakers(between/variance, numbersGoWithSpeakers, len(bySpeaker), len(rows), 1) {
		return b
	}
	return nil
}

func (b numberBalancer) order(speakers []string, count int) {
	slices.SortStableFunc(speakers, func(x, y string) int { return cmp.Compare(b.offset[x], b.offset[y]) })
	for start := count; start < len(speakers); start += 2 * count {
		slices.Reverse(speakers[start:min(start+count, len(speakers))])
	}
}

func (b numberBalancer) balance(folds []Fold) {
	const mostLeftOut, fewestKept = 2, 3
	all := b.total(slices.Sorted(maps.Keys(b.offset)))
	for f := range folds {
		for range mostLeftOut {
			speakers := b.speakers(folds[f].Train)
			total := b.total(speakers)
			gapWithout := func(speaker string) float64 { return b.add(total, speaker, -1).gap(all) }
			if len(speakers) <= fewestKept {
				break
			}
			best := slices.MinFunc(speakers, func(x, y string) int { return cmp.Compare(gapWithout(x), gapWithout(y)) })
			if gapWithout(best) < total.gap(all) {
				folds[f].Train = b.withoutSpeakers(folds[f].Train, best)
			}
		}
	}
}

// labelTotal adds up offsets by speaker and by clip. A model follows the first mean if a speaker's clips
// are all alike, and the second if they are not.
type labelTotal struct{ speakers, ofSpeakers, clips, ofClips float64 }

func (b numberBalancer) total(speakers []string) (total labelTotal) {
	for _, speaker := range speakers {
		total = b.add(total, speaker, 1)
	}
	return total
}

func (b numberBalancer) add(t labelTotal, speaker string, sign float64) labelTotal {
	offset, clips := sign*b.offset[speaker], b.clipCount[speaker]
	return labelTotal{t.speakers + sign, t.ofSpeakers + offset, t.clips + sign*clips, t.ofClips + clips*offset}
}

func (t labelTotal) gap(other labelTotal) float64 {
	return math.Hypot(t.ofSpeakers/t.speakers-other.ofSpeakers/other.speakers, t.ofClips/t.clips-other.ofClips/other.clips)
}
