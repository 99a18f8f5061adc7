// Package progress tells the user what is happening: bars on a terminal, and plain lines in a log.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

const lineInterval = 15 * time.Second

// Log writes messages and progress. The zero value is silent.
type Log struct{ To io.Writer }

// Note writes one line.
func (l Log) Note(format string, args ...any) {
	if l.To != nil {
		fmt.Fprintf(l.To, format+"\n", args...)
	}
}

// Bar counts the steps of one task. It is safe for concurrent use.
type Bar struct {
	log         Log
	task        string
	lock        sync.Mutex
	done, total int64
	lastLine    time.Time
	screen      *mpb.Progress
	bar         *mpb.Bar
}

// Start begins a task. The caller must Close the bar.
func (l Log) Start(task string, total int) *Bar {
	b := &Bar{log: l, task: task, total: int64(total), lastLine: time.Now()}
	if file, ok := l.To.(*os.File); ok && showsBars(file) {
		b.screen = mpb.New(mpb.WithOutput(file), mpb.WithWidth(40))
		b.bar = b.screen.AddBar(b.total,
			mpb.PrependDecorators(decor.Name(task)),
			mpb.AppendDecorators(decor.CountersNoUnit("%d/%d  "), decor.AverageETA(decor.ET_STYLE_GO)))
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
func (b *Bar) Add(steps int) {
	b.lock.Lock()
	defer b.lock.Unlock()
	b.done += int64(steps)
	if b.bar != nil {
		b.bar.SetCurrent(b.done)
	} else if time.Since(b.lastLine) > lineInterval || (b.done == b.total && steps > 0) {
		b.log.Note("%s: %d/%d", b.task, b.done, b.total)
		b.lastLine = time.Now()
	}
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
	d.bar.Add(int(done/megabyte - d.bar.done))
}

// Close ends the last file's bar.
func (d *Downloads) Close() {
	if d.bar != nil {
		d.bar.Close()
		d.bar = nil
	}
}
