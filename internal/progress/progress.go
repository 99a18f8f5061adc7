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
	if file, ok := l.To.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		b.screen = mpb.New(mpb.WithOutput(file), mpb.WithWidth(40))
		b.bar = b.screen.AddBar(b.total,
			mpb.PrependDecorators(decor.Name(task)),
			mpb.AppendDecorators(decor.CountersNoUnit("%d/%d  "), decor.AverageETA(decor.ET_STYLE_GO)))
	} else {
		l.Note("%s: 0/%d", task, total)
	}
	return b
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

// Downloads returns a callback that shows each file's bytes as they arrive, and a function that ends the last bar.
func (l Log) Downloads() (report func(name string, done, total int64), finish func()) {
	var bar *Bar
	finish = func() {
		if bar != nil {
			bar.Close()
		}
	}
	return func(name string, done, total int64) {
		if task := "Downloading " + name + " (MB)"; bar == nil || bar.task != task {
			finish()
			bar = l.Start(task, int(total/1e6))
		}
		bar.Add(int(done/1e6 - bar.done))
	}, finish
}
