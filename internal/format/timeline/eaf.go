package timeline

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/plumbing/filename"
)

// eaf is the part of ELAN's format that holds times and labels. Times are in milliseconds.
type eaf struct {
	XMLName xml.Name   `xml:"ANNOTATION_DOCUMENT"`
	About   []xml.Attr `xml:",any,attr"`
	Header  struct {
		Units string     `xml:"TIME_UNITS,attr"`
		Media []eafMedia `xml:"MEDIA_DESCRIPTOR"`
	} `xml:"HEADER"`
	Order struct {
		Slots []eafSlot `xml:"TIME_SLOT"`
	} `xml:"TIME_ORDER"`
	Tiers []eafTier `xml:"TIER"`
	Type  struct {
		ID        string `xml:"LINGUISTIC_TYPE_ID,attr"`
		Alignable bool   `xml:"TIME_ALIGNABLE,attr"`
	} `xml:"LINGUISTIC_TYPE"`
}

type eafMedia struct {
	URL      string `xml:"MEDIA_URL,attr"`
	Relative string `xml:"RELATIVE_MEDIA_URL,attr,omitempty"`
	Type     string `xml:"MIME_TYPE,attr"`
	// Origin is the time in the recording at which the annotations' time starts.
	Origin int64 `xml:"TIME_ORIGIN,attr,omitempty"`
}

type eafSlot struct {
	ID   string `xml:"TIME_SLOT_ID,attr"`
	Time *int64 `xml:"TIME_VALUE,attr"`
}

type eafTier struct {
	ID          string     `xml:"TIER_ID,attr"`
	Type        string     `xml:"LINGUISTIC_TYPE_REF,attr"`
	Participant string     `xml:"PARTICIPANT,attr,omitempty"`
	Entries     []eafEntry `xml:"ANNOTATION"`
}

// eafEntry has one annotation: with times of its own, or with those of the one that it refers to.
type eafEntry struct {
	Aligned   *eafAnnotation `xml:"ALIGNABLE_ANNOTATION"`
	Referring *eafAnnotation `xml:"REF_ANNOTATION"`
}

type eafAnnotation struct {
	ID     string `xml:"ANNOTATION_ID,attr"`
	Start  string `xml:"TIME_SLOT_REF1,attr"`
	End    string `xml:"TIME_SLOT_REF2,attr"`
	Parent string `xml:"ANNOTATION_REF,attr,omitempty"`
	// Previous orders the annotations that divide one parent.
	Previous string `xml:"PREVIOUS_ANNOTATION,attr,omitempty"`
	Value    string `xml:"ANNOTATION_VALUE"`
}

func (e eafEntry) annotation() *eafAnnotation {
	return cmp.Or(e.Aligned, e.Referring, &eafAnnotation{})
}

func parseEAF(path, text, recording string) (t Timeline, err error) {
	var document eaf
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&document); err != nil {
		return t, fmt.Errorf("%s: %w (save it again from ELAN)", path, err)
	}
	links := document.links(path)
	own, err := chooseLink(links, recording)
	if err != nil {
		return t, fmt.Errorf("%s: %w", path, err)
	}
	if own.exists {
		t.Audio = own.path
	}
	for _, link := range links {
		if filename.IsAudio(link.path) {
			t.Linked = append(t.Linked, link.path)
		}
	}
	spans := document.spans()
	for _, tier := range document.Tiers {
		for _, entry := range tier.Entries {
			annotation := entry.annotation()
			span, found := spans[annotation]
			if !found {
				return t, fmt.Errorf("%s: %q on the tier %s has no times "+
					"(align it in ELAN)", path, annotation.Value, tier.ID)
			}
			t.Stretches = append(t.Stretches, Stretch{
				Start: (span.start + own.origin) / 1000, End: (span.end + own.origin) / 1000,
				Class: annotation.Value, Tier: tier.ID, Speaker: tier.Participant,
			})
		}
	}
	return t, nil
}

type eafSpan struct{ start, end float64 }

