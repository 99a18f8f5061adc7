// Package progress tells the user what is happening: bars on a terminal, and plain lines in a log.
package progress

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// LineInterval is the least time between two lines of one task. Only main may change it, before any work.
var LineInterval = 15 * time.Second

// Log writes messages and progress. The zero value is silent.
type Log struct{ To io.Writer }

// Note writes one line.
func (l Log) Note(format string, args ...any) {
	if l.To != nil {
		fmt.Fprintf(l.To, format+"\n", args...)
	}
}

// Notes tells the user things now, and keeps them for a report's readers.
type Notes struct {
	Log Log
	All []string
}

// Add notes a sentence, unless it has been noted.
func (n *Notes) Add(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if !slices.Contains(n.All, note) {
		n.Log.Note("%s", note)
		n.All = append(n.All, note)
	}
}

// Parts is how many of them make a step.
const Parts = 1000

// Bar counts the steps of one task. It is safe for concurrent use.
type Bar struct {
	log  Log
	task string
	lock sync.Mutex
	// done and total are in Parts.
	done, total     int64
	began, lastLine time.Time
	screen          *mpb.Progress
	bar             *mpb.Bar
}

// Start begins a task. The caller must Close the bar.
func (l Log) Start(task string, total int) *Bar {
	b := &Bar{log: l, task: task, total: int64(total) * Parts, began: time.Now(), lastLine: time.Now()}
	if file, ok := l.To.(*os.File); ok && showsBars(file) {
		b.screen = mpb.New(mpb.WithOutput(file), mpb.WithWidth(40))
		b.bar = b.screen.AddBar(b.total,
			mpb.PrependDecorators(decor.Name(task)),
			mpb.AppendDecorators(decor.Any(func(s decor.Statistics) string { return count(s.Current, s.Total) + "  " }), decor.AverageETA(decor.ET_STYLE_GO)))
	} else {
		l.Note("%s: 0/%d", task, total)
	}
	return b
}

// showsBars is false for a terminal of no size, as some containers have, on which bars would draw nothing.
func showsBars(file *os.File) bool {
	_, rows, err := term.GetSize(int(file.Fd()))
	return err == nil && rows > 0
}

// Add counts steps as done.
func (b *Bar) Add(steps int) { b.AddParts(steps * Parts) }

// AddParts is Add for steps that take long.
func (b *Bar) AddParts(parts int) {
	b.lock.Lock()
	defer b.lock.Unlock()
	b.done += int64(parts)
	switch {
	case b.bar != nil:
		b.bar.SetCurrent(b.done)
	case parts > 0 && b.done == b.total:
		b.log.Note("%s: %s", b.task, count(b.done, b.total))
	case parts > 0 && time.Since(b.lastLine) > LineInterval:
		line := count(b.done, b.total)
		if b.done < b.total {
			left := time.Since(b.began).Seconds() * float64(b.total-b.done) / float64(b.done)
			line += fmt.Sprintf(", about %v left", time.Duration(math.Ceil(left))*time.Second)
		}
		b.log.Note("%s: %s", b.task, line)
		b.lastLine = time.Now()
	}
}

// count shows tenths of a step.
func count(done, total int64) string {
	return fmt.Sprintf("%s/%d", strconv.FormatFloat(float64(done*10/Parts)/10, 'f', -1, 64), total/Parts)
}

// Close ends the task, finished or not.
func (b *Bar) Close() {
	if b.bar != nil {
		b.bar.Abort(false)
		b.screen.Wait()
	}
}

// Downloads shows the megabytes of one file after another as they arrive.
type Downloads struct {
	log  Log
	name string
	bar  *Bar
}

// Downloads begins to show downloads. The caller must Close them.
func (l Log) Downloads() *Downloads { return &Downloads{log: l} }

// Report takes a file's bytes so far, and its size or -1. A file under a megabyte is not shown.
func (d *Downloads) Report(name string, done, total int64) {
	const megabyte = 1e6
	if total >= 0 && total < megabyte {
		return
	}
	if d.bar == nil || d.name != name {
		d.Close()
		d.name, d.bar = name, d.log.Start("Downloading "+name+" (MB)", int(total/megabyte))
	}
	d.bar.Add(int(done/megabyte - d.bar.done/Parts))
}

// Close ends the last file's bar.
func (d *Downloads) Close() {
	if d.bar != nil {
		d.bar.Close()
		d.bar = nil
	}
}

// InParts returns a function that is told what share of one step is done, and adds the new Parts.
func InParts(add func(parts int)) func(done float64) {
	told := 0
	return func(done float64) {
		now := int(done * Parts)
		add(now - told)
		told = now
	}
}
