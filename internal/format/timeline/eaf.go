package timeline

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"soundbite/internal/plumbing/disk"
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
	Value  string `xml:"ANNOTATION_VALUE"`
}

func (e eafEntry) annotation() *eafAnnotation {
	return cmp.Or(e.Aligned, e.Referring, &eafAnnotation{})
}

func parseEAF(path, text string) (t Timeline, err error) {
	var document eaf
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := decoder.Decode(&document); err != nil {
		return t, fmt.Errorf("%s: %w (save it again from ELAN)", path, err)
	}
	media := document.recording()
	t.Audio = media.locate(filepath.Dir(path))
	times, byID := document.times(), map[string]*eafAnnotation{}
	for _, tier := range document.Tiers {
		for _, entry := range tier.Entries {
			byID[entry.annotation().ID] = entry.annotation()
		}
	}
	for _, tier := range document.Tiers {
		for _, entry := range tier.Entries {
			aligned := entry.annotation()
			for range document.Tiers { // No chain of references is longer.
				aligned = cmp.Or(byID[aligned.Parent], aligned)
			}
			start, hasStart := times[aligned.Start]
			end, hasEnd := times[aligned.End]
			if !hasStart || !hasEnd {
				return t, fmt.Errorf("%s: %q on the tier %s has no times (align it in ELAN)", path, entry.annotation().Value, tier.ID)
			}
			origin := float64(media.Origin)
			t.Stretches = append(t.Stretches, Stretch{(start + origin) / 1000, (end + origin) / 1000, entry.annotation().Value, tier.ID, tier.Participant})
		}
	}
	return t, nil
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

// recording prefers a sound file to a video.
func (e eaf) recording() eafMedia {
	all := append(e.Header.Media, eafMedia{})
	return all[max(0, slices.IndexFunc(all, func(media eafMedia) bool { return strings.HasPrefix(media.Type, "audio") }))]
}

// locate looks beside the file first, since corpora are moved. ELAN escapes its URLs only at times.
func (m eafMedia) locate(dir string) string {
	written := filename.Clean(strings.TrimPrefix(m.URL, "file://"))
	for _, place := range []string{filepath.Join(dir, path.Base(written)), filepath.Join(dir, m.Relative), written} {
		unescaped, _ := url.PathUnescape(place)
		for _, place := range []string{place, unescaped} {
			if filename.IsAudio(place) && disk.Exists(place) {
				return place
			}
		}
	}
	return ""
}

func writeEAF(w io.Writer, t Timeline) error {
	var document eaf
	for _, pair := range [][2]string{{"AUTHOR", "soundbite"}, {"DATE", "1970-01-01T00:00:00Z"}, {"FORMAT", "3.0"}, {"VERSION", "3.0"},
		{"xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance"}, {"xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"}} {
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
			tier.Entries = append(tier.Entries, eafEntry{Aligned: &eafAnnotation{ID: id, Start: slot(s.Start), End: slot(s.End), Value: s.Class}})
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