// spans gives the times of each annotation that has any. Those of a tier that refer to one parent
// share its time evenly, as ELAN shows them.
func (e eaf) spans() map[*eafAnnotation]eafSpan {
	times := e.times()
	spans, byID := map[*eafAnnotation]eafSpan{}, map[string]*eafAnnotation{}
	var families [][]*eafAnnotation
	for _, tier := range e.Tiers {
		children := map[string][]*eafAnnotation{}
		for _, entry := range tier.Entries {
			annotation := entry.annotation()
			byID[annotation.ID] = annotation
			start, hasStart := times[annotation.Start]
			end, hasEnd := times[annotation.End]
			if hasStart && hasEnd {
				spans[annotation] = eafSpan{start, end}
			} else if annotation.Parent != "" {
				children[annotation.Parent] = append(children[annotation.Parent], annotation)
			}
		}
		for _, family := range children {
			families = append(families, inOrder(family))
		}
	}
	for range e.Tiers { // No chain of references is longer.
		families = slices.DeleteFunc(families, func(family []*eafAnnotation) bool {
			parent, found := spans[byID[family[0].Parent]]
			if found {
				at := func(i int) float64 { return parent.start + (parent.end-parent.start)*float64(i)/float64(len(family)) }
				for i, child := range family {
					spans[child] = eafSpan{at(i), at(i + 1)}
				}
			}
			return found
		})
	}
	return spans
}

// inOrder follows the chain of siblings. If that is broken, the file's order stands.
func inOrder(siblings []*eafAnnotation) []*eafAnnotation {
	after := map[string]*eafAnnotation{}
	for _, sibling := range siblings {
		after[sibling.Previous] = sibling
	}
	var chain []*eafAnnotation
	for next := after[""]; next != nil && len(chain) < len(siblings); next = after[next.ID] {
		chain = append(chain, next)
	}
	if len(chain) < len(siblings) {
		return siblings
	}
	return chain
}

// times gives each slot's time. The parts of an annotation that have none share its time evenly.
func (e eaf) times() map[string]float64 {
	times := map[string]float64{}
	for _, slot := range e.Order.Slots {
		if slot.Time != nil {
			times[slot.ID] = float64(*slot.Time)
		}
	}
	for _, tier := range e.Tiers {
		var parts []*eafAnnotation
		for _, entry := range tier.Entries {
			parts = append(parts, entry.annotation())
			end, closed := times[entry.annotation().End]
			if start, opened := times[parts[0].Start]; closed && opened {
				for i, part := range parts[:len(parts)-1] {
					times[part.End] = start + (end-start)*float64(i+1)/float64(len(parts))
				}
			}
			if closed {
				parts = nil
			}
		}
	}
	return times
}

func writeEAF(w io.Writer, t Timeline) error {
	var document eaf
	for _, pair := range [][2]string{
		{"AUTHOR", "soundbite"}, {"DATE", "1970-01-01T00:00:00Z"}, {"FORMAT", "3.0"}, {"VERSION", "3.0"},
		{"xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"},
		{"xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"},
	} {
		document.About = append(document.About, xml.Attr{Name: xml.Name{Local: pair[0]}, Value: pair[1]})
	}
	document.Header.Units, document.Type.ID, document.Type.Alignable = "milliseconds", "default-lt", true
	if location, err := filepath.Abs(t.Audio); err == nil && filename.IsAudio(t.Audio) {
		media := eafMedia{URL: "file://" + location, Relative: "./" + filepath.Base(location), Type: "audio/*"}
		if strings.EqualFold(filepath.Ext(location), ".wav") {
			media.Type = "audio/x-wav"
		}
		document.Header.Media = []eafMedia{media}
	}
	slot := func(seconds float64) string {
		id := "ts" + strconv.Itoa(len(document.Order.Slots)+1)
		document.Order.Slots = append(document.Order.Slots, eafSlot{id, new(int64(math.Round(1000 * seconds)))})
		return id
	}
	for i, stretches := range tiers(t.Stretches) {
		tier := eafTier{ID: tierName(i), Type: document.Type.ID}
		for _, s := range stretches {
			id := "a" + strconv.Itoa(len(document.Order.Slots)/2+1)
			annotation := eafAnnotation{ID: id, Start: slot(s.Start), End: slot(s.End), Value: s.Class}
			tier.Entries = append(tier.Entries, eafEntry{Aligned: &annotation})
		}
		document.Tiers = append(document.Tiers, tier)
	}
	slices.SortStableFunc(document.Order.Slots, func(a, b eafSlot) int { return cmp.Compare(*a.Time, *b.Time) })
	text, err := xml.MarshalIndent(document, "", "    ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}
